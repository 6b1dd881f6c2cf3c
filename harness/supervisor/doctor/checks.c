#include "supervisor/doctor/checks.h"

const struct check doctor_leftovers = {
    "doctor/reset", .flags = GATE, .mistake = "Garbage outlives its program",
    .fix = "Once every register is dropped, nothing else may refer to an object. Look for a "
           "temporary, a stack slot or a cache in the adapter, or let go of it in reset()."};

const struct check doctor_controls = {
    "doctor/controls", .claim = "Collections do what they say",
    .mistake = "A collection does not do what it says",
    .fix =
        "A major must free garbage. A minor must free young garbage and leave old garbage alone; "
        "or return what really ran, or do not declare SC_GENERATIONS."};

const struct check doctor_checks[] = {
    {"doctor/allocate", write_shape, 0, EACH_SHAPE, NO_LOSS, QUICK | GATE | NO_COLLECTION,
     .claim = "New objects read back their ids and are empty",
     .mistake = "A new object does not read back",
     .fix = "allocate must keep the id in the object, leave every slot empty, fill any payload, "
            "set register `to` and return true. load must set register `to` and return the id that "
            "it finds there, or 0; for SC_SELF that is the holder's own."},
    {"doctor/store", write_path, 0, EACH_PATH, NO_LOSS, QUICK | GATE | NO_COLLECTION,
     .claim = "Stores read back", .mistake = "A store does not read back",
     .fix = "store must have the effect that its path declares, on the slot that load reads. "
            "`holder`, `value` and `source` are registers. An empty `value` empties the slot, "
            "unless the path has SC_NEEDS_VALUE."},
    {"doctor/tiers", write_tiered_path, 0, EACH_PATH, RIGHT_TIERS,
     .claim = "Compiled paths show their tiers", .mistake = "A path does not run in its tier",
     .fix = "Bring the code to the call's tier before it runs, and call sc_ran_in with the tier "
            "that the runtime shows."},
    {"doctor/drop", write_drop, 0, ONCE, NO_LOSS, GATE, .claim = "A dropped register is empty",
     .mistake = "A dropped register still has its object", .fix = "drop must empty the register."},
    {"doctor/major", write_major, 0, ONCE, CONCLUSIVE, GATE, .claim = "Majors run",
     .mistake = "No major collection runs",
     .fix = "For SC_COLLECT_MAJOR, collect must mark and sweep the whole heap, and return "
            "SC_RAN_MAJOR."},
    {"doctor/roots", write_roots, 0, ONCE, NO_LOSS, QUICK | GATE, .claim = "Registers are roots",
     .mistake = "An object in a register does not survive a collection",
     .fix = "Make all SC_REGISTERS registers roots, which the collector updates if it moves "
            "objects, and call sc_reclaimed only for what it frees. If both are so, the collector "
            "is at fault."},
    {"doctor/reclamation", write_overwritten_roots, 0, ONCE, NO_LOSS, GATE | PATIENT,
     .claim = "Reclamation is seen", .mistake = "Garbage is not reported, or not exactly once",
     .fix = "Call sc_reclaimed once with each freed object's id, and finish a lazy sweep before "
            "collect returns; or do not declare SC_RECLAMATION. Writing to a register must let go "
            "of what it had. If only a few objects stay and the stack is scanned, declare "
            "SC_CONSERVATIVE.",
     .otherwise = "Without SC_RECLAMATION, losses are found by reading back and leaks are not "
                  "judged"},
    {"doctor/settle", write_overwritten_roots, SC_RECLAMATION, ONCE, NO_LOSS, GATE,
     .claim = "Garbage dies within majors_to_settle",
     .mistake = "Garbage is reported, but later than declared",
     .fix = "Raise majors_to_settle, or finish the sweep before collect returns."},
    {"doctor/dropped-roots", write_dropped_roots, SC_RECLAMATION, ONCE, NO_LOSS, GATE,
     .claim = "A dropped root really drops", .mistake = "A dropped register keeps its object alive",
     .fix = "drop must also release the handle or root that the collector sees."},
    {"doctor/watch", write_garbage, SC_RECLAMATION, EACH_SHAPE, NO_LOSS, GATE,
     .claim = "Garbage of each shape is reported", .mistake = "Garbage of a shape is not reported",
     .fix = "Call sc_reclaimed for this shape too, or flag it SC_UNWATCHED."},
    {"doctor/trace", write_tracing, 0, EACH_SHAPE, NO_LOSS, GATE,
     .claim = "Strong slots are traced",
     .mistake = "A strong slot does not keep its child through a major",
     .fix = "Have the collector trace and update that slot of the shape, or declare it SC_WEAK."},
    {"doctor/room", write_growth, 0, ONCE, NO_LOSS, GATE, .claim = "The heap has room",
     .mistake = "A list of a few MiB cannot be built and dropped",
     .fix = "Let the heap grow, or start it large enough for 200 MiB of live objects. If it has "
            "room, the collector is at fault."},

    {"doctor/minor", write_on_an_edge, SC_GENERATIONS, ONCE, CONCLUSIVE, GATE, .text = "minor",
     .claim = "Minors run", .mistake = "No minor collection runs soundly",
     .fix = "For SC_COLLECT_MINOR, collect must run a minor from the same roots and return "
            "SC_RAN_MINOR; or do not declare SC_GENERATIONS."},
    {"doctor/promotion", write_on_an_edge, SC_GENERATIONS, ONCE, CONCLUSIVE, GATE,
     .text = "expect-young r0; make-old r0",
     .claim = "Objects start young and grow old within minors_to_promote",
     .mistake = "Objects do not age as declared",
     .fix = "Set minors_to_promote to the most minors that promotion takes, and have is_old be "
            "false for a new object."},
    {"doctor/steps", write_on_an_edge, SC_STEPS, ONCE, CONCLUSIVE, GATE,
     .text = "step 1; finish-cycle", .claim = "Steps finish a cycle",
     .mistake = "Steps do not make up a cycle",
     .fix = "For SC_COLLECT_STEP, collect must start a cycle if none is on, and return "
            "SC_RAN_CYCLE_END from the step that ends it; or do not declare SC_STEPS."},
    {"doctor/compaction", write_on_an_edge, SC_COMPACTION, ONCE, CONCLUSIVE, .text = "compact",
     .claim = "Compaction runs", .mistake = "No compaction runs soundly",
     .fix = "For SC_COLLECT_COMPACT, collect must run a major that updates the registers, and "
            "return SC_RAN_MAJOR; or do not declare SC_COMPACTION."},
    {"doctor/modes", write_mode, SC_MODES, EACH_MODE, CONCLUSIVE,
     .claim = "Each mode is as declared",
     .mistake = "A mode does not run the collections that it declares",
     .fix = "set_mode must switch to it, and its `declares` must be true of it."},

    {"doctor/barrier", write_path_into_old, SC_GENERATIONS, EACH_PATH, NO_LOSS, GATE,
     .claim = "Store paths have their barriers",
     .mistake = "A young child stored in an old holder is lost",
     .fix = "Run the barrier in this path, as an embedder must, or flag the path SC_NO_BARRIER. If "
            "it does run, the collector is at fault."},
    {"doctor/left-out-barrier", write_raw_stores, SC_GENERATIONS | SC_NEEDS_BARRIER, ONCE, A_LOSS,
     .claim = "A left-out barrier is visible",
     .mistake = "A store without its barrier loses nothing",
     .fix = "An SC_NO_BARRIER path must really skip the barrier, a minor must not trace old "
            "objects, and minors_to_promote must be high enough. If the collector needs no "
            "barrier, do not declare SC_NEEDS_BARRIER.",
     .otherwise = "Without an SC_NO_BARRIER path, a left-out barrier cannot be shown"},
    {"doctor/quiet-poll", write_garbage_in_steps, SC_STEPS | SC_RECLAMATION, ONCE, A_SWEEP,
     .claim = "Polling does not mark", .mistake = "Cycles of steps never reclaim old garbage",
     .fix =
         "Whatever tells the adapter that an object has died must not mark it, as reading a weak "
         "reference during marking may. Poll without a barrier, or only when a cycle ends."},
    {"doctor/quiet-drop", write_drop_while_marking, SC_STEPS | SC_NEEDS_BARRIER, ONCE, A_LOSS,
     .claim = "Dropping does not mark",
     .mistake = "To drop or overwrite a register marks its object",
     .fix = "That hides a missing deletion barrier. Keep the registers where the collector scans "
            "them as a cycle starts, and clear them without a barrier.",
     .baseline = write_deletion_while_marking},
    {"doctor/left-out-marking-barrier", write_raw_stores_while_marking, SC_STEPS | SC_NEEDS_BARRIER,
     ONCE, A_LOSS, ADVISORY, .claim = "A barrier left out during marking is visible",
     .mistake = "A store without its barrier lost nothing during marking",
     .fix = "An SC_NO_BARRIER path must really skip the barrier, and a step must do little."},
    {"doctor/no-barrier", write_harmless_raw_store, 0, EACH_SHAPE, NO_LOSS,
     .claim = "No barrier is needed where none is declared",
     .mistake = "A store that is declared to need no barrier loses its child",
     .fix = "Declare SC_NEEDS_BARRIER, and flag only shapes that need none SC_UNPROTECTED."},
    {"doctor/announce", write_announcement, SC_BARE_BARRIERS, EACH_SHAPE, NO_LOSS,
     .claim = "A barrier apart from its store works", .mistake = "An announced child is lost",
     .fix = "announce must run the barrier for `holder`, `slot` and `value`."},
    {"doctor/unprotect", write_unprotection, 0, EACH_SHAPE, NO_LOSS,
     .claim = "An object can give up its barrier",
     .mistake = "An unprotected holder loses its child",
     .fix = "unprotect must make later barriers needless; or take SC_UNPROTECTABLE off the shape."},
    {"doctor/verify", write_verification, SC_VERIFIER, ONCE, NO_LOSS,
     .claim = "The verifier accepts a sound heap", .mistake = "The verifier rejects a sound heap",
     .fix = "verify must return SC_VERIFIED when every store had its barrier."},
    {"doctor/unannounced-edge", write_unannounced_edge, SC_VERIFIER | SC_NEEDS_BARRIER, ONCE,
     A_LOSS, .claim = "The verifier finds a left-out barrier",
     .mistake = "The verifier misses a left-out barrier",
     .fix = "verify must return SC_UNANNOUNCED_EDGE, or abort. Declare SC_VERIFIES_EVERY_EDGE only "
            "if it checks young holders too."},

    {"doctor/identity", write_identity, SC_IDENTITY, EACH_SHAPE, NO_LOSS,
     .claim = "Identities last", .mistake = "An object's identity changes",
     .fix = "identity must return the runtime's own hash or id, and not an address that can move."},
    {"doctor/pin", write_pins, 0, EACH_SHAPE, NO_LOSS, .claim = "Pinned objects stay put",
     .mistake = "A pinned object moves, is lost or does not come back",
     .fix = "pin must keep the object alive and in place until the last of its pins ends. unpin "
            "must set register `to`, and return what location() gives for it."},
    {"doctor/weak", write_weak_slots, 0, EACH_SHAPE, NO_LOSS, .claim = "Weak slots are weak",
     .mistake = "A slot declared weak is not",
     .fix = "It must not keep its target alive, and must read empty once the target is dead and "
            "not before; or declare it SC_STRONG."},
    {"doctor/ephemeron", write_ephemerons, 0, EACH_SHAPE, NO_LOSS,
     .claim = "Ephemerons follow their keys",
     .mistake = "An ephemeron's value does not follow its key",
     .fix = "SC_PAIR takes the key from `source` and the value from `value`. The value must live "
            "for as long as the key, and no longer."},
    {"doctor/finalizer", write_finalizers, SC_FINALIZERS, EACH_SHAPE, NO_LOSS, GATE,
     .text = "finalizer", .claim = "Finalizers run, once",
     .mistake = "A finalizer does not run once, after its death",
     .fix = "The finalizer must call sc_finalized with the id, from collect or run_finalizers, and "
            "must not itself keep its object alive. Count the major that it costs in "
            "majors_to_settle."},
    {"doctor/revival", write_finalizers, SC_FINALIZERS | SC_RESURRECTION, EACH_SHAPE, NO_LOSS,
     .text = "reviving-finalizer", .claim = "Finalizers can revive",
     .mistake = "A revived object does not come back",
     .fix = "A reviving finalizer must put its object in a strong queue, and take_revived must "
            "move it to the register; or do not declare SC_RESURRECTION."},
    {"doctor/finalizer-order", write_finalizer_order,
     SC_FINALIZERS | SC_RESURRECTION | SC_HOLDERS_FIRST, EACH_SHAPE, NO_LOSS,
     .claim = "Holders are finalized first", .mistake = "A child is finalized before its holder",
     .fix = "Do not declare SC_HOLDERS_FIRST."},

    {"doctor/finalizer-chain", write_finalizer_chains, SC_FINALIZERS, EACH_SHAPE, NO_LOSS,
     .claim = "Chains of finalizers run within majors_to_settle",
     .mistake = "A finalizer that another finalizable object reaches runs late",
     .fix = "If a finalizer always waits for those that reach it, declare SC_HOLDERS_FIRST. "
            "Otherwise raise majors_to_settle to what the longest chain takes."},
    {"doctor/hold", write_hold, SC_HOLDS, EACH_PLACE, NO_LOSS, GATE, .text = "hold",
     .claim = "Holds keep their objects", .mistake = "A held object is lost, or does not come back",
     .fix = "Offer only places that the collector scans. Restore the object to the register that "
            "sc_continue returns, or that release is given."},
    {"doctor/hidden-hold", write_hold, SC_HIDDEN_HOLDS, EACH_PLACE, A_LOSS, .text = "hide",
     .claim = "Nothing but its place keeps a held object",
     .mistake = "An object survives although its hold hides it",
     .fix = "hold must empty the register and keep only `pointer ^ mask`. Take the pointer in a "
            "function that is not inlined, so that no copy stays in the frame."},
    {"doctor/coroutine", write_coroutine, SC_COROUTINES, EACH_SHAPE, NO_LOSS,
     .claim = "Coroutines yield and finish", .mistake = "A coroutine does not run to its end",
     .fix = "resume must run its body, which must call sc_continue, yield on SC_YIELD and return "
            "on SC_FINISH. Its stack needs SC_SCRUBBED_BYTES to spare."},

    {"doctor/buffer-total", write_buffer_total, SC_BUFFERS | SC_BUFFER_TOTAL, EACH_SHAPE, NO_LOSS,
     .claim = "The external total follows its buffers", .mistake = "The external total is wrong",
     .fix = "attach must report the new figure in place of the old, and take it back when the "
            "owner dies."},
    {"doctor/automatic", write_automatic, SC_AUTOMATIC, ONCE, A_TRIGGER, GATE,
     .claim = "Automatic collection turns on", .mistake = "Garbage piles up with collection on",
     .fix = "set_automatic must turn the collector's own triggers on, and the adapter must call "
            "sc_collected for each collection that they start."},
    {"doctor/buffer-pressure", write_buffer_pressure, SC_AUTOMATIC | SC_BUFFERS | SC_COUNTS_BUFFERS,
     ONCE, NO_LOSS, .claim = "Reported buffers bring collections forward",
     .mistake = "Dead buffers pile up although they are reported",
     .fix = "attach must pass `reported` to the collector, and the buffer must be freed with its "
            "owner; or do not declare SC_COUNTS_BUFFERS."},
    {"doctor/returned-memory", write_spike, SC_AUTOMATIC | SC_RETURNS_MEMORY, ONCE, NO_LOSS,
     .claim = "Free heap goes back to the system", .mistake = "RSS stays high after a spike",
     .fix = "The heap must grow to 200 MiB of live objects, and shrink once they are dead; or do "
            "not declare SC_RETURNS_MEMORY."},
    {"doctor/heap-limit", write_heap_limit, SC_HEAP_LIMIT, ONCE, A_REFUSAL,
     .claim = "The heap limit holds", .mistake = "No allocation fails cleanly under the heap limit",
     .fix = "set_heap_limit must set the limit, and allocate must then return false."},
    {"doctor/allocation-failure", write_allocation_failure, SC_ALLOCATION_FAILURE, ONCE, A_REFUSAL,
     ADVISORY, .claim = "An allocation can be made to fail",
     .mistake = "An injected failure did not reach the program",
     .fix = "That is right if the collector collects and tries again. Otherwise fail_allocation "
            "must make the nth allocation fail, and allocate or store must then return false."},
    {0},
};
