/* Starting collections, and telling from Ruby's own events what ran. */
#include "cruby.h"

#include "adapters/support/holds.h"

#include <ruby/debug.h>

static enum sc_collection latest = SC_RAN_NOTHING;
static size_t majors_seen;
static unsigned long pauses; /* how often the collector has run at all */

static size_t statistic(ID name)
{
    return rb_gc_stat(ID2SYM(name));
}

static int64_t remembered_unprotected(void *context)
{
    (void)context;
    return (int64_t)statistic(rb_intern("remembered_wb_unprotected_objects"));
}

static bool is_cycle_under_way(void)
{
    return latest == SC_RAN_MARKING || latest == SC_RAN_SWEEPING;
}

static void report_finished(void)
{
    size_t majors = statistic(rb_intern("major_gc_count"));
    latest = majors == majors_seen ? SC_RAN_MINOR : SC_RAN_CYCLE_END;
    majors_seen = majors;
    sc_collected(latest);
}

static void on_event(VALUE tracepoint, void *unused)
{
    (void)unused;
    switch (rb_tracearg_event_flag(rb_tracearg_from_tracepoint(tracepoint))) {
    case RUBY_INTERNAL_EVENT_GC_START:
        latest = SC_RAN_MARKING;
        break;
    case RUBY_INTERNAL_EVENT_GC_END_MARK:
        latest = SC_RAN_SWEEPING;
        cruby_release_brakes();
        break;
    case RUBY_INTERNAL_EVENT_GC_END_SWEEP:
        report_finished();
        break;
    case RUBY_INTERNAL_EVENT_GC_ENTER:
        sc_pause_started();
        break;
    default:
        sc_pause_ended();
        pauses++;
        if (is_cycle_under_way())
            sc_collected(latest);
    }
}

static void listen_to_events(void)
{
    enum {
        EVENTS = RUBY_INTERNAL_EVENT_GC_START | RUBY_INTERNAL_EVENT_GC_END_MARK |
                 RUBY_INTERNAL_EVENT_GC_END_SWEEP | RUBY_INTERNAL_EVENT_GC_ENTER |
                 RUBY_INTERNAL_EVENT_GC_EXIT
    };
    rb_tracepoint_enable(cruby_keep(rb_tracepoint_new(0, EVENTS, on_event, NULL)));
}

static void on_mark(void *data)
{
    size_t *seen = data;
    if (*seen != rb_gc_count())
        report_finished();
    *seen = rb_gc_count();
}

/* Every collection marks an unprotected object, so its mark function can count them as they begin.
 */
static void count_markings(void)
{
    static const rb_data_type_t type = {.wrap_struct_name = "counter",
                                        .function = {.dmark = on_mark}};
    static size_t seen;
    seen = rb_gc_count();
    cruby_keep(TypedData_Wrap_Struct(0, &type, &seen));
}

enum { SPARES = 1024 };
static VALUE minor_options, incremental_options, spares;

static void start(VALUE options)
{
    rb_funcallv_kw(rb_mGC, rb_intern("start"), 1, &options, RB_PASS_KEYWORDS);
}

/* Marking is cut into steps only if the collection before it saw that a major was due. So run a
 * minor that does: one that finds too many unprotected objects among the old. They come from a
 * ring of spares, where each replacement has grown old before its turn comes. */
static void make_major_due(void)
{
    static long next;
    size_t limit = statistic(rb_intern("remembered_wb_unprotected_objects_limit"));
    for (long left = SPARES; left > 0 && remembered_unprotected(NULL) <= (int64_t)limit; left--) {
        rb_gc_writebarrier_unprotect(rb_ary_entry(spares, next));
        rb_ary_store(spares, next, rb_ary_new());
        next = (next + 1) % SPARES;
    }
    start(minor_options);
}

/* The spares are spread out: the more free slots in partly used pages, the smaller the steps. */
static void make_spares(void)
{
    enum { SPACING = 8 };
    spares = cruby_keep(rb_ary_new_capa(SPARES));
    for (long made = 0; made < SPARES * SPACING; made++)
        rb_ary_store(spares, made / SPACING, rb_ary_new());
}

/* Ruby sets one free page in seven aside for a cycle, uses two of them for a step, and then marks
 * all the rest at once. A pinned object in each page keeps the heap from shrinking. */
static void reserve_pages(void)
{
    enum { PAGES = 45, SLOTS_IN_A_PAGE = 408 };
    for (long made = 0; made < PAGES * SLOTS_IN_A_PAGE; made++) {
        VALUE object = rb_ary_new();
        if (made % SLOTS_IN_A_PAGE == 0)
            cruby_keep(object);
    }
}

/* Ruby has no call for a step: it takes one when the allocator runs out of free slots. */
static void step(void)
{
    /* The reserved pages would add many steps, in which nothing of the program's is swept. */
    enum { MOST_SWEEPING_STEPS = 2 };
    static unsigned sweeping_steps;
    sweeping_steps = latest == SC_RAN_SWEEPING ? sweeping_steps + 1 : 0;
    if (CRUBY_HAS_BRAKES && sweeping_steps >= MOST_SWEEPING_STEPS) {
        cruby_finish_sweeping();
        return;
    }
    if (is_cycle_under_way()) {
        cruby_set_braking(CRUBY_HAS_BRAKES && latest == SC_RAN_MARKING);
        for (unsigned long before = pauses; pauses == before;)
            cruby_allocate_garbage();
        cruby_set_braking(false);
        return;
    }
    make_major_due();
    start(incremental_options);
}

/* In newer Rubies GC.compact moves few objects; from 3.2 they can be given pages to go to. */
static void compact(void)
{
    if (RUBY_API_VERSION_CODE < 30200)
        rb_funcall(rb_mGC, rb_intern("compact"), 0);
    else
        rb_funcall(cruby_helpers, rb_intern("move_all"), 0);
}

static void run(void *request)
{
    switch (*(enum sc_request *)request) {
    case SC_COLLECT_MAJOR:
        rb_funcall(rb_mGC, rb_intern("start"), 0);
        break;
    case SC_COLLECT_MINOR:
        start(minor_options);
        break;
    case SC_COLLECT_STEP:
        step();
        break;
    case SC_COLLECT_COMPACT:
        compact();
    }
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    size_t begun = rb_gc_count();
    bool continues = request == SC_COLLECT_STEP && is_cycle_under_way();
    sc_call_unspilled(run, &request);
    if (!continues && rb_gc_count() == begun)
        return SC_RAN_NOTHING;
    return latest == SC_RAN_CYCLE_END && request != SC_COLLECT_STEP ? SC_RAN_MAJOR : latest;
}

/* Disabling the collector ends the cycle under way. */
void cruby_finish_sweeping(void)
{
    if (latest == SC_RAN_SWEEPING && !RTEST(rb_gc_disable()))
        rb_gc_enable();
}

void cruby_start_collection(struct sc_adapter *adapter)
{
    if (rb_respond_to(rb_mGC, rb_intern("compact")))
        adapter->declares |= SC_COMPACTION | SC_MOVING;
    adapter->collect = collect;
    adapter->remembered_unprotected = remembered_unprotected;

    minor_options = cruby_keep(rb_eval_string("{full_mark: false}"));
    incremental_options =
        cruby_keep(rb_eval_string("{immediate_mark: false, immediate_sweep: false}"));
    rb_gc_disable();
    if (!sc_is_native())
        make_spares();
    if (CRUBY_HAS_BRAKES && !sc_is_benchmark())
        reserve_pages();
    /* Once Ruby's own objects are old, the first minors of a program are like any others. */
    for (int age = 0; age < CRUBY_OLD_AGE; age++)
        collect(NULL, SC_COLLECT_MAJOR);
    majors_seen = statistic(rb_intern("major_gc_count"));
    /* Until Ruby 3.3, listening to any event sends every allocation down the slow path. */
    if (sc_is_native() && RUBY_API_VERSION_CODE < 30300)
        count_markings();
    else
        listen_to_events();
}
