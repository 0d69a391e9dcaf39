# Five minutes of work for two cores, in cells whose costs differ a thousandfold.
job: stability
replicas: 6000
data: {kind: gaussian-linear, n: 1000, d: 10}
loss: squared
attack: {radius: 0.2}
injection: {input-sd: 0.01}
algorithm: {kind: gd, steps: [8, 80, 800, 8000], step-size: 0.01}
