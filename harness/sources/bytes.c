/* Lets libFuzzer make the generator's choices. */
#include "sources/generator/generator.h"
#include "sources/sources.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_INPUT_BYTES = 1 << 16 };

/* Present only in a worker that is linked with libFuzzer. Unlike its usual entry point, this one
 * leaves the outermost frame to the adapter. */
__attribute__((weak)) int LLVMFuzzerRunDriver(int *argc, char ***argv,
                                              int (*run)(const uint8_t *, size_t));

/* libFuzzer's callback has no context. */
static struct sc_generator *generator;

static bool refill_from_bytes(void *state)
{
    struct sc_generator *g = state;
    if (!g->is_in_program)
        return false;
    if (g->choices.next_byte == g->choices.end)
        sc_generator_cut_short(g);
    sc_generate(g);
    return true;
}

static int run_input(const uint8_t *bytes, size_t size)
{
    struct sc_channel *channel = generator->engine->channel;
    channel->progress.written = channel->progress.started = 0;
    channel->tally.variants++;
    channel->tally.is_complete = true;
    const uint8_t *end = bytes + (size < MAX_INPUT_BYTES ? size : MAX_INPUT_BYTES);
    sc_generator_start(generator, (struct sc_choices){0, bytes, end},
                       (struct sc_plan){.theme = SC_SMALL_PROGRAM});
    sc_run_programs(generator->engine, (struct sc_source){refill_from_bytes, NULL, generator});
    return 0;
}

void sc_run_input_file(struct sc_engine *engine, const char *path)
{
    static uint8_t bytes[MAX_INPUT_BYTES];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (!file || ferror(file))
        sc_fatal("%s: %s", path, strerror(errno));
    fclose(file);
    generator = sc_generator_new(engine);
    run_input(bytes, size);
}

void sc_run_libfuzzer(struct sc_engine *engine, char **arguments)
{
    if (!LLVMFuzzerRunDriver)
        sc_fatal("this worker is not linked with libFuzzer; see docs/searching.md");
    int count = 0;
    while (arguments[count])
        count++;
    generator = sc_generator_new(engine);
    exit(LLVMFuzzerRunDriver(&count, &arguments, run_input));
}
