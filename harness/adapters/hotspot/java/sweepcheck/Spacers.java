package sweepcheck;

/**
 * A sliding compaction moves only what lies above a hole, and ZGC only empties a page if it can
 * merge it with another. These objects are older than the program's, and one dies before each
 * compaction. Its successor starts a page.
 */
final class Spacers {
    private static final byte[][] RING = new byte[8][64];
    private static int oldest;
    private static byte[] newest;

    private Spacers() {}

    static void replaceOldest() {
        RING[oldest] = new byte[64];
        oldest = (oldest + 1) % RING.length;
    }

    /** Before a minor of ZGC, which would leave a lone page in place, with its dead objects intact. */
    static void startPage() {
        final int pageBytes = 2 << 20, smallBytes = 128 << 10;
        for (int filled = 0; filled < pageBytes; filled += smallBytes)
            newest = new byte[smallBytes];
        newest = new byte[64];
    }
}
