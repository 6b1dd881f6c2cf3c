#include "supervisor/system/options.h"

#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_SHARDS = 100000 };
enum { TIMEOUT = 256, MEMORY_LIMIT, SHARD, KNOWN_FAILURES, NO_SHRINK, FAIL_FAST, STRICT, BISECT };

struct options options = {.timeout_s = OPTIONS_TIMEOUT_S,
                          .memory_limit_bytes = OPTIONS_MEMORY_LIMIT_BYTES,
                          .shard_count = 1,
                          .shrinks = true};

uint64_t options_number(const char *option, const char *word, uint64_t min, uint64_t max)
{
    uint64_t number;
    if (!sc_parse_number(word, max, &number) || number < min)
        process_fail("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                     min, max, word);
    return number;
}

double options_seconds(const char *option, const char *word)
{
    char *end;
    double seconds = strtod(word, &end);
    if (*end || !(seconds > 0 && seconds <= 1e9))
        process_fail("%s takes a number of seconds above 0, not '%s'", option, word);
    return seconds;
}

static uint64_t parse_memory_limit(const char *word)
{
    char *unit;
    double amount = strtod(word, &unit);
    int letter = *unit ? toupper((unsigned char)*unit++) : 'M';
    double bytes = amount * (letter == 'K' ? 0x1p10 : letter == 'M' ? 0x1p20 : 0x1p30);
    bool has_unit = strchr("KMG", letter) && (!*unit || !strcmp(unit, "iB") || !strcmp(unit, "B"));
    if (!has_unit || !(bytes >= 0x1p20 && bytes <= 0x1p50))
        process_fail("--memory-limit takes a size of at least 1M, such as 512M or 4G, not '%s'",
                     word);
    return (uint64_t)bytes;
}

static void parse_shard(char *word)
{
    char *count = strchr(word, '/');
    if (!count)
        process_fail("--shard takes I/N, such as 1/4, not '%s'", word);
    *count++ = '\0';
    options.shard_count = (unsigned)options_number("the N of --shard I/N", count, 1, MAX_SHARDS);
    options.shard_index =
        (unsigned)options_number("the I of --shard I/N", word, 1, options.shard_count) - 1;
}

static void add_collector(char *spec)
{
    SC_EACH (other, &options.collectors)
        if (strcmp(*other, spec) == 0)
            return;
    sc_push(&options.collectors, spec);
}

static error_t parse_option(int key, char *word, struct argp_state *state)
{
    (void)state;
    switch (key) {
    case 'c':
        add_collector(word);
        return 0;
    case 'o':
        if (!*word)
            process_fail("--out takes the name of a folder, not an empty word");
        options.out = word;
        return 0;
    case 'j':
        options.jobs = (unsigned)options_number("-j", word, 1, MAX_JOBS);
        return 0;
    case TIMEOUT:
        options.timeout_s = options_seconds("--timeout", word);
        return 0;
    case MEMORY_LIMIT:
        options.memory_limit_bytes = parse_memory_limit(word);
        return 0;
    case SHARD:
        parse_shard(word);
        return 0;
    case KNOWN_FAILURES:
        options.known_failures = word;
        return 0;
    default:
        options.shrinks &= key != NO_SHRINK;
        options.refuses_shrinking |= key == NO_SHRINK;
        options.fails_fast |= key == FAIL_FAST;
        options.is_strict |= key == STRICT;
        options.is_verbose |= key == 'v';
        return key == 'v' || (key >= NO_SHRINK && key <= BISECT) ? 0 : ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option choosing_options[] = {
    {"collector", 'c', "COLLECTOR", 0, "NAME[:key=value,...] or a worker's path; repeatable", 0},
    {0},
};

static const struct argp_option running_options[] = {
    {"out", 'o', "DIR", 0, "Where results go (default: sweepcheck-out/COMMAND)", 0},
    {"jobs", 'j', "N", 0, "Workers at a time (default: one for each core)", 0},
    {"timeout", TIMEOUT, "SECONDS", 0, "How long one call may take before it is a hang (10)", 0},
    {"memory-limit", MEMORY_LIMIT, "SIZE", 0, "The most RSS that a worker may have (2G)", 0},
    {0},
};

static const struct argp_option judging_options[] = {
    {"known-failures", KNOWN_FAILURES, "FILE", 0, "Use this list in place of the adapter's", 0},
    {"no-shrink", NO_SHRINK, 0, 0, "Save traces as they were found", 0},
    {"fail-fast", FAIL_FAST, 0, 0, "Stop at the first violation that is not known", 0},
    {"strict", STRICT, 0, 0, "Fail if any case is inconclusive", 0},
    {"bisect", BISECT, 0, 0, "Exit as 'git bisect run' expects: 0, 1, 125 or 128", 0},
    {"verbose", 'v', 0, 0, "Tell every violation and every case's outcome", 0},
    {0},
};

static const struct argp_option sharding_options[] = {
    {"shard", SHARD, "I/N", 0, "Do only the Ith of N shares of the work, from 1/N to N/N", 0},
    {0},
};

static const struct argp sharding = {.options = sharding_options, .parser = parse_option};
static const struct argp choosing = {.options = choosing_options, .parser = parse_option};
static const struct argp running = {.options = running_options, .parser = parse_option};
static const struct argp judging = {.options = judging_options, .parser = parse_option};

const struct argp_child options_for_choosing[] = {{.argp = &choosing}, {0}};
const struct argp_child options_for_running[] = {{.argp = &choosing}, {.argp = &running}, {0}};
const struct argp_child options_for_judging[] = {
    {.argp = &choosing}, {.argp = &running}, {.argp = &judging}, {0}};
const struct argp_child options_for_sharding[] = {
    {.argp = &choosing}, {.argp = &running}, {.argp = &judging}, {.argp = &sharding}, {0}};

/* Whether the word starts the name of some option, which is all that getopt asks. */
static bool names_option(const struct argp *argp, struct sc_nearest *nearest)
{
    for (const struct argp_option *option = argp->options;
         option && (option->name || option->key || option->doc); option++) {
        if (option->name && words_after(option->name, nearest->word))
            return true;
        if (option->name)
            sc_consider(nearest, option->name);
    }
    for (const struct argp_child *child = argp->children; child && child->argp; child++)
        if (names_option(child->argp, nearest))
            return true;
    return false;
}

/* argp would refuse these too, but without the nearest choice. */
static void refuse_unknown_options(const struct argp *argp, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        const char *word = words_after(argv[i], "--");
        if (!word)
            continue;
        char name[100];
        sc_set_text(name, "%.*s", (int)strcspn(word, "="), word);
        struct sc_nearest nearest = {.word = name};
        sc_consider(&nearest, "help");
        if (!words_after("help", name) && !words_after("usage", name) &&
            !names_option(argp, &nearest))
            process_fail("unknown option '--%s'; the nearest is '--%s'", name, nearest.best);
    }
}

static unsigned count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static const struct argp *command_argp;

static error_t parse_own_option(int key, char *word, struct argp_state *state)
{
    for (const struct argp_option *option = command_argp->options; option && option->key; option++)
        if (option->key == key && option->name)
            sc_push(&options.own,
                    words_format("--%s%s%s", option->name, word ? "=" : "", word ? word : ""));
    return command_argp->parser(key, word, state);
}

bool options_foresee(int argc, char **argv)
{
    static const struct option known[] = {{"out", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"usage", no_argument, NULL, 'h'},
                                          {0}};
    static char out[64];
    options.command = argv[0];
    sc_set_text(out, "sweepcheck-out/%s", options.command);
    options.out = out;
    opterr = 0;
    int next = 0;
    bool wants_help = false;
    for (int key, from = 1; (key = getopt_long(argc, argv, "-o:c:j:", known, NULL)) != -1;
         from = optind) {
        wants_help |= key == 'h' || strcmp(argv[from], "-?") == 0;
        if (key != 'o' || !*optarg)
            continue;
        options.out = optarg;
        for (; next < from; next++)
            sc_push(&options.arguments, words_format("%s", argv[next]));
        next = optind;
    }
    for (; next < argc; next++)
        sc_push(&options.arguments, words_format("%s", argv[next]));
    return !wants_help;
}

void options_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    static char title[64];
    sc_set_text(title, "sweepcheck %s", options.command);
    options.jobs = options.jobs ? options.jobs : count_cores();

    refuse_unknown_options(argp, argc, argv);
    argp_err_exit_status = process_usage_status();
    argv[0] = title;
    int first_word;
    struct argp recording = *argp;
    recording.parser = argp->parser ? parse_own_option : NULL;
    command_argp = argp;
    if (argp_parse(&recording, argc, argv, 0, &first_word, input) != 0)
        process_fail("cannot parse the arguments");
    for (int i = first_word; i < argc; i++)
        sc_push(&options.words, argv[i]);
    if (options.words.count && !argp->args_doc)
        process_fail("'%s' takes options only, not '%s'; put -c before a collector",
                     options.command, options.words.items[0]);
}
