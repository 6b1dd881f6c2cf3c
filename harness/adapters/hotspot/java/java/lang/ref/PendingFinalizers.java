package java.lang.ref;

import java.util.HashMap;

/**
 * What the collector sees of a finalizer is a FinalReference. The library hands its own to a
 * thread that nothing can wait for. These stay in their queue until the adapter takes them.
 */
final class PendingFinalizers {
    private static final ReferenceQueue<Object> DUE = new ReferenceQueue<>();
    /** Each with its object's id, which is negative if it revives the object. */
    private static final HashMap<Reference<?>, Integer> ALL = new HashMap<>();
    /** A list of pairs: an object, and the rest. */
    private static Object[] revived;

    private PendingFinalizers() {}

    static void add(Object object, int id, boolean revives) {
        ALL.put(new FinalReference<>(object, DUE), revives ? -id : id);
    }

    /** Returns the id of the object that it finalized, or 0 if none was due. */
    static int runOne() {
        Reference<?> due = DUE.poll();
        if (due == null)
            return 0;
        int id = ALL.remove(due);
        if (id < 0)
            revived = new Object[] {due.getFromInactiveFinalReference(), revived};
        due.clearInactiveFinalReference();
        return Math.abs(id);
    }

    static Object takeRevived() {
        Object[] first = revived;
        if (first == null)
            return null;
        revived = (Object[]) first[1];
        return first[0];
    }
}
