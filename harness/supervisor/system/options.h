/* The options that commands share. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "supervisor/system/words.h"

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

#define OPTIONS_TIMEOUT_S 10.0
#define OPTIONS_MEMORY_LIMIT_BYTES (2ULL << 30)

struct options {
    const char *command;
    strings arguments; /* all, from the command's name on, but for --out */
    strings words;     /* the arguments that are not options */
    strings own;       /* the options that only this command has, each as --NAME[=VALUE] */

    strings collectors;
    const char *out;
    unsigned jobs;
    double timeout_s;
    uint64_t memory_limit_bytes;

    const char *known_failures;        /* NULL for each adapter's own */
    unsigned shard_index, shard_count; /* the index counts from 0 */
    bool shrinks, refuses_shrinking;   /* the second by --no-shrink, and not by default */
    bool fails_fast, is_strict, is_verbose;
};
extern struct options options;

/* The `children` of a command's argp. Each has the options of the one before. */
extern const struct argp_child options_for_choosing[]; /* -c */
extern const struct argp_child options_for_running[];  /* --out, -j and the limits */
extern const struct argp_child options_for_judging[];  /* --known-failures, --bisect, ... */
extern const struct argp_child options_for_sharding[]; /* --shard */

/* Shards take a command's numbered pieces of work in turn. This shard's nth is: */
static inline uint64_t options_nth_of_shard(uint64_t nth)
{
    return nth * options.shard_count + options.shard_index;
}

/* A command's own keys start here. */
enum { OPTIONS_FIRST_KEY = 1024 };

/* Sets `command`, `arguments` and `out` alone, whatever mistakes the rest has. Returns false if
 * help is asked for. */
bool options_foresee(int argc, char **argv);
/* Fills `options`, or exits. `input` goes to the command's own parser. */
void options_parse(const struct argp *argp, int argc, char **argv, void *input);

/* Each exits with a message that names the option. */
uint64_t options_number(const char *option, const char *word, uint64_t min, uint64_t max);
double options_seconds(const char *option, const char *word);

#endif
