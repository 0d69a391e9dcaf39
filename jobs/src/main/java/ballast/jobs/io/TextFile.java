package ballast.jobs.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.BadInputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** A text file as people save it: gzipped or not, in UTF-8, UTF-16, UTF-32 or Windows-1252. */
public record TextFile(Source source, Charset charset) {
  private static final Map<String, String> NOT_TEXT =
      Map.of(
          "504b0304", "a zip archive or an Excel workbook",
          "d0cf11e0", "an Excel workbook",
          "425a68", "a bzip2 archive",
          "fd377a58", "an xz archive",
          "28b52ffd", "a zstd archive",
          "50415231", "a Parquet file");

  /** Works out the encoding, which may take one pass over the file. */
  public static TextFile of(Source source) throws IOException {
    Optional<Charset> wide = wideCharset(source);
    return new TextFile(source, wide.isPresent() ? wide.get() : narrowCharset(source));
  }

  /** UTF-16 or UTF-32, if the first four bytes say so. */
  static Optional<Charset> wideCharset(Source source) throws IOException {
    String start;
    try (InputStream in = unzipped(source)) {
      start = HexFormat.of().formatHex(in.readNBytes(4));
    }
    NOT_TEXT.forEach(
        (magic, what) -> {
          if (start.startsWith(magic)) {
            throw new BadInputException(
                source
                    + " is "
                    + what
                    + ", not text; unpack it or save it as plain or gzipped text");
          }
        });
    if (start.equals("fffe0000") || start.equals("0000feff")) {
      return Optional.of(Charset.forName("UTF-32"));
    }
    if (start.matches("fffe.*|..00..00")) {
      return Optional.of(StandardCharsets.UTF_16LE);
    }
    return start.matches("feff.*|00..00..")
        ? Optional.of(StandardCharsets.UTF_16BE)
        : Optional.empty();
  }

  private static Charset narrowCharset(Source source) throws IOException {
    try (Reader strict = new InputStreamReader(unzipped(source), UTF_8.newDecoder())) {
      strict.transferTo(Writer.nullWriter());
      return UTF_8;
    } catch (CharacterCodingException notUtf8) {
      return Charset.forName("windows-1252");
    }
  }

  /** The text, without its byte-order mark. */
  public BufferedReader open() throws IOException {
    BufferedReader reader =
        new BufferedReader(new InputStreamReader(unzipped(source), charset), 1 << 16);
    int first;
    do {
      reader.mark(1);
      first = reader.read();
    } while (first == '\uFEFF');
    reader.reset();
    return reader;
  }

  /** At most the first {@code length} characters. */
  public String head(int length) throws IOException {
    try (Reader reader = open()) {
      StringBuilder text = new StringBuilder();
      for (int c = reader.read(); c >= 0 && text.length() < length; c = reader.read()) {
        text.append((char) c);
      }
      return text.toString();
    }
  }

  private static InputStream unzipped(Source source) throws IOException {
    InputStream in = new BufferedInputStream(source.open());
    in.mark(2);
    boolean gzipped = in.read() == 0x1f && in.read() == 0x8b;
    in.reset();
    return gzipped ? new GZIPInputStream(in, 1 << 16) : in;
  }
}
