/* Verdicts on memory: RSS against garbage, the external total, and failed allocations. */
#include "model/judge.h"

#include <sys/param.h>

enum { MIB = 1 << 20, WIDEST_SLOT = 32 };
/* The peak is judged on this much garbage or more, if what was live stayed under a share of it. */
enum { LEAST_GARBAGE = SC_JUDGED_GARBAGE / 8 * 7, LIVE_SHARE = 16 };

uint64_t sc_model_bytes_of(const struct sc_model *model, sc_object object)
{
    const struct sc_model_object *sized = sc_model_at(model, object);
    return (1 + (uint64_t)sized->size) * sizeof(void *) + sized->payload_bytes +
           sized->buffer_bytes;
}

uint64_t sc_model_own_bytes(const struct sc_model *model, uint32_t journal_length)
{
    return model->objects.count * (sizeof(struct sc_model_object) + 4 * sizeof(struct sc_visit)) +
           model->edges.count * sizeof(struct sc_edge) + journal_length * sizeof(struct sc_op);
}

static uint64_t live_bytes(struct sc_model *model, sc_object first)
{
    uint64_t bytes = 0;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        bytes += *object >= first ? sc_model_bytes_of(model, *object) : 0;
    return bytes;
}

/* A search is wasted while too little can be live to bear on a verdict, and a large model is
 * searched less often. What is live grows by allocation, by resizing and by revival. */
static bool is_search_due(const struct sc_model *model)
{
    const struct sc_memory_window *window = &model->program.window;
    uint64_t made = window->made_bytes - window->made_at_last_search;
    uint64_t most = window->live_at_last_search + made + model->edges.count * sizeof(void *);
    return made >= window->searched_objects * 64 &&
           (most > LEAST_GARBAGE / LIVE_SHARE || model->program.has_diverged);
}

bool sc_model_count_bytes(struct sc_model *model, uint64_t bytes)
{
    struct sc_memory_window *window = &model->program.window;
    window->made_bytes += bytes;
    return window->made_bytes - window->made_at_last_sample >= MIB;
}

void sc_model_sample_memory(struct sc_model *model, uint64_t rss, bool is_last)
{
    struct sc_memory_window *window = &model->program.window;
    /* The first sample stands for the start, so that a program which makes little pays nothing. */
    window->start_rss = window->start_rss ? window->start_rss : rss;
    window->peak_rss = MAX(window->peak_rss, rss);
    window->made_at_last_sample = window->made_bytes;
    if (!is_last && !is_search_due(model))
        return;
    window->live_at_last_search = live_bytes(model, window->first_object);
    window->peak_live_bytes = MAX(window->peak_live_bytes, window->live_at_last_search);
    window->made_at_last_search = window->made_bytes;
    window->searched_objects = model->active.count;
}

static uint64_t garbage_in(const struct sc_memory_window *window)
{
    return window->made_bytes - MIN(window->made_bytes, window->live_at_last_search);
}

bool sc_model_can_judge_memory(struct sc_model *model)
{
    const struct sc_memory_window *window = &model->program.window;
    if (window->made_bytes < SC_JUDGED_GARBAGE || garbage_in(window) < LEAST_GARBAGE)
        return !sc_doubt(model, "too little garbage was made to judge memory");
    return !model->is_lawless ||
           !sc_doubt(model, "the program ran on a stack that the collector was not told of");
}

bool sc_judge_peak(struct sc_model *model, uint64_t own_bytes)
{
    const struct sc_memory_window *window = &model->program.window;
    uint64_t garbage = garbage_in(window);
    uint64_t growth = window->peak_rss - MIN(window->peak_rss, window->start_rss + own_bytes);
    bool is_over = growth > garbage / 4;
    if (window->peak_live_bytes > garbage / LIVE_SHARE)
        return sc_doubt(model, "too much was live at once to judge the peak");
    if (window->unreported_bytes > garbage / 16) {
        model->program.controls_run |= 1U << SC_CONTROL_UNREPORTED;
        model->program.controls_seen |= (uint32_t)is_over << SC_CONTROL_UNREPORTED;
        return true;
    }
    if (window->buffer_bytes > garbage / 16 && !sc_model_declares(model, SC_COUNTS_BUFFERS))
        return sc_doubt(model, "the collector cannot be told of external memory");
    const char *rule = window->buffer_bytes > garbage / 2 ? "external.bounded" : "memory.bounded";
    return !is_over ||
           sc_blame_collector(model, SC_MEMORY_BOUND, rule,
                              "RSS grew by %lu MiB for %lu MiB of garbage, which is over a quarter",
                              growth / MIB, garbage / MIB);
}

uint64_t sc_model_rss_allowed_after_collection(struct sc_model *model)
{
    const struct sc_memory_window *window = &model->program.window;
    return window->start_rss + garbage_in(window) / 4 + 2 * live_bytes(model, window->first_object);
}

bool sc_judge_memory_kept(struct sc_model *model, uint64_t rss)
{
    const struct sc_memory_window *window = &model->program.window;
    if (model->doomed.count && sc_model_may_be_held_by_stale_words(model))
        return sc_doubt(model, "a stale word kept the garbage");
    return sc_blame_collector(model, SC_MEMORY_BOUND, "memory.returned",
                              "RSS stayed %lu MiB higher after %lu MiB of garbage was collected",
                              (rss - window->start_rss) / MIB, garbage_in(window) / MIB);
}

bool sc_judge_external_total(struct sc_model *model, int64_t total)
{
    int64_t least = 0, most = sc_model_unreclaimed_reports(model) + model->history.reported_bytes;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        if (sc_model_at(model, *object)->state == SC_ROOTED)
            least += sc_model_at(model, *object)->reported_bytes;
    return (total >= least && total <= most) ||
           sc_blame_collector(
               model, SC_MEMORY_BOUND, "external.total",
               "the collector counts %ld external bytes, but %ld to %ld are reported", total, least,
               most);
}

/* A high estimate. A slot may be an entry of a hash table, and a holder may keep room it once had.
 */
static uint64_t room_for(const struct sc_model *model, sc_object object)
{
    const struct sc_model_object *sized = sc_model_at(model, object);
    return (1 + (uint64_t)sized->capacity) * WIDEST_SLOT + sized->payload_bytes +
           sized->buffer_bytes;
}

/* Whether anything but the collector's own policy could explain a full heap. One that does not move
 * is made of separate pieces, and each object in it keeps a block and splits a free range. */
static bool may_be_full(struct sc_model *model, uint64_t wanted_bytes)
{
    enum { BLOCK = 64 << 10, SMALLEST_PIECE = 256 << 10 };
    uint64_t needed = 2 * wanted_bytes + MIB;
    sc_model_look(model);
    SC_EACH (object, &model->active)
        needed += 2 * room_for(model, *object) + MAX(BLOCK, wanted_bytes);
    if (wanted_bytes > SMALLEST_PIECE)
        return true;
    if (!model->program.window.is_open || needed > model->program.heap_limit ||
        model->finalizable.count)
        return true;
    bool has_garbage = sc_model_awaits_collection(model) || model->doomed.count;
    return (has_garbage || !sc_model_declares(model, SC_RECLAMATION)) &&
           sc_model_may_be_held_by_stale_words(model);
}

bool sc_judge_refusal(struct sc_model *model, uint64_t slots, uint64_t payload_bytes, char ulimit)
{
    uint32_t heap_limit = model->program.heap_limit;
    if (model->program.is_failure_injected)
        return true;
    if (!heap_limit && ulimit)
        return sc_doubt(model, ulimit == 'v' ? "an allocation failed under ulimit -v"
                                             : "an allocation failed under ulimit -d");
    if (!heap_limit)
        return sc_blame_collector(model, SC_MEMORY_BOUND, "memory.limit",
                                  "an allocation failed with no limit set");
    return may_be_full(model, (1 + slots) * WIDEST_SLOT + payload_bytes) ||
           sc_blame_collector(model, SC_MEMORY_BOUND, "memory.limit",
                              "an allocation failed with %lu KiB live under a limit of %u KiB",
                              live_bytes(model, 1) >> 10, heap_limit >> 10);
}
