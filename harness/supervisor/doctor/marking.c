/* The doctor's programs about marking in steps. */
#include "supervisor/doctor/programs.h"

enum { HEAD, CHILD, TAIL, DROPPED, OVERWRITTEN };
enum { LINKS = 500, MOST_STEPS = 512 };

/* A marker with phases may take every young object for a root. */
static void age_for_marker(struct probe *probe)
{
    if (sc_offer_count(probe->offer, SC_PHASE_NAMES) && probe_has(probe, SC_GENERATIONS))
        probe_add(probe, "minor %u", probe->offer->minors_to_promote);
}

static int raw_setter(const struct probe *probe)
{
    return probe_is(probe, 0, SC_PROTECTED) ? sc_find_raw_setter(probe->offer, 0, 0) : -1;
}

static void load_raw_from_tail(struct probe *probe, uint8_t to)
{
    int getter = sc_find_raw_getter(probe->offer, 0, 0);
    sc_push(&probe->ops, (struct sc_op){getter < 0 ? SC_OP_LOAD : SC_OP_GET, TAIL, to,
                                        .name = (uint8_t)(getter < 0 ? 0 : getter)});
}

/* Builds a chain, starts a cycle, and cuts the last link off without a barrier. Any copies are
 * loaded as the child is, since to copy a register may run a load barrier. */
static void cut_off_child(struct probe *probe, unsigned steps, bool has_copies)
{
    probe_new(probe, HEAD, 0, 2);
    for (int link = 0; link < LINKS; link++) {
        probe_new(probe, CHILD, 0, 2);
        probe_store(probe, CHILD, 0, HEAD, sc_find_setter(probe->offer, 0, 0));
        probe_add(probe, "alias r%d r%d", HEAD, CHILD);
    }
    probe_add(probe, "major");
    age_for_marker(probe);
    probe_add(probe, "step %u", steps);
    for (int link = 1; link < LINKS; link++)
        probe_add(probe, "load r%d r%d 0", CHILD, CHILD);
    probe_add(probe, "alias r%d r%d", TAIL, CHILD);
    load_raw_from_tail(probe, CHILD);
    if (has_copies) {
        load_raw_from_tail(probe, DROPPED);
        load_raw_from_tail(probe, OVERWRITTEN);
    }
    probe_store(probe, TAIL, 0, SC_NIL, raw_setter(probe));
}

void write_deletion_while_marking(struct probe *probe)
{
    if (raw_setter(probe) < 0)
        return;
    cut_off_child(probe, 1, true);
    probe_add(probe, "finish-cycle; audit; reset");
}

void write_drop_while_marking(struct probe *probe)
{
    cut_off_child(probe, 1, true);
    probe_add(probe, "drop r%d; alias r%d r%d", DROPPED, OVERWRITTEN, HEAD);
    probe_add(probe, "finish-cycle; audit; reset");
}

/* The child goes to the head, which marking has reached first, or stays in its register. */
void write_raw_stores_while_marking(struct probe *probe)
{
    if (raw_setter(probe) < 0 || probe_has(probe, SC_GENERATIONS))
        return;
    write_deletion_while_marking(probe);
    for (unsigned steps = 1; steps <= MOST_STEPS && !sc_offer_count(probe->offer, SC_PHASE_NAMES);
         steps *= 2) {
        cut_off_child(probe, steps, false);
        probe_store(probe, HEAD, 1, CHILD, raw_setter(probe));
        probe_add(probe, "drop r%d; drop r%d; finish-cycle; audit; reset", CHILD, TAIL);
    }
}

/* More of it than stale words could keep. */
void write_garbage_in_steps(struct probe *probe)
{
    if (probe_is(probe, 0, SC_UNWATCHED))
        return;
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++)
        probe_new(probe, reg, 0, 2);
    age_for_marker(probe);
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++)
        probe_add(probe, "drop r%u", reg);
    for (uint32_t cycle = 0; cycle <= probe->offer->majors_to_settle; cycle++)
        probe_add(probe, "finish-cycle");
    probe_add(probe, "reset");
}
