package sweepcheck;

/** Calls from Java to the adapter. Those marked "witness" note the code that they return to. */
public final class Host {
    private Host() {}

    /** The interpreter has one place to return to for each type of result. This shows them. */
    static void showInterpreter() {
        noteReturn();
        noteReturnOfObject();
    }

    private static native void noteReturn();

    private static native Object noteReturnOfObject();

    /** Witness, and nothing more. */
    public static native void ran();

    /** Empties the register of a block's holder or a hold's object, and returns what it had. */
    static native Object take();

    /** What a block stores before its first gap. */
    static native Object value();

    /** Witness. Lets the program go on, and returns what to store next. */
    static native Object gap();

    /** The same, and the caller goes on in the interpreter. */
    static native Object deoptimizingGap();

    /** Witness. Puts the object back in a register. */
    static native void keep(Object object);

    /** Witness. Lets the program go on until the hold ends. */
    static native void proceed();

    /** Witness. After the gap it sets the first element, with no barrier. */
    static native void gapThenRawStore(Object[] holder);

    /** A whole hold, in one of JNI's references. */
    static native void holdInJni(int id, int length);
}
