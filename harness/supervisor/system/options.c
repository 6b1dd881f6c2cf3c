#include "supervisor/system/options.h"

#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <argp.h>
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_SHARDS = 100000, MAX_FORMS = 32, FIRST_LONG_KEY = 256 };

struct options options = {.timeout_s = OPTIONS_TIMEOUT_S,
                          .memory_limit_bytes = OPTIONS_MEMORY_LIMIT_BYTES,
                          .shard_count = 1};

static uint64_t parse_number(const char *option, const char *word, uint64_t min, uint64_t max)
{
    uint64_t number;
    if (!sc_parse_number(word, max, &number) || number < min)
        process_fail("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                     min, max, word);
    return number;
}

static double parse_seconds(const char *option, const char *word)
{
    char *end;
    double seconds = strtod(word, &end);
    if (*end || !(seconds > 0 && seconds <= 1e9))
        process_fail("%s takes a number of seconds above 0, not '%s'", option, word);
    return seconds;
}

static void parse_memory_limit(char *word)
{
    char *unit;
    double amount = strtod(word, &unit);
    int letter = *unit ? toupper((unsigned char)*unit++) : 'M';
    double bytes = amount * (letter == 'K' ? 0x1p10 : letter == 'M' ? 0x1p20 : 0x1p30);
    bool has_unit = strchr("KMG", letter) && (!*unit || !strcmp(unit, "iB") || !strcmp(unit, "B"));
    if (!has_unit || !(bytes >= 0x1p20 && bytes <= 0x1p50))
        process_fail("--memory-limit takes a size of at least 1M, such as 512M or 4G, not '%s'",
                     word);
    options.memory_limit_bytes = (uint64_t)bytes;
}

static void parse_shard(char *word)
{
    char *count = strchr(word, '/');
    if (!count)
        process_fail("--shard takes I/N, such as 1/4, not '%s'", word);
    *count++ = '\0';
    options.shard_count = (unsigned)parse_number("the N of --shard I/N", count, 1, MAX_SHARDS);
    options.shard_index =
        (unsigned)parse_number("the I of --shard I/N", word, 1, options.shard_count) - 1;
}

static void add_collector(char *spec)
{
    SC_EACH (other, &options.collectors)
        if (strcmp(*other, spec) == 0)
            return;
    sc_push(&options.collectors, spec);
}

static const struct option_form shared_options[] = {
    {"collector", "COLLECTOR", "NAME[:key=value,...] or a worker's path; repeatable",
     .parse = add_collector, .letter = 'c'},

    {"out", "DIR", "Where results go (default: sweepcheck-out/COMMAND)", .text = &options.out,
     .letter = 'o'},
    {"jobs", "N", "Workers at a time (default: one for each core)", .number = &options.jobs, 1,
     MAX_JOBS, .letter = 'j'},
    {"timeout", "SECONDS", "How long one call may take before it is a hang (10)",
     .seconds = &options.timeout_s},
    {"memory-limit", "SIZE", "The most RSS that a worker may have (2G)",
     .parse = parse_memory_limit},

    {"known-failures", "FILE", "Use this list in place of the adapter's",
     .text = &options.known_failures},
    {"no-shrink", .help = "Save traces as they were found", &options.refuses_shrinking},
    {"fail-fast", .help = "Stop at the first violation that is not known", &options.fails_fast},
    {"strict", .help = "Fail if any case is inconclusive", &options.is_strict},
    {"bisect", .help = "Exit as 'git bisect run' expects: 0, 1, 125 or 128"},
    {"verbose", .help = "Tell every violation and every case's outcome", &options.is_verbose,
     .letter = 'v'},

    {"shard", "I/N", "Do only the Ith of N shares of the work, from 1/N to N/N",
     .parse = parse_shard},
};
static const size_t shared_counts[] = {[FOR_CHOOSING] = 1, 5, 11, SC_COUNT(shared_options)};

/* Workers that ran together would disturb each other's times, and a whole workload is one call. */
static void suit_timing(struct option_form *form)
{
    if (form->number == &options.jobs) {
        options.jobs = 1;
        form->help = "Workers at a time (1)";
    } else if (form->seconds == &options.timeout_s) {
        options.timeout_s = 300;
        form->help = "How long one run may take (300)";
    }
}

/* One command's options: the shared ones, and then its own. */
struct forms {
    size_t count, shared_count;
    struct option_form items[MAX_FORMS];
    struct argp_option for_argp[MAX_FORMS + 1];
};

static void add_form(struct forms *forms, const struct option_form *form)
{
    int key = form->letter ? form->letter : FIRST_LONG_KEY + (int)forms->count;
    forms->for_argp[forms->count] =
        (struct argp_option){form->name, key, form->argument, 0, form->help, 0};
    forms->items[forms->count++] = *form;
}

static void apply(const struct option_form *form, char *word)
{
    char name[64];
    if (form->letter)
        sc_set_text(name, "-%c", form->letter);
    else
        sc_set_text(name, "--%s", form->name);
    if (form->text && !*word)
        process_fail("--%s takes a name, not an empty word", form->name);
    if (form->is_given)
        *form->is_given = true;
    if (form->text)
        *form->text = word;
    if (form->seconds)
        *form->seconds = parse_seconds(name, word);
    if (form->number)
        *form->number = parse_number(name, word, form->min, form->max);
    if (form->parse)
        form->parse(word);
}

static error_t parse_option(int key, char *word, struct argp_state *state)
{
    const struct forms *forms = state->input;
    for (size_t i = 0; i < forms->count; i++) {
        if (forms->for_argp[i].key != key)
            continue;
        if (i >= forms->shared_count)
            words_add(&options.own, "--%s%s%s", forms->items[i].name, word ? "=" : "",
                      word ? word : "");
        apply(&forms->items[i], word);
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

/* argp would refuse it too, but without the nearest choice. The start of a name is enough. */
static void refuse_if_unknown(const struct forms *forms, const char *word)
{
    char name[100];
    sc_set_text(name, "%.*s", (int)strcspn(word, "="), word);
    struct sc_nearest nearest = {.word = name};
    bool is_known = words_after("help", name) || words_after("usage", name);
    sc_consider(&nearest, "help");
    for (size_t i = 0; i < forms->count; i++) {
        is_known |= words_after(forms->items[i].name, name) != NULL;
        sc_consider(&nearest, forms->items[i].name);
    }
    if (!is_known)
        process_fail("unknown option '--%s'; the nearest is '--%s'", name, nearest.best);
}

unsigned options_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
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
            words_add(&options.arguments, "%s", argv[next]);
        next = optind;
    }
    for (; next < argc; next++)
        words_add(&options.arguments, "%s", argv[next]);
    return !wants_help;
}

void options_parse(const struct usage *usage, int argc, char **argv)
{
    static char title[64];
    sc_set_text(title, "sweepcheck %s", options.command);
    options.jobs = options_count_cores();
    struct forms forms = {.shared_count = shared_counts[usage->shared]};
    while (forms.count < forms.shared_count) {
        struct option_form form = shared_options[forms.count];
        if (usage->is_timed)
            suit_timing(&form);
        add_form(&forms, &form);
    }
    for (const struct option_form *form = usage->own; form && form->name; form++)
        add_form(&forms, form);
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (words_after(argv[i], "--"))
            refuse_if_unknown(&forms, argv[i] + 2);

    struct argp argp = {forms.for_argp, parse_option, usage->words, .doc = usage->help};
    argp_err_exit_status = process_usage_status();
    argv[0] = title;
    int first_word;
    if (argp_parse(&argp, argc, argv, 0, &first_word, &forms) != 0)
        process_fail("cannot parse the arguments");
    for (int i = first_word; i < argc; i++)
        sc_push(&options.words, argv[i]);
    if (options.words.count && !usage->words)
        process_fail("'%s' takes options only, not '%s'; put -c before a collector",
                     options.command, options.words.items[0]);
    options.shrinks = !options.refuses_shrinking;
}
