package sweepcheck;

final class Loader extends ClassLoader {
    Loader() {
        super(null);
    }
}
