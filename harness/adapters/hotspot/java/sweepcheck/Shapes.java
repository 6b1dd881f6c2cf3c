package sweepcheck;

import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import jdk.internal.vm.annotation.ForceInline;

/** Makes each kind of object, and reads its id and its slots. */
final class Shapes {
    // As in hotspot.h.
    private static final int ARRAY = 0, OBJECT = 1, BYTES = 2, VECTOR = 3, BOX = 4, LIST = 5,
            WEAK = 6, HUGE_ARRAY = 7, UNWATCHED = 9;

    private Shapes() {}

    static class Identified {
        int id;
    }

    static final class Node extends Identified implements Cloneable {
        Object first, second;

        @ForceInline
        Node copy() throws CloneNotSupportedException {
            return (Node) clone();
        }
    }

    static final class Vector extends Identified {
        Object[] items;
    }

    static final class Box extends Identified {
        Node contents = new Node();
    }

    static final class Weak extends Identified {
        Reference<?>[] links;
    }

    // These two are final so that a compiler knows which get() is called.
    static final class WeakLink extends WeakReference<Object> {
        @ForceInline
        WeakLink(Object target) {
            super(target);
        }
    }

    static final class SoftLink extends SoftReference<Object> {
        @ForceInline
        SoftLink(Object target) {
            super(target);
        }
    }

    @SuppressWarnings("serial")
    static final class List extends ArrayList<Object> {
        final int id;

        List(int id, int size) {
            super(Arrays.asList(new Object[size]));
            this.id = id;
        }
    }

    /** Gives the id a place in the last element. An array has no other room for it. */
    @ForceInline
    static Object[] newArray(int[] id, int length) {
        Object[] array = new Object[length];
        array[length - 1] = id;
        return array;
    }

    @ForceInline
    static Node newNode(int id) {
        Node node = new Node();
        node.id = id;
        return node;
    }

    /** The adapter writes the id of a byte array itself. */
    static Object make(int shape, int id, int length) {
        Identified made;
        switch (shape) {
            case ARRAY, HUGE_ARRAY -> {
                return newArray(new int[] {id}, length);
            }
            case BYTES -> {
                return new byte[length];
            }
            case LIST -> {
                return new List(id, length);
            }
            case OBJECT -> made = new Node();
            case BOX -> made = new Box();
            case UNWATCHED -> made = new Identified();
            case VECTOR -> {
                Vector vector = new Vector();
                vector.items = new Object[length];
                made = vector;
            }
            case WEAK -> {
                Weak weak = new Weak();
                weak.links = new Reference<?>[length];
                made = weak;
            }
            default -> throw new IllegalArgumentException("shape");
        }
        made.id = id;
        return made;
    }

    /** Returns -1 for a class, whose static field the adapter reads, and for what has no id. */
    static int idOf(Object object) {
        if (object instanceof Object[] array)
            return array[array.length - 1] instanceof int[] id ? id[0] : -1;
        if (object instanceof Identified identified)
            return identified.id;
        if (object instanceof byte[] bytes)
            return bytes[0] << 24 | (bytes[1] & 255) << 16 | (bytes[2] & 255) << 8 | bytes[3] & 255;
        return object instanceof List list ? list.id : -1;
    }

    static Object load(Object holder, int slot) {
        if (holder instanceof Object[] array)
            return array[slot];
        if (holder instanceof Node node)
            return slot == -1 ? node.first : node.second;
        if (holder instanceof Vector vector)
            return vector.items[slot];
        if (holder instanceof Box box)
            return slot == 0 ? box.contents.first : box.contents.second;
        if (holder instanceof List list)
            return list.get(slot);
        Reference<?> link = ((Weak) holder).links[slot];
        return link == null ? null : link.get();
    }
}
