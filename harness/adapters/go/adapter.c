/* Go's collector, through a C archive. This half declares, watches and reports, and the half in
 * module/ handles the objects. */
#include "../support/common.h"
#include "archive.h"
#include "offer.h"

#include <signal.h>
#include <string.h>
#include <sweepcheck/port.h>

static struct {
    struct sc_adapter adapter;
    bool is_automatic, is_watching;
    const volatile uint32_t *ended_cycles; /* NULL without the overlay */
    uint32_t seen_cycles;
    SC_ARRAY(struct go_watch) watches;
    sc_id unwatched_holder; /* which a block has allocated, until it gives the address */
} go;

static void watch(sc_id id, uintptr_t address)
{
    if (go.is_watching && id)
        sc_push(&go.watches, (struct go_watch){address, id});
}

static void sweep_and_report(void)
{
    if (!go.ended_cycles)
        return;
    go.seen_cycles = *go.ended_cycles;
    goFindDead(go.watches.items, go.watches.count);
    size_t kept = 0;
    SC_EACH (watched, &go.watches)
        if (watched->address)
            go.watches.items[kept++] = *watched;
        else
            sc_reclaimed(watched->id);
    go.watches.count = kept;
}

static void report_ended_cycles(void)
{
    if (!go.ended_cycles || *go.ended_cycles == go.seen_cycles)
        return;
    uint32_t reported = go.seen_cycles;
    if (go.is_watching)
        sweep_and_report();
    else
        go.seen_cycles = *go.ended_cycles;
    for (; reported != go.seen_cycles; reported++)
        sc_collected(SC_RAN_CYCLE_END);
}

/* The runtime's own cycles end on other threads, at any time. */
static void catch_up(void)
{
    if (go.is_automatic)
        report_ended_cycles();
}

static void *payload_at(uintptr_t address)
{
    return (char *)address + GO_HEADER_BYTES;
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    uintptr_t address = goAllocate(allocation);
    sc_payload_fill(payload_at(address), allocation->payload_bytes, allocation->id);
    watch(allocation->id, address);
    catch_up();
    return true;
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    return sc_payload_matches(payload_at(goAddress(reg)), bytes, id);
}

static void report_tier(int tier)
{
    if (tier != GO_NO_TIER)
        sc_ran_in((unsigned)tier);
}

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    int tier = goStore(store);
    if (go.adapter.paths[store->path].flags & SC_IN_EVERY_TIER)
        report_tier(tier);
    catch_up();
    return true;
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    catch_up();
    return goLoad(load);
}

static void drop(void *context, unsigned reg)
{
    (void)context;
    goDrop(reg);
}

/* A call between the allocation and the first store would change what the compiler sees. */
static void watch_holder(uintptr_t address)
{
    watch(go.unwatched_holder, address);
    go.unwatched_holder = 0;
    catch_up();
}

unsigned go_gap(uintptr_t holder)
{
    watch_holder(holder);
    return sc_gap();
}

static void run_block(void *context, const struct sc_block_call *call)
{
    (void)context;
    bool takes = strncmp(go.adapter.blocks[call->block].steps, "take", 4) == 0;
    go.unwatched_holder = takes ? 0 : call->holder.id;
    report_tier(goTierOfBlock(call));
    watch_holder(goRunBlock(call, takes));
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    enum sc_collection ran = SC_RAN_MAJOR;
    if (request == SC_COLLECT_STEP)
        ran = goStep();
    else
        goMajor();
    if (ran == SC_RAN_MAJOR || ran == SC_RAN_CYCLE_END)
        sweep_and_report();
    if (go.ended_cycles)
        sc_collected(ran); /* so that a benchmark with no other cycle knows that they are counted */
    return ran;
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    goSetAutomatic(on);
    go.is_automatic = on;
    report_ended_cycles();
}

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context;
    goAddFinalizer(reg, id, revive);
}

static void run_finalizers(void *context)
{
    (void)context;
    goRunFinalizers();
}

static sc_id take_revived(void *context, unsigned to)
{
    (void)context;
    return goTakeRevived(to);
}

static void hold(void *context, const struct sc_hold *hold)
{
    (void)context;
    goHold(hold->from, hold->place);
}

static void release(void *context, unsigned to)
{
    (void)context;
    goRelease(to);
}

static void resume(void *context, unsigned reg)
{
    (void)context;
    goEnter(reg);
    goLeave(sc_continue() == SC_FINISH);
}

static void reset(void *context)
{
    (void)context;
    goReset();
}

static void *find_step(void *context, const char *program, const char *step)
{
    (void)context;
    return (void *)goFindStep(program, step);
}

static uint32_t take_step(void *context, void *step, uint32_t first, uint32_t second)
{
    (void)context;
    uint32_t answer = goTakeStep((uintptr_t)step, first, second);
    catch_up();
    return answer;
}

static struct go_tuning choose_tuning(const struct go_build *build)
{
    static const struct go_tuning tunings[] = {
        {.processors = 1, .is_by_assists = true},
        {.processors = 2},
        {.processors = 1, .percent = 10, .is_by_assists = true},
        {.processors = 1, .is_by_assists = true, .clobbers = true},
    };
    const struct sc_setting settings[] = {
        {"default"},
        {"workers"},
        {"eager", .is_for_automatic = true},
        {build->has_overlay ? "clobber" : NULL},
        {0},
    };
    unsigned setting = sc_setting(settings);
    return sc_is_benchmark() && setting == 0 ? (struct go_tuning){0} : tunings[setting];
}

void go_serve(struct go_build build)
{
    go.adapter = (struct sc_adapter){
        .name = "go",
        .version = build.version + strlen("go"),
        .declares = SC_SLOW_MAJORS,
        .majors_to_settle = 2, /* a finalizer puts off its object's death by a cycle */
        .allocate = allocate,
        .store = store,
        .load = load,
        .drop = drop,
        .collect = collect,
        .payload_intact = payload_intact,
        .hold = hold,
        .release = release,
        .resume = resume,
        .set_automatic = set_automatic,
        .reset = reset,
        .run_block = run_block,
    };
    if (build.has_overlay) {
        go.adapter.declares |= SC_RECLAMATION | SC_RESURRECTION | SC_HOLDERS_FIRST;
        go.adapter.add_finalizer = add_finalizer;
        go.adapter.run_finalizers = run_finalizers;
        go.adapter.take_revived = take_revived;
        go.is_watching = sc_is_watching();
        go.ended_cycles = (const uint32_t *)build.ended_cycles;
    } else {
        sc_leave_out(
            "steps, reclamation and finalizers",
            "they need the adapter's overlay, which is not known to fit this Go's runtime");
    }
    if (build.can_step)
        go.adapter.declares |= SC_STEPS | SC_NEEDS_BARRIER;
    else if (build.has_overlay)
        sc_leave_out("steps", "GODEBUG has gcstoptheworld");
    sc_reads_environment("GOGC GOMAXPROCS GOMEMLIMIT GODEBUG");
    go_offer(&go.adapter, &build);
    goTune(choose_tuning(&build));
    go.seen_cycles = go.ended_cycles ? *go.ended_cycles : 0;
    sc_offer_port(&(struct sc_port){"Go", "cgo", find_step, take_step});
    sc_serve(&go.adapter, NULL);
}

/* A goroutine's stack has no room for the handler by which the harness takes backtraces. */
static void move_handlers_to_signal_stacks(void)
{
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL)
            continue;
        action.sa_flags |= SA_ONSTACK;
        sigaction(number, &action, NULL);
    }
}

void sc_adapter_main(void)
{
    move_handlers_to_signal_stacks();
    goStart();
}
