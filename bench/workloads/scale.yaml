# Replicas so small that the driver's share of the work shows.
job: stability
replicas: 20
data: {kind: gaussian-linear, n: 50, d: 3}
loss: squared
attack: {radius: 0.1}
algorithm: {kind: gd, steps: 20, step-size: 0.1}
