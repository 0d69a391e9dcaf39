package ballast.jobs.ml;

import static java.util.Objects.requireNonNull;

import ballast.common.data.RowBlock;
import ballast.common.data.RowBlocks;
import ballast.common.linalg.Kernels;
import ballast.common.objective.Batch;
import ballast.common.objective.ShardedExamples;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/**
 * The driver's handle on cached blocks. Each partition is a shard, and rows are numbered through
 * them.
 */
final class Shards implements ShardedExamples {
  private static final long serialVersionUID = 1;

  private static final int MOST_COLLECTED_VALUES = 1 << 24;

  private record Place(int partition, int position, int rows) {}

  private final transient JavaRDD<RowBlock> blocks;
  private final int dimension;
  private final long[] bounds;
  private final transient NavigableMap<Long, Place> places = new TreeMap<>();
  private long bytes;
  private long emptySlots;

  /** Computes the blocks, and takes stock of them. */
  Shards(JavaRDD<RowBlock> blocks, int dimension) {
    this.blocks = blocks;
    this.dimension = dimension;
    List<long[][]> stock =
        blocks
            .map(block -> new long[] {block.rows(), block.bytes(), block.emptySlots()})
            .mapPartitions(
                sizes -> List.<long[][]>of(IteratorUtils.toArray(sizes, long[].class)).iterator())
            .collect();
    bounds = new long[stock.size() + 1];
    long next = 0;
    for (int partition = 0; partition < stock.size(); partition++) {
      for (int position = 0; position < stock.get(partition).length; position++) {
        long[] block = stock.get(partition)[position];
        places.put(next, new Place(partition, position, (int) block[0]));
        next += block[0];
        bytes += block[1];
        emptySlots += block[2];
      }
      bounds[partition + 1] = next;
    }
  }

  JavaRDD<RowBlock> blocks() {
    return blocks;
  }

  long bytes() {
    return bytes;
  }

  long emptySlots() {
    return emptySlots;
  }

  @Override
  public long size() {
    return bounds[bounds.length - 1];
  }

  @Override
  public int dimension() {
    return dimension;
  }

  /**
   * One Spark job, unless its results would be too large together. A task gets its own rows'
   * numbers and returns one vector, and the driver adds those in order.
   */
  @Override
  public double[] sum(Batch batch, int length, ShardedExamples.Task task) {
    int width = dimension;
    List<Batch> parts = batch.split(bounds);
    JavaRDD<double[]> sums =
        JavaSparkContext.fromSparkContext(blocks.context())
            .parallelize(parts, parts.size())
            .zipPartitions(
                blocks,
                (part, shard) -> {
                  Batch rows = part.next();
                  List<RowBlock> held = IteratorUtils.toList(shard);
                  return List.of(
                          rows.size() == 0
                              ? new double[length]
                              : task.sum(
                                  new RowBlocks(held, width),
                                  rows,
                                  org.apache.spark.TaskContext.getPartitionId()))
                      .iterator();
                });
    double[] total = new double[length];
    int together = Math.max(1, MOST_COLLECTED_VALUES / length);
    for (int first = 0; first < parts.size(); first += together) {
      for (List<double[]> sum :
          sums.collectPartitions(
              IntStream.range(first, Math.min(parts.size(), first + together)).toArray())) {
        Kernels.ACTIVE.addScaled(1, sum.get(0), total, length);
      }
    }
    return total;
  }

  /** It holds one block at a time. */
  @Override
  public Cursor cursor() {
    return new Cursor() {
      private @Nullable Cursor inner;
      private long first;
      private long end;

      @Override
      public double[] moveTo(long row) {
        if (inner == null || row < first || row >= end) {
          Map.Entry<Long, Place> place = requireNonNull(places.floorEntry(row));
          inner =
              new RowBlocks(
                      fetch(blocks, place.getValue().partition(), place.getValue().position()),
                      dimension)
                  .cursor();
          first = place.getKey();
          end = first + place.getValue().rows();
        }
        return inner.moveTo(row - first);
      }

      @Override
      public double label() {
        return requireNonNull(inner).label();
      }
    };
  }

  private static List<RowBlock> fetch(JavaRDD<RowBlock> blocks, int partition, int position) {
    return blocks.mapPartitions(shard -> List.of(IteratorUtils.get(shard, position)).iterator())
        .collectPartitions(new int[] {partition})[0];
  }
}
