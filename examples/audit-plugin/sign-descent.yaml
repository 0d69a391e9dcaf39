name: sign-descent
description: An algorithm from a plug-in
job: stability
checkpoints: 3
data: {kind: gaussian-linear, n: 200, d: 1}
loss: squared
algorithm: {kind: sign-descent, steps: [3, 30], step-size: 0.1}
