# Workload W4 of private_peer.py, as a study.
job: excess-risk
data: {kind: gaussian-linear, n: 100000, d: 100, noise-sd: 1}
loss: {kind: squared}
privacy: {epsilon: 1, delta: 1e-6}
algorithm: {kind: noisy-sgd, batch-size: 100, clip: 20, noise-multiplier: 8.5, step-size: 0.01, output: average}
