package ballast.jobs.study;

import ballast.common.measure.Metric;
import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
import ballast.common.settings.Key;
import ballast.common.settings.Words;
import ballast.jobs.input.Tables;
import ballast.jobs.io.Messages;
import ballast.jobs.io.Node;
import ballast.jobs.io.Source;
import ballast.jobs.io.Yaml;
import ballast.jobs.vision.ImageFolders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and checks a study, so that every mistake shows before any training starts. */
@Internal
public final class StudyReader {
  private static final Key<Long> VERSION = Key.whole("version", 1, Integer.MAX_VALUE).orElse(1L);
  private static final Key<String> NAME = Key.text("name");
  private static final Key<String> DESCRIPTION = Key.text("description").optional();

  private static final Key<Long> SEED =
      Key.whole("seed", Long.MIN_VALUE, Long.MAX_VALUE).orElse(1L);
  private static final Key<Long> REPLICAS = Key.whole("replicas", 1, 1_000_000_000).orElse(100L);

  static final List<Key<?>> SCALARS = List.of(VERSION, NAME, DESCRIPTION, Job.KEY, SEED, REPLICAS);
  private static final List<String> KEYS =
      Stream.of(
              SCALARS.stream().map(Key::name).toList(),
              List.of("checkpoints", "metrics", "cases", "checks", "references"),
              Grid.KEYS)
          .flatMap(List::stream)
          .toList();

  private static final int MOST_WARNINGS = 5;

  private final Source file;
  private final List<Assignment> assignments;
  private final Node.Mapping written;
  private final Node.Mapping document;

  private StudyReader(Source file, List<String> changes) {
    this.file = file;
    this.assignments = changes.stream().map(Assignment::parse).toList();
    Node root = Yaml.read(file);
    if (root.isNull()) {
      throw new BadInputException(
          file + " is empty; 'ballast studies own-data' prints a study to start from");
    }
    this.written = root.asMapping("a study");
    Node.Mapping changed = Assignment.applyAll(assignments, written);
    if (changed.get(VERSION) != 1) {
      throw changed
          .find("version")
          .orElseThrow()
          .error("this release reads studies of version 1; upgrade Ballast, or correct version");
    }
    changed.allowOnly(KEYS, "");
    changed = withDefault(changed, "name", file.name().replaceFirst("(?<=.)\\.[^.]*$", ""), true);
    boolean isAudit = changed.find(Job.KEY).equals(Optional.of(Words.of(Job.AUDIT)));
    for (Key<Long> key : isAudit ? List.of(VERSION, SEED) : List.of(VERSION, SEED, REPLICAS)) {
      changed = withDefault(changed, key.name(), key.fallback().orElseThrow().toString(), false);
    }
    this.document = changed;
  }

  /** Reads a study file, with changes written as {@code path=value}. */
  public static Study read(Source file, List<String> changes) {
    return new StudyReader(file, changes).study();
  }

  private static Node.Mapping withDefault(
      Node.Mapping study, String key, String value, boolean isText) {
    return study.find(key).isPresent()
        ? study
        : study.with(key, new Node.Scalar(value, isText, study.origin()));
  }

  private Study study() {
    String name = document.get(NAME);
    Job job = Words.parse(document.get(Job.KEY), Job.class);
    long seed = document.get(SEED);
    long replicas = document.get(REPLICAS);
    document.find(DESCRIPTION.name()).ifPresent(text -> text.asText(DESCRIPTION.name()));
    Checkpoints checkpoints = Checkpoints.parse(document.find("checkpoints"));
    Set<Metric> requested = EnumSet.noneOf(Metric.class);
    items("metrics").forEach(metric -> requested.add(Check.metric(metric)));
    List<Check> checks = new ArrayList<>(items("checks").stream().map(Check::parse).toList());
    List<Check> references = items("references").stream().map(Check::parse).toList();

    Tables tables = new Tables(this::resolve);
    CellBuilder builder =
        new CellBuilder(
            job, replicas, tables, new ImageFolders(tables.inputs()), checkpoints, requested);
    Map<String, Cell> cells = new LinkedHashMap<>();
    Map<String, Key.Type> types = new LinkedHashMap<>();
    List<Point> points = new ArrayList<>();
    List<Grid.Point> grid =
        Grid.expand(
            document
                .find("cases")
                .map(cases -> written.with("cases", cases))
                .orElse(written.with("cases", new Node.Scalar("", false, ""))),
            assignments,
            job);
    for (Grid.Point point : grid) {
      PointSettings settings = new PointSettings(point, job);
      Cell cell = builder.build(settings);
      cells.putIfAbsent(cell.id(), cell);
      settings
          .keys()
          .forEach(
              (path, key) -> types.merge(path, key.type(), (a, b) -> a == b ? a : Key.Type.TEXT));
      Map<String, String> levels = new LinkedHashMap<>();
      point.coordinates().forEach(coordinate -> levels.put(coordinate.axis(), coordinate.level()));
      points.add(new Point(cell.id(), levels));
    }
    List<Cell> distinct = List.copyOf(cells.values());
    // An audit has no replicas to pair or to take a slope's error from.
    List<Point> paired = job == Job.AUDIT ? List.of() : points;
    List<Contrast> contrasts =
        Contrast.of(paired, grid.stream().map(Grid.Point::coordinates).toList());
    List<Line> lines = Line.of(paired, cells);
    List<String> notes = new ArrayList<>(tables.inputs().notes());
    if (job == Job.AUDIT) {
      Stream.of("replicas", "checkpoints", "metrics", "evaluation-attack", "search")
          .filter(key -> document.find(key).isPresent())
          .forEach(
              key ->
                  notes.add(
                      "an audit ignores "
                          + key
                          + "; audit.runs sets its size, and audit.observe what it sees"));
    } else {
      requireReached(checkpoints, distinct);
    }
    distinct.stream()
        .flatMap(StudyReader::privacyWarnings)
        .distinct()
        .limit(MOST_WARNINGS)
        .forEach(notes::add);
    if (isAsWritten(replicas)) {
      checks.addAll(references);
    } else if (!references.isEmpty()) {
      notes.add(
          "the references describe the study as written, so they are not checked after this --set");
    }
    checks.forEach(check -> check.requireTarget(distinct, contrasts, lines, types.keySet()));
    return new Study(
        name,
        job,
        seed,
        checkpoints,
        requested,
        distinct,
        points,
        contrasts,
        lines,
        checks,
        types,
        tables,
        document,
        notes);
  }

  private static Stream<String> privacyWarnings(Cell cell) {
    return cell.simulation().guarantee().stream()
        .flatMap(
            guarantee -> {
              long rows = cell.simulation().rows();
              return Stream.of(
                      !guarantee.allowsPublishingARow(rows)
                          ? ""
                          : "privacy.delta "
                              + Messages.number(guarantee.delta(), 3)
                              + " is at least 1/n for n = "
                              + rows
                              + ", which would allow a whole row to be published; choose a much"
                              + " smaller delta",
                      guarantee.caveat())
                  .filter(text -> !text.isEmpty())
                  .map(text -> "warning: " + text);
            });
  }

  private List<Node> items(String key) {
    return document.find(key).map(Node::items).orElse(List.of());
  }

  private void requireReached(Checkpoints checkpoints, List<Cell> cells) {
    Set<Long> reached =
        cells.stream()
            .flatMap(cell -> cell.simulation().checkpoints().stream())
            .collect(Collectors.toSet());
    for (long step : checkpoints.steps()) {
      if (!reached.contains(step)) {
        throw document
            .find("checkpoints")
            .orElseThrow()
            .error(
                "no cell trains as far as checkpoint "
                    + step
                    + "; remove it, or raise the algorithm's steps or epochs");
      }
    }
  }

  /** Whether the cells are those of the file, with no fewer replicas. */
  private boolean isAsWritten(long replicas) {
    return assignments.stream()
            .map(Assignment::root)
            .noneMatch(
                root -> Grid.KEYS.contains(root) || root.equals("cases") || root.equals("job"))
        && replicas >= written.get(REPLICAS);
  }

  /** A path in the file is looked for beside it first, and one on the command line is not. */
  private Source resolve(String path) {
    Source plain = Source.of(path);
    if (assignments.stream().anyMatch(assignment -> mentions(assignment.value(), path))) {
      return plain;
    }
    try {
      Source beside = file.sibling(path);
      return beside.exists() || !plain.exists() ? beside : plain;
    } catch (IOException e) {
      throw Messages.unreadable(plain, e);
    }
  }

  private static boolean mentions(Node node, String text) {
    if (node instanceof Node.Scalar scalar) {
      return scalar.text().equals(text);
    }
    Collection<Node> inside =
        node instanceof Node.Mapping mapping ? mapping.entries().values() : node.items();
    return inside.stream().anyMatch(item -> mentions(item, text));
  }
}
