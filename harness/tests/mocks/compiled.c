/* The toy collector behind a make-believe compiler with two tiers. The options choose its kind of
 * barrier, and a bug in the tier "fast". */
#include "snapshot.h"

enum { SLOW, FAST };
enum { PLAIN, RAW, FIELD, GET, RAW_GET };
enum { AT_ONCE, AFTER_GAP, TWICE, RAW_TWICE, CACHED, FRAME_ROOTS = 16 };
static enum { GENERATIONS, DELETION, LOAD } barrier;
static enum { NONE, BLANK, ELIDE, DRIFT, MUTE, NO_GAP, MARKING_POLL, STALE_FLAG, DRIFT_IN_GAP } bug;

/* The registers, and after them the holders of blocks. */
static struct toy_object *frames[FRAME_ROOTS], *roots[SC_REGISTERS + FRAME_ROOTS];
static unsigned depth;
static sc_id unreported[1 << 20];
static size_t unreported_count;

static void report_tier(unsigned tier)
{
    if (bug != MUTE)
        sc_ran_in(bug == DRIFT ? SLOW : tier);
}

static void set(struct toy_heap *heap, struct toy_object *holder, int32_t slot, unsigned value,
                bool runs_barrier)
{
    if (runs_barrier && barrier == DELETION)
        shade(heap, &holder->slots[slot]);
    holder->slots[slot] = registers[value];
    if (runs_barrier && barrier == GENERATIONS)
        toy_write_barrier(heap, holder);
}

static bool store_in_tier(void *heap, const struct sc_store *request)
{
    bool is_blank = request->path == FIELD && request->tier == FAST && bug == BLANK;
    if (request->path == FIELD)
        report_tier(request->tier);
    set(heap, registers[request->holder], request->slot, request->value,
        request->path != RAW && !is_blank);
    return true;
}

static sc_id load_in_tier(void *heap, const struct sc_load *request)
{
    bool is_blank = request->path == GET && request->tier == FAST && bug == BLANK;
    sc_id id = load(heap, request);
    if (request->path == GET)
        report_tier(request->tier);
    if (barrier == LOAD && request->slot != SC_SELF && request->path != RAW_GET && !is_blank)
        shade(heap, &registers[request->to]);
    return id;
}

static void run_block(void *heap, const struct sc_block_call *call)
{
    bool takes = call->block >= TWICE;
    struct toy_object *earlier = registers[call->holder.to];
    if (!takes)
        allocate_black(heap, &call->holder);
    struct toy_object *holder = frames[depth++] = registers[call->holder.to];
    registers[call->holder.to] = takes ? NULL : earlier;
    report_tier(call->tier);
    unsigned value = call->block == CACHED ? sc_gap() : call->value;
    if (call->block != AFTER_GAP)
        set(heap, holder, 0, value, takes && call->block != RAW_TWICE);
    bool is_elided = call->tier == FAST &&
                     (bug == ELIDE || (bug == STALE_FLAG && call->block == CACHED && !is_marking));
    if (call->block != AT_ONCE && bug != NO_GAP)
        set(heap, holder, 0, sc_gap(), call->block != RAW_TWICE && !is_elided);
    if (call->block != AT_ONCE)
        report_tier(bug == DRIFT_IN_GAP ? SLOW : call->tier);
    registers[call->holder.to] = holder;
    frames[--depth] = NULL;
}

static void report_late(struct toy_object *object)
{
    if (unreported_count < sizeof unreported / sizeof *unreported)
        unreported[unreported_count++] = object->tag;
}

/* The phases are "roots-scanned" and "all-scanned". */
static enum sc_collection step_to_phase(struct toy_heap *heap)
{
    static unsigned steps;
    steps = is_marking ? steps + 1 : 1;
    if (steps == 1) {
        step(heap);
        for (struct toy_object *object = heap->young; bug == MARKING_POLL && object;
             object = object->next)
            shade(heap, &object);
        return SC_RAN_MARKING;
    }
    while (heap->gray)
        step(heap);
    return steps == 2 ? SC_RAN_MARKING : step(heap);
}

static enum sc_collection collect_with_frames(void *heap, enum sc_request request)
{
    for (unsigned i = 0; i < SC_REGISTERS + FRAME_ROOTS; i++)
        roots[i] = i < SC_REGISTERS ? registers[i] : frames[i - SC_REGISTERS];
    if (request == SC_COLLECT_STEP)
        return step_to_phase(heap);
    enum sc_collection ran = (barrier == GENERATIONS ? collect : collect_in_steps)(heap, request);
    while (ran == SC_RAN_MAJOR && unreported_count)
        sc_reclaimed(unreported[--unreported_count]);
    return ran;
}

void sc_adapter_main(void)
{
    barrier = sc_option("barrier", (const char *[]){"generations", "deletion", "load", NULL});
    bug = sc_option("bug", (const char *[]){"none", "blank", "elide", "drift", "mute", "no-gap",
                                            "marking-poll", "stale-flag", "drift-in-gap", NULL});
    drop_runs_barrier = sc_option("plain-drop", (const char *[]){"yes", "no", NULL});
    bool is_late = sc_option("reports", (const char *[]){"always", "at-majors", NULL});
    const struct sc_path paths[] = {
        [PLAIN] = {.name = "store"},
        [RAW] = {.name = "raw", .flags = SC_NO_BARRIER},
        [FIELD] = {.name = "field", .flags = SC_IN_EVERY_TIER},
        [GET] = {"get", SC_GET, .flags = SC_IN_EVERY_TIER},
        [RAW_GET] = {barrier == LOAD ? "raw-get" : NULL, SC_GET, .flags = SC_NO_BARRIER},
        {0}};
    static const struct sc_block blocks[] = {
        [AT_ONCE] = {"at-once", "object", "new 0", SC_IN_EVERY_TIER},
        [AFTER_GAP] = {"after-gap", "object", "new gap 0", SC_IN_EVERY_TIER},
        [TWICE] = {"twice", "object", "take 0 gap 0", SC_IN_EVERY_TIER},
        [RAW_TWICE] = {"raw-twice", "object", "take 0 gap 0", SC_NO_BARRIER | SC_IN_TIER(FAST)},
        [CACHED] = {"cached", "object", "take gap 0 gap 0", SC_IN_EVERY_TIER},
        {0}};
    static const struct sc_phase phases[] = {{"roots-scanned"}, {"all-scanned"}, {0}};
    struct toy_heap heap = {.roots = roots,
                            .root_count = SC_REGISTERS + FRAME_ROOTS,
                            .on_free = is_late ? report_late : on_free};
    const struct sc_adapter adapter = {
        .name = "compiled",
        .declares = (barrier == GENERATIONS ? SC_GENERATIONS : SC_STEPS) | SC_NEEDS_BARRIER |
                    SC_RECLAMATION,
        .paths = paths,
        .tiers = (const struct sc_tier[]){{"slow"}, {"fast"}, {0}},
        .phases = barrier == GENERATIONS ? NULL : phases,
        .blocks = blocks,
        .reports_only_at_majors = is_late,
        .major_microseconds = (unsigned)sc_number_option("major-microseconds", 0, 0, 1000000),
        .allocate = allocate_black,
        .store = store_in_tier,
        .load = load_in_tier,
        .drop = drop_and_perhaps_shade,
        .collect = collect_with_frames,
        .run_block = run_block};
    sc_serve(&adapter, &heap);
}
