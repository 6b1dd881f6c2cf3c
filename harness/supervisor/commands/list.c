/* sweepcheck list: one thing a line, name first. */
#include "supervisor/commands/commands.h"
#include "supervisor/commands/selection.h"
#include "supervisor/output/offers.h"
#include "supervisor/system/process.h"
#include "workloads/catalog.h"

#include <string.h>

static void print_collector(const char *name, const char *remark)
{
    struct sc_error error;
    const struct collector *collector = collector_try(name, &error);
    if (!collector) {
        printf("%-14s broken: %s\n", name, error.text);
        return;
    }
    printf("%-14s %s", name, *collector->offer.version ? collector->offer.version : "-");
    const char *key = "";
    SC_EACH (setting, &collector->settings) {
        bool is_first = strcmp(key, setting->key) != 0;
        key = setting->key;
        if (strcmp(key, "fault") == 0)
            fputs(is_first ? "  fault=NAME (see 'list faults')" : "", stdout);
        else if (is_first)
            printf("  %s=%s", key, setting->value);
        else
            printf("|%s", setting->value);
    }
    puts(remark);
}

static void list_collectors(void)
{
    SC_EACH (spec, &options.collectors)
        print_collector(collector_open(*spec)->spec, "");
    if (options.collectors.count)
        return;
    SC_EACH (bundled, collector_bundled()) {
        if (bundled->remedy)
            printf("%-14s absent: %s\n", bundled->name, bundled->remedy);
        else
            print_collector(bundled->name, bundled->is_on_request ? "  (runs only with -c)" : "");
    }
}

/* The bundled workers all hold the same cases, so the first that starts will do. */
static struct collector *any_collector(void)
{
    struct sc_error error;
    SC_EACH (bundled, collector_bundled()) {
        struct collector *collector =
            collector_is_usual(bundled) ? collector_try(bundled->name, &error) : NULL;
        if (collector)
            return collector;
    }
    return collector_chosen()->items[0];
}

static void list_cases(void)
{
    struct collector *collector =
        options.collectors.count ? collector_chosen()->items[0] : any_collector();
    selection_check(&options.words, &(collectors){.items = &collector, .count = 1});
    SC_EACH (entry, &collector->cases)
        if (selection_has(&options.words, entry->name))
            printf("%-56s %s\n", entry->name, entry->summary);
}

static void list_workloads(void)
{
    for (const struct sc_workload *each = sc_workloads; each < sc_workloads + SC_WORKLOAD_COUNT;
         each++)
        if (each->summary)
            printf("%-27s %s (N=%u, quick %u)\n", each->name, each->summary, each->usual_size,
                   each->quick_size);
}

static void print_faults(const struct collector *collector)
{
    SC_EACH (setting, &collector->settings)
        if (strcmp(setting->key, "fault") == 0 && strcmp(setting->value, "none") != 0)
            printf("%-40s %s\n", setting->value, setting->words);
}

static void list_faults(void)
{
    SC_EACH (spec, &options.collectors)
        print_faults(collector_open(*spec));
    if (options.collectors.count)
        return;
    SC_EACH (bundled, collector_bundled()) {
        struct sc_error error;
        struct collector *collector =
            collector_is_usual(bundled) ? collector_try(bundled->name, &error) : NULL;
        if (collector)
            print_faults(collector);
    }
}

static void list_offers(void)
{
    offers_print(collector_chosen());
}

static const struct topic {
    const char *name;
    void (*list)(void);
    bool takes_patterns;
} topics[] = {
    {"collectors", list_collectors, false}, {"cases", list_cases, true},
    {"workloads", list_workloads, false},   {"faults", list_faults, false},
    {"offers", list_offers, false},
};

static const struct usage usage = {
    .words = "collectors\ncases [PATTERN...]\nworkloads\nfaults\noffers",
    .help = "Prints one a line, name first; for offers, a table of what each adapter declares.",
    .shared = FOR_CHOOSING,
};

int command_list(int argc, char **argv)
{
    options_parse(&usage, argc, argv);
    strings *words = &options.words;
    if (!words->count) {
        char names[128] = "";
        for (size_t i = 0; i < SC_COUNT(topics); i++)
            sc_add_text(names, "%s%s", i ? ", " : "", topics[i].name);
        process_fail("list what? One of: %s", names);
    }
    const struct topic *topic = &topics[process_look_up(topics, "list", words->items[0])];
    memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    if (words->count && !topic->takes_patterns)
        process_fail("'list %s' takes no more words, such as '%s'", topic->name, words->items[0]);
    topic->list();
    return STATUS_OK;
}
