"""Run by PySparkIT, in a folder with a table, its schema and a model from the command line."""

from pathlib import Path

from ballast.jobs.ml import (
    BallastClassificationModel,
    BallastClassifier,
    BallastRegressionModel,
    BallastRegressor,
    SchemaEncoder,
)
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
rows = spark.read.csv("seedlings.csv", header=True)
encoder = SchemaEncoder(publicSchema=Path("schema.yaml").read_text()).setLabelName("survived")
classifier = BallastClassifier(epsilon=8, delta=1e-5, classWeights=[1, 2], options=["algorithm.steps=100"])
classifier.setAdjacency("add-remove").setDeclaredRows(600)

for stage in (encoder, classifier, BallastRegressor()):
    assert {param.name for param in stage.params} == {param.name() for param in stage._java_obj.params()}

Pipeline(stages=[encoder, classifier]).save("unfitted")
pipeline = Pipeline.load("unfitted")
loaded_classifier = pipeline.getStages()[1]
assert loaded_classifier.getClassWeights() == [1, 2]
tuned = CrossValidator(
    estimator=pipeline,
    estimatorParamMaps=ParamGridBuilder().addGrid(loaded_classifier.attackRadius, [0, 0.01]).build(),
    evaluator=BinaryClassificationEvaluator(),
    numFolds=2,
).fit(rows)
assert min(tuned.avgMetrics) > 0.6, tuned.avgMetrics

tuned.bestModel.save("fitted")
fitted = PipelineModel.load("fitted")
model = fitted.stages[1]
assert 7.9 < model.guarantee["epsilon"] <= 8 and model.description["rows"] == 600
ours = fitted.transform(rows).first().probability
assert abs(model.toMLlib().transform(encoder.toMLlib().transform(rows)).first().probability[1] - ours[1]) < 1e-12

BallastRegressor(predictionCol="guess").fit(encoder.transform(rows)).save("regression")
regression = BallastRegressionModel.load("regression")
assert regression.guarantee is None and "guess" in regression.transform(encoder.transform(rows)).columns
assert BallastClassificationModel.load("trained").description["encoding"]["label"]["name"] == "survived"
