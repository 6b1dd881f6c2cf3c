/* Strings: making them, and making them safe to show. */
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef SC_ARRAY(char *) strings;

/* Each of these exits if memory runs out. The caller frees the result. */
__attribute__((returns_nonnull)) void *words_allocate(size_t count, size_t size); /* zeroed */
__attribute__((returns_nonnull)) SC_PRINTF(1) char *words_format(const char *format, ...);

#define words_add(words, ...) sc_push(words, words_format(__VA_ARGS__))
#define words_add_option(words, name, ...) (words_add(words, name), words_add(words, __VA_ARGS__))
/* Frees each, and leaves the array empty. */
void words_free(strings *words);

/* Text that is built in memory through `file`. Closing it sets `text`, which the caller frees. */
struct draft {
    FILE *file;
    char *text;
    size_t size;
};
void draft_open(struct draft *draft);
void draft_close(struct draft *draft);

/* Terminates the buffer, and puts '?' for invalid UTF-8 and for control characters not in `kept`.
 */
void words_clean(char *text, size_t size, const char *kept);
#define words_clean_line(buffer) words_clean(buffer, sizeof(buffer), "")

/* Writes one word as a shell would need it. */
void words_quote(FILE *file, const char *word);

/* The same for each, between spaces. It frees the words, and the caller frees the line. */
char *words_command(strings *words);

uint64_t words_hash(const char *text, size_t size);

/* What follows the prefix, or NULL if the text starts otherwise. */
const char *words_after(const char *text, const char *prefix);
bool words_end_with(const char *text, const char *suffix);
