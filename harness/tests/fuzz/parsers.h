/* Gives any bytes to each of our parsers, and aborts if one breaks a promise. libfuzzer.c searches
 * with these, and unit/parsers.c makes a quick seeded pass. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

struct parser {
    const char *name;
    /* Returns whether the input was accepted. */
    bool (*feed)(const uint8_t *data, size_t size);
    const char *sample; /* that it accepts */
};

enum { PARSERS = 5 };
extern const struct parser parsers[PARSERS];
