package sweepcheck;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import sweepcheck.Shapes.Node;

/** Constants that are slow to make, so that only the paths which need them do. */
final class Handles {
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle FIRST;
    static final Field SECOND;

    static {
        try {
            FIRST = MethodHandles.lookup().findVarHandle(Node.class, "first", Object.class);
            SECOND = Node.class.getDeclaredField("second");
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    private Handles() {}
}
