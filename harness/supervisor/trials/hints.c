#include "supervisor/trials/hints.h"

#include "base/array.h"

#include <string.h>

/* A reason may quote another, as that of a control does, so the narrower come first. A test checks
 * that each reason in the source is here. */
static const struct {
    const char *part, *hint;
} hints[] = {
    {"allocation brought no collection",
     "Have set_automatic turn the collector's own triggers on, and report what they reclaim."},
    {"no garbage was reported",
     "Call sc_reclaimed for each object that a major frees, or do not declare SC_RECLAMATION."},
    {"memory of garbage was never used again", "Have collect finish its sweep, so that new objects "
                                               "can take the freed memory; or report reclamation."},
    {"a minor reclaimed objects that should have been old",
     "Raise minors_to_promote, or return SC_RAN_MAJOR from a minor that traces the whole heap."},
    {"no minor reclaimed young garbage", "Report the objects that a minor frees before collect "
                                         "returns, or do not declare SC_GENERATIONS."},
    {"minor collections have stopped reclaiming",
     "Report the objects that a minor frees before collect returns, and look for a setting that a "
     "program leaves changed."},
    {"no compaction moved an object",
     "Have SC_COLLECT_COMPACT move objects however little the heap is fragmented, and keep the "
     "registers from pinning theirs."},
    {"no object moved", "Keep the registers and location() from pinning objects, and have "
                        "collections move young and old ones; or do not declare SC_MOVING."},
    {"without the adapter's location()",
     "Supply location, which can return the complement of the object's address."},
    {"without the adapter's payload_intact()",
     "Supply payload_intact, which can call sc_payload_matches."},
    {"SC_UNWATCHED, so no leak",
     "Report the deaths of these shapes, and take SC_UNWATCHED off them."},
    {" tier",
     "Bring the code to its tier before each call, keep the runtime from changing it, and call "
     "sc_ran_in with the tier that ran."},
    {"more often than it has phases", "List in `phases` every place where a step can stop."},
    {"collection did not run", "Have collect run even on an empty heap and with automatic "
                               "collection off, and return what ran."},
    {"a minor collection ran as something else",
     "Keep the collector from turning a requested minor into a major, as by raising its thresholds "
     "while automatic collection is off."},
    {"an object did not become old",
     "Raise minors_to_promote to the most minors that promotion takes, and check is_old."},
    {"an object was old too soon", "Turn automatic collection off, or make the nursery larger, so "
                                   "that objects stay young until a minor is asked for."},
    {"one step ran the whole cycle", "Give SC_COLLECT_STEP the smallest budget that the collector "
                                     "takes, or do not declare SC_STEPS."},
    {"the verifier was not started",
     "Put 'verifying on' before the stores in the trace, or call sc_start_verifying in the case."},
    {"a stale word kept", "Clear the adapter's own copies of pointers: handle them in functions "
                          "that are not inlined, and call sc_scrub_stack."},
    {"never lost its object", "hold must empty the register and keep only 'pointer ^ mask'. Take "
                              "the pointer in a function that is not inlined."},
    {"without its barrier never showed",
     "Have the SC_NO_BARRIER path really skip the barrier, and check minors_to_promote; or do not "
     "declare SC_NEEDS_BARRIER."},
    {"an unregistered stack never showed",
     "If the collector finds such stacks by itself, take SC_UNREGISTERED_STACK off the shape."},
    {"unreported external memory never showed",
     "attach must tell the collector 'reported', and not the buffer's real size."},
    {"the program's own mistake never showed",
     "Run 'sweepcheck doctor', which tries each mistake alone."},
    {"an earlier program's own mistake",
     "Split the trace at its resets, so that each program runs in a worker of its own."},
    {"too little garbage was made", "Make 512 MiB of garbage after 'automatic on'. If allocations "
                                    "failed, give the heap more room."},
    {"too much was live at once",
     "Keep at most a sixteenth of the garbage alive at once, in the case or trace."},
    {"a stack that the collector was not told of",
     "Judge memory in a program that has no SC_UNREGISTERED_STACK coroutine."},
    {"cannot be told of external memory",
     "If attach brings collections forward, declare SC_COUNTS_BUFFERS."},
    {"failed under ulimit", "Lift that limit, or have the collector reserve less memory."},
    {"malloc does not say",
     "Run the worker with the C library's malloc, and under no tool that replaces it."},
    {"neither levelled off nor grew", "Look for a cache or table, in the collector or the adapter, "
                                      "that grows in bursts, and give it its size at start-up."},
    {"' cannot run", "Add a store path with SC_NO_BARRIER for a shape with three strong elements, "
                     "and a mode for each kind of collection that is declared."},
    {"the worker does not have it",
     "Link the worker with the whole of this version's sweepcheck-worker library."},
    {"it met a violation", "Fix the control's own violation first."},
    {"no variant came to a verdict",
     "Each variant that ran was only a control. Give more --variants, or run 'sweepcheck doctor'."},
};

const char *hint_for(const char *reason)
{
    for (size_t i = 0; i < SC_COUNT(hints); i++)
        if (strstr(reason, hints[i].part))
            return hints[i].hint;
    return NULL;
}
