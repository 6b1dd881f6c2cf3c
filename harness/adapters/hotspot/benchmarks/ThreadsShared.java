package benchmarks;

/** A hash table that all threads use, with a lock for each stripe of its buckets. */
final class ThreadsShared {
    private static final int REQUESTS_PER_UPDATE = 4, STRIPES = 256, SLOTS_PER_CACHE_LINE = 16;
    private static final int LEAST_WORDS = 3, WORD_STEP = 3, WORD_STEPS = 5;

    /** It never changes, so reading one needs no lock. */
    private record Item(int version, long[] content) {}

    private record Reply(int key, Item item) {}

    private static final class Entry {
        Entry next;
        final Item item;
        final int key;

        Entry(int key, Item item, Entry next) {
            this.key = key;
            this.item = item;
            this.next = next;
        }
    }

    /** As large as a cache line. */
    private static final class Lock {
        long first, second, third, fourth, fifth, sixth;
    }

    private static final Lock[] locks = new Lock[STRIPES];
    private static Entry[] buckets;
    private static int keys;
    /** A reply that went nowhere would not be allocated, so each thread stores its last one. */
    private static Reply[][] outboxes;

    private ThreadsShared() {}

    private static int wordsOf(int key) {
        return LEAST_WORDS + key % WORD_STEPS * WORD_STEP;
    }

    private static int bucketOf(int key) {
        return Numbers.below(Numbers.mix(key), buckets.length);
    }

    private static Entry newEntry(int key, int version, Entry next) {
        long[] content = Numbers.newWords(wordsOf(key), key + version);
        Item item = new Item(version, content);
        return new Entry(key, item, next);
    }

    private static int countIfIntact(Item item, int key) {
        int expected = Numbers.digest(key + item.version, wordsOf(key));
        return Numbers.read(item.content) == expected ? 1 : 0;
    }

    private static Item get(int key) {
        int bucket = bucketOf(key);
        synchronized (locks[bucket % STRIPES]) {
            Entry entry = buckets[bucket];
            while (entry.key != key)
                entry = entry.next;
            return entry.item;
        }
    }

    private static int update(int key) {
        int bucket = bucketOf(key);
        synchronized (locks[bucket % STRIPES]) {
            Entry previous = null, entry = buckets[bucket];
            for (; entry.key != key; entry = entry.next)
                previous = entry;
            Entry fresh = newEntry(key, entry.item.version + 1, entry.next);
            if (previous == null)
                buckets[bucket] = fresh;
            else
                previous.next = fresh;
            return countIfIntact(entry.item, key);
        }
    }

    private static int reply(int key, Reply[] outbox) {
        Item item = get(key);
        outbox[0] = new Reply(key, item);
        return countIfIntact(outbox[0].item, key);
    }

    private static int serveShare(int thread, int first, int end) {
        Reply[] outbox = outboxes[thread] = new Reply[SLOTS_PER_CACHE_LINE];
        int intact = 0;
        for (int request = first; request < end; request++) {
            long bits = Numbers.mix(request + 1);
            int key = 1 + Numbers.below(bits, keys);
            intact += (bits & (REQUESTS_PER_UPDATE - 1)) == 0 ? update(key) : reply(key, outbox);
        }
        return intact;
    }

    static int start(int keyCount, int bucketCount) {
        keys = keyCount;
        buckets = new Entry[bucketCount];
        for (int stripe = 0; stripe < STRIPES; stripe++)
            locks[stripe] = new Lock();
        for (int key = 1; key <= keys; key++)
            buckets[bucketOf(key)] = newEntry(key, 1, buckets[bucketOf(key)]);
        return 0;
    }

    static int serve(int threads, int requests) throws Throwable {
        outboxes = new Reply[threads][];
        return Team.shareOut(threads, requests, ThreadsShared::serveShare);
    }

    static int finish() {
        int digest = 0;
        for (int key = 1; key <= keys; key++)
            digest = Numbers.digest(digest, Numbers.read(get(key).content));
        buckets = null;
        return digest;
    }
}
