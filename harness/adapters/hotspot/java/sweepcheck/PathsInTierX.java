package sweepcheck;

import java.lang.reflect.Array;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;
import sweepcheck.Shapes.Box;
import sweepcheck.Shapes.List;
import sweepcheck.Shapes.Node;
import sweepcheck.Shapes.SoftLink;
import sweepcheck.Shapes.Vector;
import sweepcheck.Shapes.Weak;
import sweepcheck.Shapes.WeakLink;

/**
 * The store paths and load paths. Each tier has a copy of this class, with its number in place of
 * the X. A method ends by calling the adapter, which so learns what code has just run.
 */
final class PathsInTierX {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long SECOND = UNSAFE.objectFieldOffset(Node.class, "second");
    private static final long BASE = UNSAFE.arrayBaseOffset(Object[].class);
    private static final long SCALE = UNSAFE.arrayIndexScale(Object[].class);

    static {
        // C2 leaves a trap in place of a call on a class that is not initialized.
        new WeakLink(null).get();
        new SoftLink(null).get();
    }

    private PathsInTierX() {}

    @ForceInline
    private static long offset(int slot) {
        return BASE + slot * SCALE;
    }

    @ForceInline
    private static void require(boolean hasStored) {
        if (!hasStored)
            throw new AssertionError("compare-and-set refused the value that was just read");
    }

    @ForceInline
    private static Object loaded(Object found) {
        Host.ran();
        return found;
    }

    // ---- Arrays ----

    static void aastore(Object holder, int slot, Object value) {
        ((Object[]) holder)[slot] = value;
        Host.ran();
    }

    static void arraycopy(Object holder, int slot, Object value, int count, Object source,
            int from) {
        System.arraycopy((Object[]) source, from, (Object[]) holder, slot, count);
        Host.ran();
    }

    static void arraycopyUntyped(Object holder, int slot, Object value, int count, Object source,
            int from) {
        System.arraycopy(source, from, holder, slot, count);
        Host.ran();
    }

    static void fill(Object holder, int slot, Object value, int count, Object source,
            int from) {
        Arrays.fill((Object[]) holder, slot, slot + count, value);
        Host.ran();
    }

    static void reflectElement(Object holder, int slot, Object value) {
        Array.set(holder, slot, value);
        Host.ran();
    }

    static void handleSet(Object holder, int slot, Object value) {
        Handles.ELEMENT.set((Object[]) holder, slot, value);
        Host.ran();
    }

    static void handleCas(Object holder, int slot, Object value) {
        Object[] array = (Object[]) holder;
        require(Handles.ELEMENT.compareAndSet(array, slot, array[slot], value));
        Host.ran();
    }

    static void handleSwap(Object holder, int slot, Object value) {
        Object unused = Handles.ELEMENT.getAndSet((Object[]) holder, slot, value);
        Host.ran();
    }

    static void unsafePut(Object holder, int slot, Object value) {
        UNSAFE.putReference(holder, offset(slot), value);
        Host.ran();
    }

    /** The slot is not read first, so the exchange's own barriers meet it as it is. */
    static void unsafeExchange(Object holder, int slot, Object value) {
        Object seen = UNSAFE.compareAndExchangeReference(holder, offset(slot), null, value);
        if (seen != null)
            require(UNSAFE.compareAndExchangeReference(holder, offset(slot), seen, value) == seen);
        Host.ran();
    }

    static Object aaload(Object holder, int slot) {
        return loaded(((Object[]) holder)[slot]);
    }

    static Object handleGet(Object holder, int slot) {
        return loaded(Handles.ELEMENT.getVolatile((Object[]) holder, slot));
    }

    // ---- Fields ----

    static void putFirst(Object holder, int slot, Object value) {
        ((Node) holder).first = value;
        Host.ran();
    }

    static void putSecond(Object holder, int slot, Object value) {
        ((Node) holder).second = value;
        Host.ran();
    }

    static void handleVolatile(Object holder, int slot, Object value) {
        Handles.FIRST.setVolatile((Node) holder, value);
        Host.ran();
    }

    static void handleExchange(Object holder, int slot, Object value) {
        Object seen = Handles.FIRST.compareAndExchange((Node) holder, (Object) null, value);
        if (seen != null)
            require(Handles.FIRST.compareAndExchange((Node) holder, seen, value) == seen);
        Host.ran();
    }

    static void unsafeCas(Object holder, int slot, Object value) {
        require(UNSAFE.compareAndSetReference(holder, SECOND, ((Node) holder).second, value));
        Host.ran();
    }

    static void unsafeSwap(Object holder, int slot, Object value) {
        UNSAFE.getAndSetReference(holder, SECOND, value);
        Host.ran();
    }

    static void reflectField(Object holder, int slot, Object value) throws IllegalAccessException {
        Handles.SECOND.set(holder, value);
        Host.ran();
    }

    static Object getFirst(Object holder, int slot) {
        return loaded(((Node) holder).first);
    }

    static Object unsafeGet(Object holder, int slot) {
        return loaded(UNSAFE.getReferenceVolatile(holder, SECOND));
    }

    // ---- Holders that replace their storage ----

    static void vectorSet(Object holder, int slot, Object value) {
        ((Vector) holder).items[slot] = value;
        Host.ran();
    }

    static void cloneArray(Object holder, int slot, Object value, int count, Object source,
            int from) {
        ((Vector) holder).items = ((Vector) source).items.clone();
        Host.ran();
    }

    static void copyOf(Object holder, int slot, Object value, int count, Object source,
            int from) {
        Vector vector = (Vector) holder;
        vector.items = Arrays.copyOf(vector.items, count);
        Host.ran();
    }

    /** A copy into a new array, whose zeroing and deletion barrier C2 leaves out. */
    static void arraycopyNew(Object holder, int slot, Object value, int count, Object source,
            int from) {
        Object[] old = ((Vector) holder).items, added = ((Vector) source).items;
        Object[] items = new Object[old.length + added.length];
        System.arraycopy(old, 0, items, 0, old.length);
        System.arraycopy(added, 0, items, old.length, added.length);
        ((Vector) holder).items = items;
        Host.ran();
    }

    static void boxSet(Object holder, int slot, Object value) {
        if (slot == 0)
            ((Box) holder).contents.first = value;
        else
            ((Box) holder).contents.second = value;
        Host.ran();
    }

    static void cloneObject(Object holder, int slot, Object value, int count, Object source,
            int from) throws CloneNotSupportedException {
        ((Box) holder).contents = ((Box) source).contents.copy();
        Host.ran();
    }

    static void listSet(Object holder, int slot, Object value) {
        ((List) holder).set(slot, value);
        Host.ran();
    }

    static void listAdd(Object holder, int slot, Object value) {
        ((List) holder).add(value);
        Host.ran();
    }

    static void listInsert(Object holder, int slot, Object value) {
        ((List) holder).add(slot, value);
        Host.ran();
    }

    static void listRemove(Object holder, int slot, Object value) {
        ((List) holder).remove(slot);
        Host.ran();
    }

    // ---- java.lang.ref ----

    static void weakReference(Object holder, int slot, Object value) {
        ((Weak) holder).links[slot] = new WeakLink(value);
        Host.ran();
    }

    static void softReference(Object holder, int slot, Object value) {
        ((Weak) holder).links[slot] = new SoftLink(value);
        Host.ran();
    }

    static Object referenceGet(Object holder, int slot) {
        Object link = ((Weak) holder).links[slot];
        if (link == null) // without a profile, C2 bets that instanceof never sees that
            return loaded(null);
        return loaded(link instanceof WeakLink weak ? weak.get() : ((SoftLink) link).get());
    }
}
