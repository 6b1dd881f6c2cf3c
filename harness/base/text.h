/* Small helpers for names, numbers and messages. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SC_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Why something was refused. sc_refuse always returns false. */
struct sc_error {
    char text[512];
};
SC_PRINTF(2) bool sc_refuse(struct sc_error *error, const char *format, ...);

struct sc_phrase {
    char text[200];
};

/* Adds to the string in a fixed buffer, and cuts it short if need be. */
SC_PRINTF(3) void sc_append_text(char *buffer, size_t size, const char *format, ...);
#define sc_add_text(buffer, ...) sc_append_text(buffer, sizeof(buffer), __VA_ARGS__)
#define sc_set_text(buffer, ...) ((buffer)[0] = '\0', sc_add_text(buffer, __VA_ARGS__))

/* Finds the valid choice that is nearest to a word. Set `word`, then consider each choice. */
struct sc_nearest {
    const char *word;
    const char *best;
    size_t distance;
};
/* Returns whether the choice is the word. */
bool sc_consider(struct sc_nearest *nearest, const char *choice);
/* "unknown WHAT 'word'; the nearest is 'best'" */
bool sc_refuse_unknown(struct sc_error *error, const char *what, const struct sc_nearest *nearest);

/* Finds a word in an array whose items are, or start with, a pointer to a name. Returns its index;
 * or -1, with an error that names the nearest. */
int sc_look_up_in(const void *items, size_t count, size_t item_bytes, const char *what,
                  const char *word, struct sc_error *error);
#define sc_look_up(array, ...) sc_look_up_in(array, SC_COUNT(array), sizeof *(array), __VA_ARGS__)

/* Decimal digits only. */
bool sc_parse_number(const char *word, uint64_t max, uint64_t *number);

static inline const char *sc_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Reads a file that people edit. Lines come without comment, byte-order mark and outer blanks, and
 * empty ones are passed over. */
enum { SC_MAX_LINE = 4096 };
struct sc_lines {
    FILE *file;
    unsigned number;
    bool failed;
    char buffer[SC_MAX_LINE + 1];
};
/* NULL at the end, or with `failed` and the error set. */
char *sc_next_line(struct sc_lines *lines, struct sc_error *error);
/* Puts "PATH:LINE: " before the error's text, and returns false. */
bool sc_locate(struct sc_error *error, const char *path, unsigned line);
