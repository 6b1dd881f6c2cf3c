/* Seeded edits of a sample for each parser. scripts/tools/long/parsers.sh searches further. */
#include "tests/fuzz/parsers.h"
#include "base/random.h"

#include <criterion/criterion.h>
#include <string.h>

enum { ROUNDS = 300, MOST_EDITS = 4, ROOM = 1024 };

TestSuite(parsers, .timeout = 120);

/* Overwrites a byte, cuts the end off, or adds a piece of the text at its end. */
static size_t edit(uint8_t *data, size_t size, uint64_t *state)
{
    uint32_t at = sc_random_below(state, (uint32_t)size), way = sc_random_below(state, 4);
    if (way == 0)
        return at + 1;
    if (way == 1 && 2 * size < ROOM) {
        memcpy(data + size, data + at, size - at);
        return 2 * size - at;
    }
    data[at] = (uint8_t)sc_random_below(state, 256);
    return size;
}

Test(parsers, edited_samples_are_read_or_refused)
{
    for (const struct parser *parser = parsers; parser < parsers + PARSERS; parser++) {
        size_t sample_size = strlen(parser->sample);
        cr_assert(parser->feed((const uint8_t *)parser->sample, sample_size), "%s", parser->name);
        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint8_t data[ROOM];
            uint64_t state = round;
            size_t size = sample_size;
            memcpy(data, parser->sample, size);
            for (unsigned edits = 0; edits <= round % MOST_EDITS; edits++)
                size = edit(data, size, &state);
            parser->feed(data, size);
        }
    }
}
