package ballast.jobs.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.common.settings.BadInputException;
import ballast.common.settings.Internal;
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
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** A text file as people save it: gzipped or not, in UTF-8, UTF-16, UTF-32 or Windows-1252. */
@Internal
public record TextFile(Source source, boolean gzipped, Charset charset) {
  static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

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
    return of(source, Optional.empty());
  }

  /** The same, unless a charset is given. */
  public static TextFile of(Source source, Optional<Charset> given) throws IOException {
    TextFile file = byStart(source, given);
    return !file.charset.equals(UTF_8) || file.isValidUtf8()
        ? file
        : new TextFile(source, file.gzipped, WINDOWS_1252);
  }

  /** Without a look at any byte: gzipped if its name says so, and by default in UTF-8. */
  public static TextFile byName(Source source, Optional<Charset> given) {
    return new TextFile(
        source, source.name().toLowerCase(Locale.ROOT).endsWith(".gz"), given.orElse(UTF_8));
  }

  /** By the first four bytes alone, which cannot tell Windows-1252 from UTF-8. */
  public static TextFile byStart(Source source, Optional<Charset> given) throws IOException {
    boolean gzipped;
    try (InputStream in = source.open()) {
      gzipped = in.read() == 0x1f && in.read() == 0x8b;
    }
    String start;
    try (InputStream in = new TextFile(source, gzipped, UTF_8).bytes()) {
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
    return new TextFile(source, gzipped, given.orElse(charsetOf(start)));
  }

  private static Charset charsetOf(String start) {
    if (start.equals("fffe0000") || start.equals("0000feff")) {
      return Charset.forName(start.startsWith("ff") ? "UTF-32LE" : "UTF-32BE");
    }
    if (start.matches("fffe.*|..00..00")) {
      return StandardCharsets.UTF_16LE;
    }
    return start.matches("feff.*|00..00..") ? StandardCharsets.UTF_16BE : UTF_8;
  }

  private boolean isValidUtf8() throws IOException {
    try (Reader strict = new InputStreamReader(bytes(), UTF_8.newDecoder())) {
      strict.transferTo(Writer.nullWriter());
      return true;
    } catch (CharacterCodingException notUtf8) {
      return false;
    }
  }

  /** The text, without its byte-order mark. */
  public BufferedReader open() throws IOException {
    BufferedReader reader = new BufferedReader(new InputStreamReader(bytes(), charset), 1 << 16);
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

  InputStream bytes() throws IOException {
    InputStream in = new BufferedInputStream(source.open());
    return gzipped ? new GZIPInputStream(in, 1 << 16) : in;
  }
}
