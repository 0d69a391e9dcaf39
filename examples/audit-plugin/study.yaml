name: noisy-count
description: A Laplace count from a plug-in. Add --set algorithm.noise-share=0.8 to see it flagged.
job: audit
algorithm: {kind: noisy-count}
privacy: {epsilon: 1, delta: 1e-5}
