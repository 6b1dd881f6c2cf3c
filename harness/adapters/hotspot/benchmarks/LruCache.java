package benchmarks;

/** A cache whose entries form a ring in order of use. */
final class LruCache {
    private static final int LEAST_WORDS = 4, WORD_STEP = 4, WORD_STEPS = 8;

    private static final class Entry {
        Entry newer, older;
        final long[] content;
        final int key;

        Entry(int key, long[] content) {
            this.key = key;
            this.content = content;
        }
    }

    private static Entry[] index;
    private static Entry ring; // lies between the newest and the oldest
    private static int room;

    private LruCache() {}

    private static int keyAt(int lookup) {
        long bits = Numbers.mix(lookup + 1);
        return 1 + Numbers.below((bits >>> 32) * (bits & 0xffffffffL), index.length - 1);
    }

    private static void join(Entry newer, Entry older) {
        newer.older = older;
        older.newer = newer;
    }

    private static Entry admit(int key) {
        if (room == 0) {
            Entry oldest = ring.newer;
            join(oldest.newer, oldest.older);
            oldest.newer = null;
            index[oldest.key] = null;
            room++;
        }
        long[] content = Numbers.newWords(LEAST_WORDS + key % WORD_STEPS * WORD_STEP, key);
        room--;
        return index[key] = new Entry(key, content);
    }

    static int start(int entries, int keys) {
        room = entries;
        index = new Entry[keys + 1];
        ring = new Entry(0, null);
        join(ring, ring);
        return 0;
    }

    static int lookUp(int first, int end) {
        int hits = 0;
        for (int lookup = first; lookup < end; lookup++) {
            int key = keyAt(lookup);
            Entry entry = index[key];
            if (entry == null) {
                entry = admit(key);
            } else {
                hits += Numbers.read(entry.content);
                join(entry.newer, entry.older);
            }
            join(entry, ring.older);
            join(ring, entry);
        }
        return hits;
    }

    static int finish() {
        int digest = 0;
        for (Entry entry = ring.older; entry != ring; entry = entry.older)
            digest = Numbers.digest(digest, entry.key);
        index = null;
        ring = null;
        return digest;
    }
}
