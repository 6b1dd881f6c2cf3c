package java.lang.ref;

/**
 * What the collector sees of a finalizer is a FinalReference. The library hands its own to a
 * thread that nothing can wait for. These stay in their queue until the adapter takes them.
 */
final class PendingFinalizer extends FinalReference<Object> {
    private static final ReferenceQueue<Object> DUE = new ReferenceQueue<>();
    private static final PendingFinalizer ALL = new PendingFinalizer(null, 0, false);
    private static Object[] revived;

    private final int id;
    private final boolean revives;
    private PendingFinalizer previous = this;
    private PendingFinalizer next = this;

    private PendingFinalizer(Object object, int id, boolean revives) {
        super(object, DUE);
        this.id = id;
        this.revives = revives;
    }

    static void add(Object object, int id, boolean revives) {
        PendingFinalizer added = new PendingFinalizer(object, id, revives);
        added.previous = ALL;
        added.next = ALL.next;
        added.next.previous = added;
        ALL.next = added;
    }

    /** Returns the id of the object that it finalized, or 0 if none was due. */
    static int runOne() {
        PendingFinalizer due = (PendingFinalizer) DUE.poll();
        if (due == null)
            return 0;
        due.previous.next = due.next;
        due.next.previous = due.previous;
        if (due.revives)
            revived = new Object[] {due.getFromInactiveFinalReference(), revived};
        due.clearInactiveFinalReference();
        return due.id;
    }

    static Object takeRevived() {
        Object[] first = revived;
        if (first == null)
            return null;
        revived = (Object[]) first[1];
        return first[0];
    }
}
