package benchmarks;

import java.util.Arrays;

/** Loops that do little but store. Java cannot leave a barrier out, so none is raw. */
final class Barriers {
    private static final int STORES = 4096, HUGE_SLOTS = 1 << 20, SLOTS_PER_COPY = 256;

    private static final class Value {
        Value spare;
        final int number;

        Value(int number) {
            this.number = number;
        }
    }

    private static final class Holder {
        Value value, spare;
    }

    private static Holder[] holders;
    private static Value[] array, source, oldValues;
    private static Value value;

    private Barriers() {}

    private static int scatteredSlot(int round, int turn) {
        return (int) Numbers.mix((long) round * STORES + turn) & (HUGE_SLOTS - 1);
    }

    private static int countIf(Value found, int number) {
        return found != null && found.number == number ? 1 : 0;
    }

    static int makeHolders(int slots, int distinct) {
        holders = new Holder[slots];
        for (int slot = 0; slot < slots; slot++)
            holders[slot] = slot < distinct ? new Holder() : holders[0];
        return 0;
    }

    static int makeArray(int slots) {
        array = new Value[slots];
        return 0;
    }

    static int makeOldValues() {
        oldValues = new Value[] {new Value(1), new Value(2)};
        return 0;
    }

    static int takeOldValue(int number) {
        value = oldValues[number - 1];
        return 0;
    }

    static int makeValue(int number) {
        value = new Value(number);
        return 0;
    }

    static int makeSource(int slots) {
        source = new Value[slots];
        Arrays.fill(source, value);
        return 0;
    }

    static int dropValue() {
        value = null;
        source = null;
        return 0;
    }

    static int storeEach(int turns) {
        Holder[] table = holders;
        Value stored = value;
        for (int turn = 0; turn < turns; turn++)
            table[turn].value = stored;
        return turns;
    }

    static int scatter(int turns, int round) {
        Value[] target = array;
        Value stored = value;
        for (int turn = 0; turn < turns; turn++)
            target[scatteredSlot(round, turn)] = stored;
        return turns;
    }

    static int copy(int turns) {
        for (int first = 0; first < turns; first += SLOTS_PER_COPY)
            System.arraycopy(source, first, array, first, SLOTS_PER_COPY);
        return turns;
    }

    static int countEach(int number) {
        int count = 0;
        for (Holder holder : holders)
            count += countIf(holder.value, number);
        return count;
    }

    static int countScattered(int number, int round) {
        int count = 0;
        for (int turn = 0; turn < STORES; turn++)
            count += countIf(array[scatteredSlot(round, turn)], number);
        return count;
    }

    static int countCopied(int number) {
        int count = 0;
        for (Value found : array)
            count += countIf(found, number);
        return count;
    }
}
