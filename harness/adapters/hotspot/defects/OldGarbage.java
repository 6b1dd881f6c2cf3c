/* On JDK 25, Serial and Parallel grow the old generation towards -Xmx rather than collect it. This
 * keeps 8 MiB alive and makes 512 MiB of garbage. RSS grows by under 70 MiB on JDK 17, and by over
 * 250 MiB on JDK 25.
 *   java -XX:+UseSerialGC -Xms64m -Xmx1g -Xmn16m OldGarbage.java
 */
import java.nio.file.Files;
import java.nio.file.Path;

public final class OldGarbage {
    private static long mebibytes(String field) throws java.io.IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith(field))
                return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        throw new IllegalStateException("no " + field);
    }

    public static void main(String[] arguments) throws java.io.IOException {
        long before = mebibytes("VmRSS");
        byte[][] queue = new byte[128][];
        for (int made = 0; made < 8192; made++)
            queue[made % queue.length] = new byte[64 << 10];
        System.out.println("RSS grew by " + (mebibytes("VmHWM") - before) + " MiB");
    }
}
