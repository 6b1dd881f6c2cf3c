/* Every operation. To add one:
 *   1. Give it a line here. Traces, replay, the shrinker and sc_perform() then know it.
 *   2. Write sc_run_RUNNER() in the file of engine/ that suits it.
 *   3. Describe it in docs/traces.md.
 * If it cannot run in every state, say when in model/validity.c. To have `fuzz` use it, give it a
 * move in sources/generator/moves.c.
 *
 * The columns are its name in enum sc_op_kind, its RUNNER, and its struct sc_op_form, which op.h
 * explains. Define OPERATION before including this. */

/* Those that take a path come first, and the stores first of all, in the order of enum sc_effect.
 */
OPERATION(STORE, store, "store", "r@vP", SC_PLAIN)
OPERATION(APPEND, store, "append", "rvP")
OPERATION(INSERT, store, "insert", "r@vP")
OPERATION(REMOVE, store, "remove", "r@P")
OPERATION(FILL, store, "fill", "r@nvP")
OPERATION(COPY, store, "copy", "r@nsaP")
OPERATION(CONCAT, store, "concat", "rsP")
OPERATION(REPLACE, store, "replace", "rsP")
OPERATION(RESIZE, store, "resize", "rnP")
OPERATION(PAIR, store, "pair", "r@svP")
OPERATION(GET, get, "get", "dr@P", SC_PLAIN | SC_ONLY_READS)

/* engine/blocks.c */
OPERATION(BLOCK, block, "block", "rvP?n", SC_PLAIN | SC_COLLECTS)
OPERATION(PROCEED, proceed, "proceed", "vP", SC_PLAIN)

/* engine/objects.c and engine/audit.c */
OPERATION(NEW, new, "new", "dS?na", SC_PLAIN)
OPERATION(GARBAGE, garbage, "garbage", "tS?na", SC_PLAIN)
OPERATION(LOAD, load, "load", "dr@", SC_PLAIN | SC_ONLY_READS)
OPERATION(ALIAS, alias, "alias", "dr", SC_PLAIN | SC_ONLY_READS)
OPERATION(DROP, drop, "drop", "d", SC_PLAIN | SC_ONLY_READS)
OPERATION(IDENTITY, identity, "identity", "r", .needs = SC_IDENTITY)
OPERATION(AUDIT, audit, "audit", "", SC_PLAIN | SC_ONLY_READS)

/* engine/barriers.c */
OPERATION(ANNOUNCE, announce, "announce", "r@v", .needs = SC_BARE_BARRIERS, SC_RAW_HOLDER)
OPERATION(UNPROTECT, unprotect, "unprotect", "r", .traits = SC_UNPROTECTABLE)
OPERATION(VERIFYING, verifying, "verifying", "o", .needs = SC_VERIFIER)
OPERATION(VERIFY, verify, "verify", "", SC_COLLECTS, SC_VERIFIER)

/* engine/collections.c */
OPERATION(MINOR, collections, "minor", "?t", SC_PLAIN | SC_COLLECTS, SC_GENERATIONS)
OPERATION(MAJOR, collections, "major", "?t", SC_PLAIN | SC_COLLECTS)
OPERATION(STEP, collections, "step", "?t", SC_COLLECTS, SC_STEPS)
OPERATION(FINISH_CYCLE, finish_cycle, "finish-cycle", "", SC_PLAIN | SC_COLLECTS, SC_STEPS)
OPERATION(COMPACT, collections, "compact", "", SC_COLLECTS, SC_COMPACTION)
OPERATION(SETTLE, settle, "settle", "", SC_PLAIN | SC_COLLECTS)
OPERATION(COLLECT_INSIDE, collect_inside, "collect-inside", "Kn?t", .needs = SC_COLLECTS_INSIDE)
OPERATION(MAKE_OLD, make_old, "make-old", "r", SC_PLAIN | SC_COLLECTS)
OPERATION(EXPECT_YOUNG, expect_young, "expect-young", "r", SC_PLAIN)

/* engine/stacks.c. model/validity.c takes HOLD to RETURN as a range. */
OPERATION(HOLD, hold, "hold", "rL", SC_COLLECTS, SC_HOLDS)
OPERATION(HIDE, hold, "hide", "rL", SC_COLLECTS, SC_HIDDEN_HOLDS)
OPERATION(RELEASE, release, "release", "d", SC_PLAIN, SC_HOLDS)
OPERATION(RESUME, resume, "resume", "r", SC_COLLECTS, SC_COROUTINES, SC_COROUTINE)
OPERATION(YIELD, suspend, "yield", "", SC_PLAIN | SC_COLLECTS, SC_COROUTINES)
OPERATION(RETURN, suspend, "return", "", SC_PLAIN, SC_COROUTINES)

/* engine/threads.c, engine/overlap.c and engine/preemption.c. model/validity.c takes these as a
 * range. */
OPERATION(START_THREAD, start_thread, "start-thread", "H?W", SC_COLLECTS, SC_THREADS)
OPERATION(START_STRANGER, start_thread, "start-unregistered-thread", "H", SC_COLLECTS,
          SC_THREADS | SC_HIDDEN_HOLDS)
OPERATION(SWITCH, switch, "switch", "H?W", SC_PLAIN | SC_COLLECTS, SC_THREADS)
OPERATION(END_THREAD, end_thread, "end-thread", "", SC_COLLECTS, SC_THREADS)
OPERATION(PREEMPT, preempt, "preempt", "nH", .needs = SC_THREADS | SC_PARALLEL)
OPERATION(TOGETHER, together, "together", "", SC_COLLECTS, SC_THREADS | SC_PARALLEL)
OPERATION(JOIN, join, "join", "", SC_PLAIN, SC_THREADS | SC_PARALLEL)

/* engine/pins.c */
OPERATION(PIN, pin, "pin", "rn", .traits = SC_PINNABLE)
OPERATION(UNPIN, unpin, "unpin", "dn", SC_PLAIN)

/* engine/finalizers.c */
OPERATION(FINALIZER, finalizer, "finalizer", "r", .needs = SC_FINALIZERS, SC_FINALIZABLE)
OPERATION(REVIVER, finalizer, "reviving-finalizer", "r", .needs = SC_FINALIZERS | SC_RESURRECTION,
          SC_FINALIZABLE)
OPERATION(RUN_FINALIZERS, due_finalizers, "run-finalizers", "", SC_PLAIN, SC_FINALIZERS)
OPERATION(TAKE_REVIVED, take_revived, "take-revived", "d", SC_PLAIN, SC_RESURRECTION)

/* engine/memory.c */
OPERATION(ATTACH, attach, "attach", "rba", .needs = SC_BUFFERS, SC_OWNS_BUFFER)
OPERATION(CHECK_TOTAL, check_total, "check-buffer-total", "", .needs = SC_BUFFER_TOTAL)
OPERATION(CHECK_PEAK, check_peak, "check-peak-memory", "", .needs = SC_AUTOMATIC)
OPERATION(CHECK_RETURNED, check_returned, "check-memory-returned", "", SC_COLLECTS,
          SC_AUTOMATIC | SC_RETURNS_MEMORY)
OPERATION(CHECK_GROWTH, check_growth, "check-growth", "", SC_COLLECTS)
OPERATION(CHECK_REUSE, check_reuse, "check-reuse", "", SC_COLLECTS)
OPERATION(CHECK_MINOR_REUSE, check_reuse, "check-minor-reuse", "", SC_COLLECTS, SC_GENERATIONS)

/* engine/programs.c */
OPERATION(SETTING, setting, "setting", "T", SC_ONLY_READS)
OPERATION(AUTOMATIC, automatic, "automatic", "o", .needs = SC_AUTOMATIC)
OPERATION(MODE, mode, "mode", "M", SC_PLAIN | SC_COLLECTS, SC_MODES)
OPERATION(LIMIT, limit, "limit-heap", "b", .needs = SC_HEAP_LIMIT)
OPERATION(FAIL_ALLOCATION, fail_allocation, "fail-allocation", "n", .needs = SC_ALLOCATION_FAILURE)
OPERATION(RESET, reset, "reset", "", SC_PLAIN)
