version: 1
name: lasso
description: On the L1 ball, Frank-Wolfe pays for ln(d) where Gaussian noise pays for sqrt(d)
job: excess-risk
seed: 1
replicas: 8
data: {kind: gaussian-linear, n: 8192, d: 64, noise-sd: 0.5, truth: spike}
loss: {kind: squared}
constraint: {kind: l1-ball, radius: 1}
privacy: {epsilon: 0.2, delta: 1e-6}
algorithm: [private-frank-wolfe, tree-frank-wolfe, {kind: tree-frank-wolfe, schedule: doubling}, noisy-gd, dp-sgd, spider-frank-wolfe]
cases:
  - {data.d: [16, 64, 256, 1024]}
  - {data.n: [2048, 8192, 32768]}
  # The worst case for Frank-Wolfe: every vertex has a close rival.
  - {data: {kind: sign-ramp, n: [4096, 16384, 65536], d: 1024, noise-sd: null, truth: null}, loss.kind: linear}
