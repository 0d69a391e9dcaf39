package ballast.jobs.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A text file's lines, each decoded on its own: as UTF-8 if it is valid, and otherwise as
 * Windows-1252. So no line's bytes affect how another is read. UTF-16 and UTF-32 are known from the
 * file's start.
 */
public final class Lines implements Closeable {
  public static final int LONGEST = 1 << 24;

  private final Reader reader;
  private final boolean holdsBytes;
  private final char[] buffer = new char[1 << 16];
  private final StringBuilder line = new StringBuilder();
  private int at;
  private int filled;
  private boolean afterReturn;
  private long number;

  public Lines(Source source) throws IOException {
    Optional<Charset> wide = TextFile.wideCharset(source);
    holdsBytes = wide.isEmpty();
    reader = new TextFile(source, wide.orElse(java.nio.charset.StandardCharsets.ISO_8859_1)).open();
  }

  /** The next line, or null at the end. One that is too long is cut just past {@link #LONGEST}. */
  public @Nullable String next() throws IOException {
    line.setLength(0);
    int seen = 0;
    while (true) {
      if (at == filled) {
        at = 0;
        filled = Math.max(0, reader.read(buffer));
        if (filled == 0) {
          return line.length() == 0 ? null : finish(seen);
        }
      }
      if (afterReturn && buffer[at] == '\n') {
        at++;
      }
      afterReturn = false;
      int from = at;
      while (at < filled && buffer[at] != '\n' && buffer[at] != '\r') {
        seen |= buffer[at++];
      }
      line.append(buffer, from, Math.min(at - from, LONGEST + 1 - line.length()));
      if (at < filled) {
        afterReturn = buffer[at++] == '\r';
        return finish(seen);
      }
    }
  }

  /** The number of the latest line, from 1. */
  public long number() {
    return number;
  }

  private String finish(int seenBits) {
    number++;
    if (!holdsBytes || seenBits < 0x80 || line.length() > LONGEST) {
      return line.toString();
    }
    byte[] bytes = line.toString().getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString()
          .replaceFirst("^\uFEFF+", "");
    } catch (CharacterCodingException notUtf8) {
      return new String(bytes, Charset.forName("windows-1252"));
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
