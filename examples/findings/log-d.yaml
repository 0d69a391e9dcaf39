job: excess-risk
replicas: 100
data: {kind: sign-spike, d: [16, 256, 4096]}
loss: linear
privacy: {epsilon: 1, delta: 1e-6}
cases:
  - {algorithm.kind: private-frank-wolfe, data.n: ["= round(80 * log(2 * data.d))", "= round(125 * log(2 * data.d))"]}
  - {algorithm.kind: tree-frank-wolfe, data.n: ["= round(80 * log(2 * data.d))", "= round(125 * log(2 * data.d))", "= round(200 * log(2 * data.d))"]}
  - {algorithm.kind: tree-frank-wolfe, algorithm.schedule: doubling, data.n: ["= round(280 * log(2 * data.d))", "= round(440 * log(2 * data.d))"]}
