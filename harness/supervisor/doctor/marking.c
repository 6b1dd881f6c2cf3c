/* The doctor's programs about marking in steps. */
#include "supervisor/doctor/programs.h"

enum { HEAD, CHILD, TAIL, COPY };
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

/* Builds a chain, starts a cycle, and cuts the last link off without a barrier. */
static void cut_off_child(struct probe *probe, unsigned steps)
{
    int raw_getter = sc_find_raw_getter(probe->offer, 0, 0);
    probe_new(probe, HEAD, 0, 2);
    for (int link = 0; link < LINKS; link++) {
        probe_new(probe, CHILD, 0, 2);
        probe_store(probe, CHILD, 0, HEAD, sc_find_setter(probe->offer, 0, 0));
        probe_add(probe, "alias r%d r%d", HEAD, CHILD);
    }
    probe_add(probe, "major");
    age_for_marker(probe);
    probe_add(probe, "step %u", steps);
    for (int link = 1; link <= LINKS; link++) {
        probe_add(probe, "alias r%d r%d", TAIL, CHILD);
        if (link < LINKS || raw_getter < 0)
            probe_add(probe, "load r%d r%d 0", CHILD, TAIL);
        else
            sc_push(&probe->ops,
                    (struct sc_op){SC_OP_GET, TAIL, CHILD, .name = (uint8_t)raw_getter});
    }
    probe_store(probe, TAIL, 0, SC_NIL, raw_setter(probe));
}

void write_deletion_while_marking(struct probe *probe)
{
    if (raw_setter(probe) < 0)
        return;
    cut_off_child(probe, 1);
    probe_add(probe, "finish-cycle; audit; reset");
}

void write_drop_while_marking(struct probe *probe)
{
    cut_off_child(probe, 1);
    probe_add(probe, "alias r%d r%d; drop r%d; alias r%d r%d; alias r%d r%d", COPY, CHILD, COPY,
              COPY, CHILD, COPY, HEAD);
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
        cut_off_child(probe, steps);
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
