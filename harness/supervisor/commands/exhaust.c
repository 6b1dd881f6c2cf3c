/* sweepcheck exhaust: every small program. */
#include "supervisor/commands/commands.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/trials/search.h"

#include <math.h>
#include <stdatomic.h>

/* Once a short program fails, so do the millions that start with it, each in a fresh worker. */
enum { MOST_FAILURES = 500 };

struct exhaust {
    uint64_t depth, registers, slots;
    struct sc_space space;
    const char *shape, *path;
    struct search search;
    size_t parts;
    atomic_size_t finished_parts;
};

static void parse(struct exhaust *exhaust, int argc, char **argv)
{
    const struct option_form own[] = {
        {"depth", "N",
         "The most operations in a program; each one more takes about 15 times as long",
         .number = &exhaust->depth, 1, SC_MAX_DEPTH},
        {"registers", "N", "Root registers, up to 3 (default 2)", .number = &exhaust->registers, 1,
         SC_MAX_WALK_REGISTERS},
        {"slots", "N", "Slots in each object, up to 3 (default 2)", .number = &exhaust->slots, 1,
         SC_MAX_WALK_SLOTS},
        {"shape", "NAME", "The shape of every object (default: the first)",
         .text = &exhaust->shape},
        {"path", "NAME", "The store path (default: the shape's first setter)",
         .text = &exhaust->path},
        {"steps", .help = "Include the smallest incremental step", &exhaust->space.has_steps},
        {0},
    };
    const struct usage usage = {
        .help = "Runs every program up to a depth, less those that only rename registers.",
        .shared = FOR_SHARDING,
        .own = own,
    };
    options_parse(&usage, argc, argv);
}

static unsigned look_up(const struct collector *collector, enum sc_name_kind kind, const char *name)
{
    unsigned index;
    struct sc_error error;
    if (!sc_offer_lookup(&collector->offer, kind, name, &index, &error))
        process_fail("%s: %s", collector->spec, error.text);
    return index;
}

static struct sc_space space_for(const struct exhaust *exhaust, const struct collector *collector)
{
    const struct sc_offer *offer = &collector->offer;
    struct sc_space space = exhaust->space;
    space.shape = exhaust->shape ? (uint8_t)look_up(collector, SC_SHAPE_NAMES, exhaust->shape) : 0;
    int path = exhaust->path ? (int)look_up(collector, SC_PATH_NAMES, exhaust->path)
                             : sc_find_setter(offer, space.shape, 0);
    const struct sc_offer_shape *shape = &offer->shapes[space.shape];
    const char *name = sc_offer_name(offer, SC_SHAPE_NAMES, space.shape);
    if (space.slots < shape->min_elements || space.slots > shape->max_elements ||
        shape->element.strength != SC_STRONG || !(shape->element.accepts >> space.shape & 1) ||
        shape->max_objects)
        process_fail("%s: a '%s' cannot have %u strong slots that hold others like it",
                     collector->spec, name, space.slots);
    if (path < 0 || offer->paths[path].effect != SC_SET || offer->paths[path].flags ||
        !sc_path_writes(&offer->paths[path], space.shape, 0))
        process_fail(
            "%s: exhaust needs a barriered path that sets and clears any element of a '%s'",
            collector->spec, name);
    if (space.has_steps && !(offer->abilities & SC_STEPS))
        process_fail("%s: --steps needs a collector with incremental steps", collector->spec);
    space.path = (uint8_t)path;
    space.has_minors = offer->abilities & SC_GENERATIONS;
    return space;
}

static void run_part(struct runner *runner, size_t task, void *context)
{
    struct exhaust *exhaust = context;
    double searched_s = 0;
    runner_begin(runner, exhaust->search.collector, SC_JOB_EXHAUST);
    runner->job.space = space_for(exhaust, exhaust->search.collector);
    runner->job.part = (uint32_t)options_nth_of_shard(task);
    runner->job.parts = sc_walk_parts(&exhaust->space);
    exhaust->finished_parts +=
        search_run(&exhaust->search, runner, &searched_s, INFINITY, MOST_FAILURES);
}

static void tell_progress(char *line, size_t size, size_t finished, void *context)
{
    const struct exhaust *exhaust = context;
    snprintf(line, size, "%zu%%  ", 100 * finished / exhaust->parts);
    search_tell_progress(&exhaust->search, line, size);
}

static struct sc_error describe_coverage(const struct exhaust *exhaust, bool is_whole)
{
    const struct sc_offer *offer = &exhaust->search.collector->offer;
    struct sc_space space = space_for(exhaust, exhaust->search.collector);
    struct sc_error words = {""};
    if (options.shard_count > 1)
        sc_add_text(words.text, "shard %u/%u of ", options.shard_index + 1, options.shard_count);
    sc_add_text(
        words.text,
        "%s of 1 to %u operations, up to renaming of its %u register%s, from: new '%s' with "
        "%u slot%s, drop, store via '%s', clear or load an occupied slot, major%s%s",
        is_whole ? "every program" : "only some programs", space.depth, space.registers,
        sc_plural(space.registers), sc_offer_name(offer, SC_SHAPE_NAMES, space.shape), space.slots,
        sc_plural(space.slots), sc_offer_name(offer, SC_PATH_NAMES, space.path),
        space.has_minors ? ", minor, make-old of an object that no make-old has aged" : "",
        space.has_steps ? ", step 1" : "");
    return words;
}

static bool exhaust_collector(struct exhaust *exhaust, const struct collector *collector)
{
    search_open(&exhaust->search, collector, "exhaust");
    results_set_count(exhaust->search.entry, "depth", exhaust->depth);
    exhaust->finished_parts = 0;
    pool_run(&(struct pool){exhaust->parts, run_part, tell_progress, exhaust});
    bool is_whole = exhaust->finished_parts == exhaust->parts;
    search_close(&exhaust->search, describe_coverage(exhaust, is_whole).text);
    if (!is_whole)
        ledger_note_untested("%s: the search stopped after %lu failing program%s", collector->spec,
                             exhaust->search.failures, sc_plural(exhaust->search.failures));
    return is_whole;
}

int command_exhaust(int argc, char **argv)
{
    struct exhaust exhaust = {.registers = 2, .slots = 2};
    parse(&exhaust, argc, argv);
    exhaust.space.depth = (uint8_t)exhaust.depth;
    exhaust.space.registers = (uint8_t)exhaust.registers;
    exhaust.space.slots = (uint8_t)exhaust.slots;
    if (!exhaust.depth)
        process_fail("exhaust needs --depth N; 6 takes about a second");
    while (options_nth_of_shard(exhaust.parts) < sc_walk_parts(&exhaust.space))
        exhaust.parts++;
    const collectors *used = collector_chosen();
    SC_EACH (collector, used)
        space_for(&exhaust, *collector);
    ledger_open(used);
    bool is_whole = true;
    for (size_t i = 0; i < used->count && (is_whole || !options.fails_fast); i++)
        is_whole &= exhaust_collector(&exhaust, used->items[i]);
    return ledger_close(is_whole);
}
