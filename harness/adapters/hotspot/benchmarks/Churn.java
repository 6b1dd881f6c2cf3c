package benchmarks;

/** Old slots, at the leaves of a 16-way trie, are overwritten at random with fresh lists. */
final class Churn {
    private static final int DIGIT_BITS = 4, WAYS = 1 << DIGIT_BITS, MAX_LENGTH = 8;

    private static final class Cell {
        final Cell next;
        Cell spare;
        final int number;

        Cell(Cell next, int number) {
            this.next = next;
            this.number = number;
        }
    }

    private static Object[] root;
    private static int slots, rootShift;

    private Churn() {}

    private static Object[] buildBranch(int slots, int shift) {
        Object[] node = new Object[WAYS];
        for (int way = 0; shift > 0 && way < WAYS && way << shift < slots; way++)
            node[way] = buildBranch(slots - (way << shift), shift - DIGIT_BITS);
        return node;
    }

    private static Object[] leafOf(int slot) {
        Object[] node = root;
        for (int shift = rootShift; shift > 0; shift -= DIGIT_BITS)
            node = (Object[]) node[(slot >> shift) & (WAYS - 1)];
        return node;
    }

    static int start(int slotCount, int shift) {
        slots = slotCount;
        rootShift = shift;
        root = buildBranch(slots, shift);
        return 0;
    }

    static int replace(int first, int end) {
        for (int step = first; step < end; step++) {
            long bits = Numbers.mix(step);
            Cell list = null;
            for (int length = 1 + ((int) bits & (MAX_LENGTH - 1)); length > 0; length--)
                list = new Cell(list, step);
            int slot = step <= slots ? step - 1 : Numbers.below(bits, slots);
            leafOf(slot)[slot & (WAYS - 1)] = list;
        }
        return 0;
    }

    static int finish() {
        int digest = 0;
        for (int slot = 0; slot < slots; slot++)
            for (Cell cell = (Cell) leafOf(slot)[slot % WAYS]; cell != null; cell = cell.next)
                digest = Numbers.digest(digest, cell.number);
        root = null;
        return digest;
    }
}
