package benchmarks;

/** Builds a large heap, drops it, and goes on with short-lived garbage. */
final class Spike {
    private static final int PER_ROW = 256, WORDS = 32;

    private static long[][][] table;

    private Spike() {}

    private static long[][] newRow(int number) {
        long[][] row = new long[PER_ROW][];
        for (int slot = 0; slot < PER_ROW; slot++)
            row[slot] = Numbers.newWords(WORDS, number);
        return row;
    }

    private static int read(long[][] row) {
        return Numbers.digest(Numbers.read(row[row.length - 1]), row.length);
    }

    static int start(int rows) {
        table = new long[rows][][];
        return 0;
    }

    static int fill(int first, int end) {
        for (int row = first; row < end; row++)
            table[row] = newRow(row + 1);
        return 0;
    }

    static int drop() {
        int digest = 0;
        for (int row = 0; row < table.length; row++) {
            digest = Numbers.digest(digest, read(table[row]));
            table[row] = null;
        }
        table = null;
        return digest;
    }

    static int idle(int rows, int number) {
        int sum = 0;
        for (; rows > 0; rows--)
            sum += read(newRow(number));
        return sum;
    }
}
