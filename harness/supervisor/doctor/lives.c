/* The doctor's programs about when objects live and die. */
#include "supervisor/doctor/programs.h"

#include <sys/param.h>

/* More independent objects than a conservative collector is forgiven. */
enum { CROWD = 24, SPARE = CROWD, TRIES = 3 };

static uint32_t crowd_of(const struct probe *probe)
{
    uint32_t most = probe->offer->shapes[probe->subject].max_objects;
    return most ? MIN(most, CROWD) : CROWD;
}

static void make_edge(struct probe *probe)
{
    probe_new(probe, 0, 0, 2);
    probe_new(probe, 1, 0, 2);
    probe_store(probe, 0, 0, 1, probe_path(probe, 0, SC_STRONG, 0));
    probe_add(probe, "drop r1");
}

static void fill_registers(struct probe *probe)
{
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++)
        probe_new(probe, reg, 0, 2);
}

void write_shape(struct probe *probe)
{
    probe_new(probe, 0, probe->subject, 3);
    probe_new(probe, 1, 0, 0);
    probe_add(probe, "alias r2 r0; audit");
}

void write_plainest_store(struct probe *probe)
{
    make_edge(probe);
    probe_add(probe, "audit");
}

void write_drop(struct probe *probe)
{
    make_edge(probe);
    probe_store(probe, 0, 1, 1, sc_find_setter(probe->offer, 0, 0));
    probe_add(probe, "audit");
}

void write_major(struct probe *probe)
{
    probe_add(probe, "settle; %sreset", probe_has(probe, SC_RECLAMATION) ? "" : "check-reuse; ");
}

void write_roots(struct probe *probe)
{
    uint32_t elements = probe_new(probe, SC_LAST_REGISTER, 0, 2);
    fill_registers(probe);
    /* New objects take the place of those that moved, which a stale register then reads. It takes
     * two majors for a semispace to come back to that place. */
    probe_add(probe, "major 2; garbage %d %s %u; audit", 2 * SC_PROGRAM_REGISTERS,
              sc_offer_name(probe->offer, SC_SHAPE_NAMES, 0), elements);
    probe_add(probe, "alias r0 r%d; drop r%d; audit", SC_LAST_REGISTER, SC_LAST_REGISTER);
}

/* With no call to drop, so that a mistake there is not taken for this one. */
void write_overwritten_roots(struct probe *probe)
{
    if (!probe_has(probe, SC_RECLAMATION))
        return;
    for (int made = 0; made < CROWD; made++)
        probe_new(probe, 0, 0, 2);
    probe_add(probe, "settle");
}

void write_dropped_roots(struct probe *probe)
{
    fill_registers(probe);
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++)
        probe_add(probe, "drop r%u", reg);
    probe_add(probe, "settle");
}

void write_garbage(struct probe *probe)
{
    if (probe_is(probe, probe->subject, SC_UNWATCHED))
        return;
    for (uint32_t made = 0; made < crowd_of(probe); made++)
        probe_new(probe, 0, probe->subject, 2);
    probe_add(probe, "drop r0; settle; reset");
}

/* A collector may have its reasons to do something else once, so one try in three is enough. */
static void try_on_an_edge(struct probe *probe, const char *operations)
{
    for (int attempt = 0; attempt < TRIES; attempt++) {
        make_edge(probe);
        probe_add(probe, "%s; audit; reset", operations);
    }
}

void write_on_an_edge(struct probe *probe)
{
    try_on_an_edge(probe, probe->text);
}

void write_mode(struct probe *probe)
{
    uint32_t declares = probe->offer->mode_declares[probe->subject];
    char operations[128];
    sc_set_text(operations, "mode %s; major%s%s",
                sc_offer_name(probe->offer, SC_MODE_NAMES, probe->subject),
                declares & SC_GENERATIONS ? "; minor" : "", declares & SC_STEPS ? "; step 1" : "");
    try_on_an_edge(probe, operations);
}

void write_identity(struct probe *probe)
{
    probe_new(probe, 0, probe->subject, 2);
    probe_add(probe, "identity r0; alias r1 r0; %s; identity r1; reset",
              probe_has(probe, SC_COMPACTION) ? "compact" : "major");
}

static void load_from_crowd(struct probe *probe, int32_t label)
{
    for (unsigned reg = 0; reg < crowd_of(probe); reg++)
        probe_add(probe, "load r%d r%u %s; drop r%d", SPARE + 1, reg, probe_slot(probe, label),
                  SPARE + 1);
}

/* Each holder's target is dropped, except the last one's. */
void write_weak_slots(struct probe *probe)
{
    int path = probe_path(probe, probe->subject, SC_WEAK, 0);
    if (path < 0)
        return;
    int32_t label = probe->offer->paths[path].label;
    for (unsigned reg = 0; reg < crowd_of(probe); reg++) {
        probe_new(probe, reg, probe->subject, 1);
        probe_new_child(probe, SPARE, probe->subject, label);
        probe_store(probe, reg, label, SPARE, path);
    }
    probe_add(probe, "settle");
    load_from_crowd(probe, label);
    probe_add(probe, "reset");
}

void write_pins(struct probe *probe)
{
    if (!probe_is(probe, probe->subject, SC_PINNABLE))
        return;
    probe_new(probe, 0, probe->subject, 1);
    probe_add(probe, "pin r0 0; pin r0 %d; unpin r0 0; drop r0; major; unpin r1 %d; reset",
              SC_PINS - 1, SC_PINS - 1);
}

void write_ephemerons(struct probe *probe)
{
    const struct sc_offer_shape *shape = &probe->offer->shapes[probe->subject];
    int path = probe_path(probe, probe->subject, SC_EPHEMERON_KEY, 0);
    if (path < 0)
        return;
    int32_t key = probe->offer->paths[path].label;
    int32_t value = sc_slot_label(shape, (uint32_t)sc_slot_index(shape, key) + 1);
    for (unsigned reg = 0; reg < crowd_of(probe); reg++) {
        probe_new(probe, reg, probe->subject, 0);
        probe_new_child(probe, SPARE, probe->subject, key);
        probe_new_child(probe, SPARE + 1, probe->subject, value);
        probe_add(probe, "pair r%u %s r%d r%d via %s", reg, probe_slot(probe, key), SPARE,
                  SPARE + 1, sc_offer_name(probe->offer, SC_PATH_NAMES, (uint32_t)path));
    }
    probe_add(probe, "drop r%d; settle", SPARE + 1);
    load_from_crowd(probe, value);
    probe_add(probe, "reset");
}

/* The text is the operation that adds each finalizer. */
void write_finalizers(struct probe *probe)
{
    if (!probe_is(probe, probe->subject, SC_FINALIZABLE))
        return;
    for (uint32_t made = 0; made < crowd_of(probe); made++) {
        probe_new(probe, 0, probe->subject, 1);
        probe_add(probe, "%s r0", probe->text);
    }
    bool revives = probe->ops.items[probe->ops.count - 1].kind == SC_OP_REVIVER;
    probe_add(probe, "settle; %saudit; reset", revives ? "take-revived r1; major; " : "");
}

/* One pair has its holder made first and one last, so no order of allocation passes by luck. */
void write_finalizer_order(struct probe *probe)
{
    if (!probe_is(probe, probe->subject, SC_FINALIZABLE | SC_SEQUENCE))
        return;
    for (unsigned holder = 0; holder < 2; holder++) {
        probe_new(probe, 0, probe->subject, 1);
        probe_new(probe, 1, probe->subject, 1);
        probe_store(probe, holder, 0, !holder, sc_find_setter(probe->offer, probe->subject, 0));
        probe_add(probe, "finalizer r0; finalizer r1; drop r0; drop r1; settle; reset");
    }
}

/* Chains of three, made from either end, and then closed into rings. */
void write_finalizer_chains(struct probe *probe)
{
    enum { LINKS = 3 };
    int path = probe_path(probe, probe->subject, SC_STRONG, 0);
    if (!probe_is(probe, probe->subject, SC_FINALIZABLE) || path < 0 ||
        probe->offer->shapes[probe->subject].max_objects)
        return;
    for (unsigned form = 0; form < 3 && !probe_has(probe, SC_HOLDERS_FIRST); form++) {
        for (unsigned chain = 0; chain < CROWD; chain++) {
            for (unsigned made = 0; made < LINKS; made++) {
                unsigned link = form == 1 ? LINKS - 1 - made : made;
                probe_new(probe, link, probe->subject, 1);
                probe_add(probe, "finalizer r%u", link);
            }
            for (unsigned link = 0; link < LINKS - (form < 2); link++)
                probe_store(probe, link, probe->offer->paths[path].label, (link + 1) % LINKS, path);
        }
        probe_add(probe, "reset");
    }
}

/* The text is "hold" or "hide". */
void write_hold(struct probe *probe)
{
    for (int attempt = 0; attempt < TRIES; attempt++) {
        probe_new(probe, 0, 0, 2);
        probe_add(probe, "%s r0 %s; settle; release r0; audit; reset", probe->text,
                  sc_offer_name(probe->offer, SC_PLACE_NAMES, probe->subject));
    }
}

void write_coroutine(struct probe *probe)
{
    if (!probe_is(probe, probe->subject, SC_COROUTINE) ||
        probe_is(probe, probe->subject, SC_UNREGISTERED_STACK))
        return;
    probe_new(probe, 0, probe->subject, 0);
    probe_add(probe, "resume r0");
    probe_new(probe, 1, 0, 2);
    probe_add(probe, "yield; major; resume r0; return; audit; reset");
}
