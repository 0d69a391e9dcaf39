package ballast.jobs.ml;

import ballast.common.data.Examples;
import ballast.common.data.RowBlock;
import ballast.common.data.RowBlocks;
import ballast.common.data.SparseCursor;
import ballast.common.random.NoiseSource;
import ballast.common.random.RandomStream;
import ballast.jobs.fit.FitRows;
import ballast.jobs.fit.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * The rows of a fit as checkpointed blocks. A partition that was computed again could reorder its
 * rows, and an algorithm would then use one twice, so a lost block fails the fit unless Spark has a
 * checkpoint folder.
 */
final class ExecutorRows implements FitRows, AutoCloseable {
  /** Up to this many bytes of rows are brought to the driver, where a step needs no Spark job. */
  static final String LOCAL_BYTES = "spark.ballast.maxLocalBytes";

  private final JavaSparkContext spark;
  private final int dimension;
  private final Footprint footprint;
  private final List<JavaRDD<RowBlock>> held = new ArrayList<>();
  private final Shards shards;

  ExecutorRows(JavaRDD<RowBlock> blocks, int dimension, Footprint footprint) {
    this.footprint = footprint;
    this.spark = JavaSparkContext.fromSparkContext(blocks.context());
    this.dimension = dimension;
    try {
      shards = hold(blocks);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private Shards hold(JavaRDD<RowBlock> blocks) {
    held.add(blocks.persist(StorageLevel.MEMORY_AND_DISK()));
    if (spark.getCheckpointDir().isPresent()) {
      blocks.checkpoint();
    } else {
      blocks.rdd().localCheckpoint();
    }
    return new Shards(blocks, dimension);
  }

  @Override
  public long size() {
    return shards.size();
  }

  @Override
  public long emptySlots() {
    return shards.emptySlots();
  }

  @Override
  public Examples examples(Optional<NoiseSource> shuffler) {
    long limit =
        spark
            .getConf()
            .getSizeAsBytes(
                LOCAL_BYTES, Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 8));
    if (footprint.bytes(shards.size(), shards.bytes()) <= limit) {
      return new FitRows.Local(shards.blocks().collect(), dimension).examples(shuffler);
    }
    int partitions = Math.max(spark.defaultParallelism(), shards.blocks().getNumPartitions());
    if (shuffler.isPresent()) {
      return hold(
          shuffled(
              shards.blocks(), dimension, partitions, (long) (shuffler.get().uniform() * 0x1p63)));
    }
    return partitions > shards.blocks().getNumPartitions()
        ? hold(shards.blocks().repartition(partitions))
        : shards;
  }

  /**
   * A row's place follows from its id and a secret, so a retried task sends it to the same place.
   */
  private static JavaRDD<RowBlock> shuffled(
      JavaRDD<RowBlock> blocks, int dimension, int partitions, long secret) {
    return blocks
        .zipWithUniqueId()
        .flatMapToPair(
            numbered -> {
              SparseCursor cursor = new RowBlocks(List.of(numbered._1()), dimension).entries();
              long blockKey = RandomStream.mix(secret + numbered._2());
              return IntStream.range(0, numbered._1().rows())
                  .mapToObj(
                      row -> new Tuple2<>(RandomStream.mix(blockKey + row), packed(cursor, row)))
                  .iterator();
            })
        .repartitionAndSortWithinPartitions(new org.apache.spark.HashPartitioner(partitions))
        .values()
        .mapPartitions(
            rows ->
                new Blocks<>(
                    rows,
                    dimension,
                    (row, builder) -> {
                      for (int at = 1; at < row.length; at += 2) {
                        builder.add((int) row[at], row[at + 1]);
                      }
                      builder.endRow(row[0]);
                    }));
  }

  /** The label, and then each entry's index and value. */
  private static double[] packed(SparseCursor cursor, int row) {
    double[] packed = new double[1 + 2 * cursor.moveTo(row)];
    packed[0] = cursor.label();
    for (int entry = 0; 2 * entry + 1 < packed.length; entry++) {
      packed[2 * entry + 1] = cursor.index(entry);
      packed[2 * entry + 2] = cursor.value(entry);
    }
    return packed;
  }

  @Override
  public void close() {
    held.forEach(blocks -> blocks.unpersist(false));
  }
}
