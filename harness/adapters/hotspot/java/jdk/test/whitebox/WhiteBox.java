package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** The testing calls that the adapter needs. HotSpot binds them to a class of this name only. */
public final class WhiteBox {
    static native void registerNatives();

    native void youngGC();
    native void fullGC();
    native void concurrentGCAcquireControl0();
    native void concurrentGCReleaseControl0();
    native boolean concurrentGCRunTo0(String breakpoint);
    native void concurrentGCRunToIdle0();

    native boolean isObjectInOldGen0(Object object);
    native long getObjectAddress0(Object object);
    native int getHeapOopSize();

    native boolean enqueueMethodForCompilation0(Executable method, int level, int bytecode);
    native int getMethodCompilationLevel0(Executable method, boolean onStack);
    native Object[] getNMethod0(Executable method, boolean onStack);
    native int deoptimizeFrames(boolean discardCode);
    native int deoptimizeMethod0(Executable method, boolean isOsr);
}
