/* Judging memory: RSS against garbage, the collector's external total, and failed allocations. */
#include "worker/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20, WIDEST_SLOT = 32 };
/* The peak is judged on this much garbage or more, if what was live stayed under a share of it. */
enum { LEAST_GARBAGE = SC_JUDGED_GARBAGE / 8 * 7, LIVE_SHARE = 16 };

static struct sc_model *const model = &sc_worker.model;
static struct sc_memory_window *const window = &sc_worker.program.window;

/* 0 if it cannot be read. The user's groups come first and may fill many pages, so this reads
 * overlapping pieces. It does without malloc, whose heap a collector may have broken. */
static uint64_t read_status(const char *field)
{
    char text[4096];
    const char *line = NULL;
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    for (off_t from = 0; !line || !strchr(line, '\n'); from += sizeof text / 2) {
        ssize_t length = pread(file, text, sizeof text - 1, from);
        text[MAX(length, 0)] = '\0';
        line = strstr(text, field);
        if (length <= 0)
            break;
    }
    close(file);
    return line ? strtoull(line + strlen(field), NULL, 10) * 1024 : 0;
}

uint64_t sc_peak_rss(void)
{
    return read_status("VmHWM:");
}

uint64_t sc_present_rss(void)
{
    uint64_t bytes = read_status("VmRSS:");
    if (!bytes)
        sc_fatal("memory cannot be measured: /proc/self/status gives no VmRSS");
    return bytes;
}

/* A low estimate, so that the garbage is never overstated. */
uint64_t sc_bytes_of(sc_object object)
{
    const struct sc_model_object *sized = sc_model_at(model, object);
    return (1 + (uint64_t)sized->size) * sizeof(void *) + sized->payload_bytes +
           sized->buffer_bytes;
}

static uint64_t live_bytes(sc_object first)
{
    uint64_t bytes = 0;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        bytes += *object >= first ? sc_bytes_of(*object) : 0;
    return bytes;
}

static void sample_rss(void)
{
    /* The first sample stands for the start, so that a program which makes little pays nothing. */
    uint64_t rss = sc_present_rss();
    window->start_rss = window->start_rss ? window->start_rss : rss;
    window->peak_rss = MAX(window->peak_rss, rss);
    window->made_at_last_sample = window->made_bytes;
}

static void sample_live_bytes(void)
{
    window->live_at_last_search = live_bytes(window->first_object);
    window->peak_live_bytes = MAX(window->peak_live_bytes, window->live_at_last_search);
    window->made_at_last_search = window->made_bytes;
    window->searched_objects = model->active.count;
}

/* A search is wasted while too little can be live to bear on a verdict, and a large model is
 * searched less often. What is live grows by allocation, by resizing and by revival. */
static bool is_search_due(void)
{
    uint64_t made = window->made_bytes - window->made_at_last_search;
    uint64_t most = window->live_at_last_search + made + model->edges.count * sizeof(void *);
    return made >= window->searched_objects * 64 &&
           (most > LEAST_GARBAGE / LIVE_SHARE || sc_worker.program.has_diverged);
}

void sc_count_bytes(uint64_t bytes)
{
    window->made_bytes += bytes;
    if (window->made_bytes - window->made_at_last_sample < MIB)
        return;
    sample_rss();
    if (is_search_due())
        sample_live_bytes();
}

void sc_run_automatic(bool on)
{
    sc_worker.adapter.set_automatic(sc_worker.context, on);
    if (on != window->is_open)
        *window = (struct sc_memory_window){.is_open = on,
                                            .first_object = (sc_object)model->objects.count};
}

void sc_run_attach(const struct sc_op *op)
{
    struct sc_model_object *owner = sc_model_at(model, sc_in_register(op->reg));
    owner->buffer_bytes = op->count;
    owner->reported_bytes = op->amount;
    sc_worker.adapter.attach(sc_worker.context, op->reg, op->count, op->amount);
    sc_after_call();
    if (window->is_open) {
        window->buffer_bytes += op->count;
        window->unreported_bytes += op->amount < op->count / 2 ? op->count : 0;
        sc_count_bytes(op->count);
    }
}

uint64_t sc_harness_bytes(void)
{
    return model->objects.count * (sizeof(struct sc_model_object) + 4 * sizeof(struct sc_visit)) +
           model->edges.count * sizeof(struct sc_edge) +
           sc_worker.channel->progress.written * sizeof(struct sc_op);
}

static uint64_t growth_to(uint64_t rss)
{
    return rss - MIN(rss, window->start_rss + sc_harness_bytes());
}

static void check_returned(uint64_t garbage)
{
    uint64_t bound = garbage / 4 + 2 * live_bytes(window->first_object);
    for (uint32_t round = 0; round <= sc_model_patience(model); round++) {
        sc_run_settle();
        if (growth_to(sc_present_rss()) <= bound)
            return;
    }
    if (model->doomed.count && sc_model_may_be_held_by_stale_words(model))
        sc_set_inconclusive("a stale word kept the garbage");
    else
        sc_report(SC_MEMORY_BOUND, "memory.returned",
                  "RSS stayed %lu MiB higher after %lu MiB of garbage was collected",
                  growth_to(sc_present_rss()) / MIB, garbage / MIB);
}

static void check_peak(uint64_t garbage)
{
    bool is_over = growth_to(window->peak_rss) > garbage / 4;
    if (window->peak_live_bytes > garbage / LIVE_SHARE) {
        sc_set_inconclusive("too much was live at once to judge the peak");
    } else if (window->unreported_bytes > garbage / 16) {
        sc_worker.program.controls_run |= 1U << SC_CONTROL_UNREPORTED;
        if (is_over)
            sc_see_control(SC_CONTROL_UNREPORTED);
    } else if (window->buffer_bytes > garbage / 16 && !sc_declared(SC_COUNTS_BUFFERS)) {
        sc_set_inconclusive("the collector cannot be told of external memory");
    } else if (is_over) {
        sc_report(SC_MEMORY_BOUND,
                  window->buffer_bytes > garbage / 2 ? "external.bounded" : "memory.bounded",
                  "RSS grew by %lu MiB for %lu MiB of garbage, which is over a quarter",
                  growth_to(window->peak_rss) / MIB, garbage / MIB);
    }
}

void sc_check_memory(bool at_peak)
{
    sample_rss();
    sample_live_bytes();
    uint64_t garbage = window->made_bytes - MIN(window->made_bytes, window->live_at_last_search);
    if (window->made_bytes < SC_JUDGED_GARBAGE || garbage < LEAST_GARBAGE)
        sc_set_inconclusive("too little garbage was made to judge memory");
    else if (model->is_lawless)
        sc_set_inconclusive("the program ran on a stack that the collector was not told of");
    else if (at_peak)
        check_peak(garbage);
    else
        check_returned(garbage);
}

static int64_t unreclaimed_reports(void)
{
    int64_t bytes = 0;
    SC_EACH (object, &model->objects)
        bytes += object->flags & SC_IS_RECLAIMED ? 0 : object->reported_bytes;
    return bytes;
}

void sc_close_external_accounts(void)
{
    if (sc_worker.adapter.external_bytes)
        sc_worker.external_leftover += unreclaimed_reports();
}

void sc_check_external_total(void)
{
    sc_run_due_finalizers();
    int64_t total = sc_worker.adapter.external_bytes(sc_worker.context) - sc_worker.external_base;
    sc_after_call();
    int64_t most = unreclaimed_reports() + sc_worker.external_leftover;
    int64_t least = 0;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        if (sc_model_at(model, *object)->state == SC_ROOTED)
            least += sc_model_at(model, *object)->reported_bytes;
    if (total < least || total > most)
        sc_report(SC_MEMORY_BOUND, "external.total",
                  "the collector counts %ld external bytes, but %ld to %ld are reported", total,
                  least, most);
}

/* A high estimate. A slot may be an entry of a hash table, and a holder may keep room it once had.
 */
static uint64_t room_for(sc_object object)
{
    const struct sc_model_object *sized = sc_model_at(model, object);
    return (1 + (uint64_t)sized->capacity) * WIDEST_SLOT + sized->payload_bytes +
           sized->buffer_bytes;
}

/* Whether anything but the collector's own policy could explain a full heap. One that does not move
 * is made of separate pieces, and each object in it keeps a block and splits a free range. */
static bool may_be_full(uint64_t wanted_bytes)
{
    enum { BLOCK = 64 << 10, SMALLEST_PIECE = 256 << 10 };
    uint64_t needed = 2 * wanted_bytes + MIB;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        needed += 2 * room_for(*object) + MAX(BLOCK, wanted_bytes);
    if (wanted_bytes > SMALLEST_PIECE)
        return true;
    if (!window->is_open || needed > sc_worker.program.heap_limit || model->finalizable.count)
        return true;
    bool has_garbage = sc_model_awaits_collection(model) || model->doomed.count;
    return (has_garbage || !sc_declared(SC_RECLAMATION)) &&
           sc_model_may_be_held_by_stale_words(model);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void sc_check_allocation_failure(uint64_t slots, uint64_t payload_bytes)
{
    sc_worker.program.has_diverged = true;
    sc_worker.channel->tally.refusals++;
    sc_after_call();
    if (sc_worker.program.is_failure_injected)
        return;
    if (!sc_worker.program.heap_limit && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))) {
        sc_set_inconclusive(is_limited(RLIMIT_AS) ? "an allocation failed under ulimit -v"
                                                  : "an allocation failed under ulimit -d");
        return;
    }
    if (!sc_worker.program.heap_limit)
        sc_report(SC_MEMORY_BOUND, "memory.limit", "an allocation failed with no limit set");
    if (!may_be_full((1 + slots) * WIDEST_SLOT + payload_bytes))
        sc_report(SC_MEMORY_BOUND, "memory.limit",
                  "an allocation failed with %lu KiB live under a limit of %u KiB",
                  live_bytes(1) >> 10, sc_worker.program.heap_limit >> 10);
}
