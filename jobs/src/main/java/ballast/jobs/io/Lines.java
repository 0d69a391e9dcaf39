package ballast.jobs.io;

import ballast.common.settings.Internal;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A text file's lines. They are split before they are decoded, so no line's bytes affect how
 * another is read. A line that should be UTF-8 and is not is taken as Windows-1252.
 */
@Internal
public final class Lines implements Closeable {
  public static final int LONGEST = 1 << 24;

  private final InputStream in;
  private final Charset charset;

  /** The bytes in one code unit: 1, 2 or 4. */
  private final int width;

  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).limit(0);
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private boolean afterReturn;
  private long number;

  public Lines(TextFile file) throws IOException {
    charset = file.charset();
    byte[] newline = "\n".getBytes(charset);
    width = newline.length;
    buffer.order(newline[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    in = file.bytes();
  }

  /** The next line, or null at the end. One that is too long is cut just past {@link #LONGEST}. */
  public @Nullable String next() throws IOException {
    line.reset();
    while (buffer.hasRemaining() || fill()) {
      int from = buffer.position();
      if (afterReturn && unit(from) == '\n') {
        from += width;
      }
      afterReturn = false;
      int at = from;
      while (at < buffer.limit() && unit(at) != '\n' && unit(at) != '\r') {
        at += width;
      }
      line.write(buffer.array(), from, Math.min(at - from, (LONGEST + 1) * width - line.size()));
      if (at < buffer.limit()) {
        afterReturn = unit(at) == '\r';
        buffer.position(at + width);
        return finish();
      }
      buffer.position(at);
    }
    return line.size() == 0 ? null : finish();
  }

  /** The number of the latest line, from 1. */
  public long number() {
    return number;
  }

  /** Only the file's end can leave a part of a unit over. */
  private boolean fill() throws IOException {
    int count = in.readNBytes(buffer.array(), 0, buffer.capacity());
    return buffer.position(0).limit(count - count % width).hasRemaining();
  }

  private int unit(int at) {
    return width == 1 ? buffer.get(at) : width == 2 ? buffer.getChar(at) : buffer.getInt(at);
  }

  private String finish() {
    number++;
    if (line.size() > LONGEST * width) {
      // Decoding could shorten it, and it would pass for a whole line.
      return new String(line.toByteArray(), 0, LONGEST + 1, StandardCharsets.ISO_8859_1);
    }
    String text = line.toString(charset);
    boolean isNotUtf8 =
        width == 1
            && text.indexOf('\uFFFD') >= 0
            && !Arrays.equals(text.getBytes(charset), line.toByteArray());
    return isNotUtf8
        ? line.toString(TextFile.WINDOWS_1252)
        : StringUtils.stripStart(text, "\uFEFF");
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
