job: excess-risk
replicas: 1
data: {kind: file, path: rows.svm, n: 100000}
loss: {kind: logistic}
constraint: {kind: l1-ball, radius: 5}
privacy: {epsilon: 1, delta: 1e-6}
algorithm: {kind: private-frank-wolfe, row-norm: 1}
