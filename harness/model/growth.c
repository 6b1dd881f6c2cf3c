/* The verdict on memory outside the heap. A program repeats one life cycle, in rounds that double
 * in length, with no more alive after one than after another. A sound collector may warm up, cache
 * and grow its tables for a while, but one round without growth clears it. A leak grows in all of
 * them.
 */
#include "model/judge.h"

#include <sys/param.h>

enum { LEAKING_ROUNDS = 7, LEAST_ROUND = 256, MOST_UNSETTLED = 4096, SPARE_OBJECTS = 8 };
/* For each unit of work. The harness's share of RSS is only estimated, so there just whole pages
 * can show. */
enum { LEAKED_BYTES = 1, LEAKED_RSS = 1024 };

void sc_model_note_settling(struct sc_model *model)
{
    struct sc_growth *growth = &model->program.growth;
    uint32_t objects = (uint32_t)model->objects.count;
    growth->most_unsettled = MAX(growth->most_unsettled, objects - growth->objects_at_major);
    growth->objects_at_major = objects;
}

/* The first shape is in every program, so any other says more. */
static sc_object likeliest_culprit(const struct sc_model *model)
{
    sc_object newest = (sc_object)model->objects.count - 1;
    for (sc_object object = newest; object > 0; object--)
        if (sc_model_at(model, object)->shape)
            return object;
    return newest;
}

bool sc_judge_growth(struct sc_model *model, uint64_t malloc_bytes, uint64_t rss)
{
    struct sc_growth *growth = &model->program.growth;
    sc_model_look(model);
    const struct sc_level last = growth->last,
                          now = {model->objects.count + model->collection_times.count, malloc_bytes,
                                 rss, model->active.count};
    uint64_t round = now.work - last.work;
    /* Anything else could make a sound heap grow, and a shrunk trace must not get by with that. */
    bool is_fair = last.work && round >= MAX(LEAST_ROUND, growth->last_round * 3 / 2) &&
                   growth->most_unsettled <= MOST_UNSETTLED &&
                   now.live_objects <= growth->first.live_objects + SPARE_OBJECTS;
    bool by_malloc = now.malloc_bytes >= last.malloc_bytes + LEAKED_BYTES * round;
    bool has_grown = by_malloc || now.rss >= last.rss + LEAKED_RSS * round;
    growth->has_levelled_off = is_fair && !has_grown;
    growth->rounds = is_fair && has_grown ? growth->rounds + 1 : 0;
    growth->first = growth->rounds ? growth->first : now;
    growth->last_round = growth->rounds ? round : 0;
    growth->last = now;
    growth->most_unsettled = 0;
    if (growth->rounds < LEAKING_ROUNDS)
        return true;
    struct sc_phrase what;
    sc_set_text(
        what.text,
        "and its like leave memory behind: %s grew in %d rounds in a row, in the last by %lu "
        "bytes for %lu objects and collections",
        by_malloc ? "malloc's total" : "RSS", LEAKING_ROUNDS,
        by_malloc ? now.malloc_bytes - last.malloc_bytes : now.rss - last.rss, round);
    return sc_blame(model, SC_NATIVE_LEAK, "native.levels-off", likeliest_culprit(model),
                    what.text);
}
