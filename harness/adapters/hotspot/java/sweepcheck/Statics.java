package sweepcheck;

/**
 * Each object of the shape "class" is this class in a loader of its own, so that it can be
 * unloaded. It has a method for each tier.
 */
final class Statics {
    static int id;
    static Object value;

    static {
        Host.ran(); // a compiler does not call a class that this loader has yet to look up
    }

    private Statics() {}

    static void put0(Object stored) {
        value = stored;
        Host.ran();
    }

    static void put1(Object stored) {
        value = stored;
        Host.ran();
    }

    static void put2(Object stored) {
        value = stored;
        Host.ran();
    }
}
