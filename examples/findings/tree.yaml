job: excess-risk
replicas: 8
data: {kind: sign-ramp, n: [4096, 16384, 65536, 262144], d: 1024}
loss: linear
privacy: {epsilon: 0.2, delta: 1e-6}
algorithm: [private-frank-wolfe, tree-frank-wolfe, {kind: tree-frank-wolfe, schedule: doubling}, spider-frank-wolfe, frank-wolfe]
