/* The verdict on memory outside the heap. A program repeats one life cycle, in rounds that double
 * in length, with no more alive after one than after another. A sound collector may warm up, cache
 * and grow its tables for a while, but one round without growth clears it. A leak grows in all of
 * them, and in proportion to their length.
 */
#include "model/judge.h"

#include <sys/param.h>

enum { LEAST_ROUND = 256, MOST_UNSETTLED = 4096, SPARE_OBJECTS = 8 };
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

/* A table that fills as it meets rarer values, such as a histogram of pauses, grows in many rounds,
 * but by ever less for each unit of work. */
static bool is_tapering(const struct sc_growth *growth, double rate)
{
    unsigned faster = 0;
    for (unsigned round = 0; round < SC_LEAKING_ROUNDS; round++)
        faster += growth->rates[round] > 2 * rate;
    return faster > SC_LEAKING_ROUNDS / 2;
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
    double in_malloc = ((double)now.malloc_bytes - (double)last.malloc_bytes) / LEAKED_BYTES;
    double in_rss = ((double)now.rss - (double)last.rss) / LEAKED_RSS;
    double rate = MAX(in_malloc, in_rss) / (double)MAX(round, 1);
    bool by_malloc = in_malloc >= (double)round, has_grown = rate >= 1;
    growth->rates[growth->rounds % SC_LEAKING_ROUNDS] = rate;
    growth->has_levelled_off = is_fair && !has_grown;
    growth->rounds = is_fair && has_grown ? growth->rounds + 1 : 0;
    growth->first = growth->rounds ? growth->first : now;
    growth->last_round = growth->rounds ? round : 0;
    growth->last = now;
    growth->most_unsettled = 0;
    if (growth->rounds < SC_LEAKING_ROUNDS || is_tapering(growth, rate))
        return true;
    struct sc_phrase what;
    sc_set_text(
        what.text,
        "and its like leave memory behind: %s grew in %d rounds in a row, in the last by %lu "
        "bytes for %lu objects and collections",
        by_malloc ? "malloc's total" : "RSS", SC_LEAKING_ROUNDS,
        by_malloc ? now.malloc_bytes - last.malloc_bytes : now.rss - last.rss, round);
    return sc_blame(model, SC_NATIVE_LEAK, "native.levels-off", likeliest_culprit(model),
                    what.text);
}
