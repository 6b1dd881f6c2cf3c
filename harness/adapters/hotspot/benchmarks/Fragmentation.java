package benchmarks;

import java.util.ArrayList;
import java.util.List;

/** Phases of ever larger objects, of which a few survive. */
final class Fragmentation {
    private static final List<long[][]> tables = new ArrayList<>();
    private static long[][] table;
    private static int words;

    private Fragmentation() {}

    static int startPhase(int slots, int wordCount) {
        table = new long[slots][];
        tables.add(table);
        words = wordCount;
        return 0;
    }

    static int fill(int first, int end) {
        for (int slot = first; slot < end; slot++)
            table[slot] = Numbers.newWords(words, slot + 1);
        return 0;
    }

    static int thin(int keptOneIn) {
        for (int kept = 0; kept < table.length; kept += keptOneIn)
            for (int slot = kept + 1; slot < kept + keptOneIn; slot++)
                table[slot] = null;
        return 0;
    }

    static int finish() {
        int digest = 0;
        for (long[][] each : tables)
            for (long[] survivor : each)
                if (survivor != null)
                    digest = Numbers.digest(digest, Numbers.read(survivor));
        tables.clear();
        table = null;
        return digest;
    }
}
