/* The options that commands share. */
#pragma once

#include "supervisor/system/words.h"

#define OPTIONS_TIMEOUT_S 10.0
#define OPTIONS_MEMORY_LIMIT_BYTES (2ULL << 30)

struct options {
    const char *command;
    strings arguments; /* all, from the command's name on, but for --out */
    strings words;     /* the arguments that are not options */
    strings own;       /* the options that only this command has, each as --NAME[=VALUE] */

    strings collectors;
    const char *out;
    uint64_t jobs;
    double timeout_s;
    uint64_t memory_limit_bytes;

    const char *known_failures;        /* NULL for each adapter's own */
    unsigned shard_index, shard_count; /* the index counts from 0 */
    bool shrinks, refuses_shrinking;   /* the second by --no-shrink, and not by default */
    bool fails_fast, is_strict, is_verbose;
};
extern struct options options;

/* An option sets each of its pointers that is not NULL. */
struct option_form {
    const char *name, *argument, *help; /* `argument` is NULL if it takes none */
    bool *is_given;
    const char **text;
    double *seconds;
    uint64_t *number, min, max;
    void (*parse)(char *word);
    char letter;
};

/* Each set has the options of the one before. */
enum shared_options { NO_OPTIONS, FOR_CHOOSING, FOR_RUNNING, FOR_JUDGING, FOR_SHARDING };

struct usage {
    const char *words; /* what it takes besides options; NULL for nothing */
    const char *help;  /* what follows a  is printed after the options */
    enum shared_options shared;
    bool is_timed;                 /* so -j and --timeout have other defaults */
    const struct option_form *own; /* NULL, or ends with one that has no name */
};

/* Shards take a command's numbered pieces of work in turn. This shard's nth is: */
static inline uint64_t options_nth_of_shard(uint64_t nth)
{
    return nth * options.shard_count + options.shard_index;
}

/* Sets `command`, `arguments` and `out` alone, whatever mistakes the rest has. Returns false if
 * help is asked for. */
bool options_foresee(int argc, char **argv);
/* Fills `options`, or exits. */
void options_parse(const struct usage *usage, int argc, char **argv);

/* Those that this process may run on. */
unsigned options_count_cores(void);
