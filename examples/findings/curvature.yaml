job: excess-risk
replicas: 16
data: {kind: gaussian-logistic, n: [4096, 16384, 65536, 262144], d: 32, noise-sd: 0.5, truth: harmonic}
loss: logistic
constraint: {kind: l1-ball, radius: 2}
privacy: {epsilon: 0.5, delta: 1e-6}
algorithm: [frank-wolfe, spider-frank-wolfe, private-frank-wolfe, tree-frank-wolfe, {kind: tree-frank-wolfe, schedule: doubling}]
