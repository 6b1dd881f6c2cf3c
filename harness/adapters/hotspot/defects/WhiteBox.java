/* Shenandoah hangs if WhiteBox asks for a cycle just after the last one has gone idle.
 *   javac -d . WhiteBox.java
 *   java -Xbootclasspath/a:. -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI \
 *       -XX:+UseShenandoahGC jdk.test.whitebox.WhiteBox | tail -1
 * An argument is a rest between the cycles, in milliseconds. */
package jdk.test.whitebox;

public final class WhiteBox {
    private static volatile int cycles;

    private static native void registerNatives();
    private native void concurrentGCAcquireControl0();
    private native boolean concurrentGCRunTo0(String breakpoint);
    private native void concurrentGCRunToIdle0();

    private void runCycles(long rest) {
        concurrentGCAcquireControl0();
        for (; cycles < 200; cycles++) {
            concurrentGCRunTo0("AFTER MARKING STARTED");
            concurrentGCRunToIdle0();
            if (rest > 0)
                java.util.concurrent.locks.LockSupport.parkNanos(rest * 1_000_000);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        registerNatives();
        long rest = arguments.length > 0 ? Long.parseLong(arguments[0]) : 0;
        Thread asker = new Thread(() -> new WhiteBox().runCycles(rest));
        asker.start();
        for (int seen = -1; asker.isAlive() && seen != cycles; asker.join(5000))
            seen = cycles;
        System.out.println((asker.isAlive() ? "hung after " : "ran ") + cycles + " cycles");
        // A hung VM cannot exit by itself.
        try {
            new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
        } catch (java.io.IOException noShell) {
            Runtime.getRuntime().halt(1);
        }
    }
}
