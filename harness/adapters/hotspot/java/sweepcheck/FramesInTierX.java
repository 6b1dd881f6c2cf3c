package sweepcheck;

import sweepcheck.Shapes.Node;

/**
 * Blocks and holds: frames that stay on the stack while the program goes on. Each tier has a copy
 * of this class, with its number in place of the X.
 *
 * <p>The interpreter keeps alive whatever a local variable has, which would hide a missing barrier.
 * So a value that has been stored is cleared before the next gap.
 */
final class FramesInTierX {
    /** The turns of each loop. It is not final, or a compiler would unroll them away. */
    private static int turns = 3;

    private FramesInTierX() {}

    static void hold(int id, int length) {
        Object held = Host.take();
        Host.proceed();
        Host.keep(held);
    }

    static void newObject(int id, int length) {
        Object value = Host.value();
        Node node = Shapes.newNode(id);
        node.first = value;
        value = null;
        Host.gap();
        Host.keep(node);
    }

    static void newArray(int id, int length) {
        Object value = Host.value();
        Object[] array = Shapes.newArray(new int[] {id}, length);
        array[0] = value;
        value = null;
        Host.gap();
        Host.keep(array);
    }

    static void newObjectGap(int id, int length) {
        Node node = Shapes.newNode(id);
        node.first = Host.gap();
        Host.gap();
        Host.keep(node);
    }

    static void newArrayGap(int id, int length) {
        Object[] array = Shapes.newArray(new int[] {id}, length);
        array[0] = Host.gap();
        Host.keep(array);
    }

    static void sameField(int id, int length) {
        Node node = (Node) Host.take();
        node.first = Host.value();
        node.first = Host.gap();
        Host.keep(node);
    }

    static void otherField(int id, int length) {
        Node node = (Node) Host.take();
        node.first = Host.value();
        node.second = Host.gap();
        Host.gap();
        Host.keep(node);
    }

    static void sameElement(int id, int length) {
        Object[] array = (Object[]) Host.take();
        array[0] = Host.value();
        array[0] = Host.gap();
        Host.keep(array);
    }

    static void fieldLoop(int id, int length) {
        Node node = Shapes.newNode(id);
        for (int turn = 0; turn < turns; turn++)
            node.first = Host.gap();
        Host.keep(node);
    }

    static void elementLoop(int id, int length) {
        Object[] array = (Object[]) Host.take();
        for (int turn = 0; turn < turns; turn++)
            array[turn] = Host.gap();
        Host.keep(array);
    }

    static void deoptimized(int id, int length) {
        Node node = Shapes.newNode(id);
        node.first = Host.deoptimizingGap();
        Host.gap();
        Host.keep(node);
    }

    static void raw(int id, int length) {
        Object[] array = Shapes.newArray(new int[] {id}, length);
        Host.gapThenRawStore(array);
        Host.gap();
        Host.keep(array);
    }

    static void rawTake(int id, int length) {
        Object[] array = (Object[]) Host.take();
        Host.gapThenRawStore(array);
        Host.keep(array);
    }
}
