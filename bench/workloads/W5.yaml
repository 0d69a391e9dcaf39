# Workload W5 of private_peer.py, as a study.
job: audit
privacy: {epsilon: 1, delta: 1e-5}
algorithm: {kind: noisy-gd, steps: 20, clip: 1, noise-multiplier: 33.4, step-size: 0.1, output: last}
audit: {observe: output}
