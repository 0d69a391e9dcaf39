version: 1
name: own-pipeline
description: How far your own MLlib pipeline's predictions move when one row changes
job: stability
seed: 1
replicas: 24 # Each replica fits the pipeline three times.
data: {kind: file, path: "bundled:seedlings.csv", label: survived, n: 300}
loss: {kind: logistic} # It only says that the label holds classes. For numbers, write squared.
# Save yours before fitting it: Pipeline(stages=[RandomForestClassifier()]).save("my-pipeline")
algorithm: {kind: pipeline, path: my-pipeline}
