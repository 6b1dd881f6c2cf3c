package benchmarks;

import java.util.Arrays;

/** The arithmetic that all of the programs share with the harness. */
final class Numbers {
    private Numbers() {}

    static long mix(long bits) {
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }

    /** A number below the bound, from the upper half of the bits. */
    static int below(long bits, int bound) {
        return (int) ((bits >>> 32) * bound >>> 32);
    }

    static int digest(int digest, int number) {
        return digest * 31 + number;
    }

    static long[] newWords(int count, int number) {
        long[] words = new long[count];
        Arrays.fill(words, number);
        return words;
    }

    static int read(long[] words) {
        long first = words[0], differences = 0;
        for (long word : words)
            differences |= word ^ first;
        return differences == 0 ? digest((int) first, words.length) : 0;
    }
}
