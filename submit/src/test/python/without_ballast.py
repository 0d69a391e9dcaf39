"""Run by PySparkIT with no Ballast on the class path. It also saves two pipelines for a study."""

import csv

from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import RandomForestClassifier
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
rows = spark.read.csv("seedlings.csv", header=True)
served = [row.probability[1] for row in PipelineModel.load("exported").transform(rows).collect()]
with open("predicted.csv") as file:
    predicted = [float(row["probability"]) for row in csv.DictReader(file)]
assert max(abs(a - b) for a, b in zip(served, predicted, strict=True)) < 1e-12

forest = RandomForestClassifier(numTrees=10)
Pipeline(stages=[forest]).save("forest")
numbers = [name for name in rows.columns[:-1] if rows.first()[name].replace(".", "").isdigit()]
indexer = StringIndexer(inputCol="survived", outputCol="label")
Pipeline(stages=[indexer, VectorAssembler(inputCols=numbers, outputCol="features"), forest]).save("own-columns")
