version: 1
name: non-smooth
description: Three private routes for losses with a kink, and what each pays in gradients
job: excess-risk
seed: 1
replicas: 12
data: {n: [1024, 4096, 16384, 65536], d: 4}
constraint: {kind: l2-ball, radius: 2}
privacy: {epsilon: 4, delta: 1e-6}
cases:
  # Without label noise the population risk has the kink too, which is the hard case.
  - {data: {kind: gaussian-linear, noise-sd: 0}, loss.kind: absolute}
  - {data: {kind: gaussian-mixture, noise-sd: 1}, loss.kind: hinge}
algorithm:
  kind: [sgd, phased-erm, localized-mirror-descent, phased-sgd, snowball-sgd, dp-sgd]
  smoothing: moreau
