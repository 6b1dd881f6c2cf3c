#include "supervisor/trials/story.h"

#include "supervisor/process/environment.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 16, FULL_STORIES = 3, SHORT_STORIES = 12, NAMED_ORIGINS = 3 };

/* The bugs that are told as one. */
struct group {
    const struct bug *best;
    SC_ARRAY(const char *) other_origins;
    uint64_t count;
    size_t rank; /* among its collector's groups, so that each collector's first is told early */
};
typedef SC_ARRAY(struct group) group_list;

static char *replay_command(const struct bug *bug)
{
    strings words = {0};
    words_add(&words, "%s", program_invocation_name);
    words_add(&words, "replay");
    words_add_option(&words, "-c", "%s", bug->collector->spec);
    if (options.known_failures)
        words_add_option(&words, "--known-failures", "%s", options.known_failures);
    if (bug->finding.signature.kind == SC_HANG && options.timeout_s != OPTIONS_TIMEOUT_S)
        words_add_option(&words, "--timeout", "%g", options.timeout_s);
    if (options.memory_limit_bytes != OPTIONS_MEMORY_LIMIT_BYTES)
        words_add_option(&words, "--memory-limit", "%luK", options.memory_limit_bytes >> 10);
    words_add(&words, "%s%s/%s", *options.out == '-' ? "./" : "", options.out, bug->trace);
    return words_command(&words);
}

/* An array of {label, text}. A line without a label goes on from the one before. */
static json_t *story_lines(const struct sc_finding *finding)
{
    json_t *lines = json_array();
    char copy[sizeof finding->story], *rest;
    sc_set_text(copy, "%s", finding->story);
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *label = strchr(line, '\t') ? strsep(&line, "\t") : "";
        json_array_append_new(lines, json_pack("{s:s, s:s}", "label", label, "text", line));
    }
    return lines;
}

void story_to_json(const struct bug *bug, json_t *violation)
{
    const struct sc_signature *signature = &bug->finding.signature;
    char *command = replay_command(bug);
    results_set_text(violation, "kind", sc_violation_name(signature->kind));
    results_set_text(violation, "signature", sc_signature_format(signature).text);
    results_set(violation, "message", results_string(bug->finding.message));
    results_set_text(violation, "shape", signature->shape);
    results_set_text(violation, "slot", signature->slot);
    results_set_text(violation, "path", signature->path);
    results_set_text(violation, "rule", bug->finding.rule);
    if (bug->incident.crash.place)
        results_set(violation, "stack", json_sprintf("%016lx", bug->incident.crash.place));
    results_set(violation, "story", story_lines(&bug->finding));
    results_set_text(violation, "found_in", bug->origin.name);
    results_set_text(violation, "trace", bug->trace);
    results_set_text(violation, "replay", command);
    results_set(violation, "operations", json_integer((json_int_t)bug->op_count));
    results_set(violation, "known", json_boolean(bug->known));
    if (sc_finding_is_policy(&bug->finding))
        results_set(violation, "policy", json_true());
    results_set_text(violation, "known_reason", bug->known ? bug->known->reason : NULL);
    if (bug->shrinkage.tries)
        results_set(violation, "shrinking",
                    json_pack("{s:I, s:b, s:i, s:i}", "from",
                              (json_int_t)bug->shrinkage.original_count, "minimal",
                              bug->shrinkage.is_minimal, "repeats", bug->shrinkage.repeats, "tries",
                              bug->shrinkage.tries));
    free(command);
}

static void print_label(const char *label)
{
    terminal_print(DIM, "  %-*s ", LABEL_WIDTH - 1, label);
}

static void print_line(const char *label, const char *text)
{
    if (!text || !*text)
        return;
    print_label(label);
    puts(text);
}

static void print_trace(const struct bug *bug)
{
    const struct shrinkage *shrinkage = &bug->shrinkage;
    print_label("trace");
    printf("%zu operation%s", bug->op_count, sc_plural(bug->op_count));
    if (shrinkage->original_count > bug->op_count)
        printf(", shrunk from %zu", shrinkage->original_count);
    if (shrinkage->repeats && !shrinkage->is_minimal)
        printf("; a shorter one may exist");
    if (shrinkage->repeats < shrinkage->tries)
        printf("; it repeated in %u of %u tries", shrinkage->repeats, shrinkage->tries);
    putchar('\n');
}

static void print_origins(const struct group *group)
{
    size_t count = group->other_origins.count;
    if (!count)
        return;
    print_label("also in");
    for (size_t i = 0; i < count && (i < NAMED_ORIGINS || options.is_verbose); i++)
        printf("%s%s", i ? ", " : "", group->other_origins.items[i]);
    if (count > NAMED_ORIGINS && !options.is_verbose)
        printf(" and %zu more", count - NAMED_ORIGINS);
    putchar('\n');
}

static void print_crash(const struct group *group)
{
    const struct incident *incident = &group->best->incident;
    if (incident->crash.place && group->other_origins.count) {
        print_label("same stack");
        printf("in %zu %s\n", group->other_origins.count + 1,
               group->best->origin.stands_alone ? "traces" : "cases");
    }
    if (incident->finding.signature.kind == SC_CRASH)
        print_line("ASan",
                   incident->has_asan
                       ? "is in this worker, and sees only the code that was compiled with it"
                       : "may name the cause: give CMake -DSWEEPCHECK_SANITIZE_WORKERS=ON, or "
                         "scripts/run --sanitize");
}

static void print_heading(const struct group *group)
{
    const struct bug *bug = group->best;
    terminal_print(bug->known ? YELLOW : RED, "%s%s%s", bug->known ? "known: " : "",
                   sc_finding_is_policy(&bug->finding) ? "over a bound: " : "",
                   sc_signature_format(&bug->finding.signature).text);
    printf(" on %s, in %s", bug->collector->spec, bug->origin.name);
    if (group->count > 1)
        printf(" (%llu times in all)", (unsigned long long)group->count);
    putchar('\n');
}

/* NULL if nothing can tie an entry to this bug alone. */
static char *suggest_entry(const struct bug *bug)
{
    char *proof = NULL;
    /* A search has no other way to be listed, so there even --no-shrink does not stop this. */
    bool is_search = !bug->origin.is_case && !bug->origin.stands_alone;
    if (bug->incident.ops.count && (is_search || !options.refuses_shrinking) &&
        !process_is_bisecting() && (!bug->incident.is_hang_or_limit || bug->incident.hang.place)) {
        struct runner *runner = runner_new();
        proof = witness_make(runner, &bug->incident);
        runner_free(runner);
    }
    struct sc_signature signature = {.kind = bug->finding.signature.kind};
    if (!proof && bug->origin.is_case) {
        proof = words_format("case=%s versions=..", bug->origin.name);
        signature = bug->finding.signature;
    }
    char *entry =
        proof ? known_suggest(bug->collector, sc_signature_format(&signature).text, proof) : NULL;
    free(proof);
    return entry;
}

static void print_story(const struct group *group)
{
    const struct bug *bug = group->best;
    print_heading(group);
    terminal_print(BOLD, "  %s\n", bug->finding.message);
    json_t *lines = story_lines(&bug->finding);
    for (size_t i = 0; i < json_array_size(lines); i++)
        print_line(json_string_value(json_object_get(json_array_get(lines, i), "label")),
                   json_string_value(json_object_get(json_array_get(lines, i), "text")));
    json_decref(lines);
    print_line("rule", bug->finding.rule);
    if (sc_finding_is_policy(&bug->finding))
        print_line("policy", "no object was lost: this bound on RSS is a matter of policy");
    if (sc_finding_is_policy(&bug->finding) && bug->incident.has_asan)
        print_line("ASan", "adds to RSS, so check this with a worker that is built without it");
    char *settings = environment_tell(bug->collector);
    print_line("environment", settings);
    free(settings);
    print_crash(group);
    print_origins(group);
    print_trace(bug);
    char *command = replay_command(bug);
    char *entry = bug->known ? NULL : suggest_entry(bug);
    print_line("repeat with", command);
    print_line("new because", bug->known ? NULL : bug->near_miss.text);
    print_line(bug->known ? "known because" : "to list it",
               bug->known ? bug->known->reason : entry);
    free(entry);
    free(command);
}

static bool are_told_as_one(const struct bug *one, const struct bug *other)
{
    if (one->incident.crash.place || other->incident.crash.place)
        return incident_shares_stack(&one->incident, &other->incident);
    return sc_signature_equals(&one->finding.signature, &other->finding.signature) &&
           sc_finding_is_policy(&one->finding) == sc_finding_is_policy(&other->finding) &&
           one->incident.hang.place == other->incident.hang.place;
}

static struct group *group_for(group_list *groups, const struct bug *bug)
{
    size_t rank = 0;
    SC_EACH (group, groups) {
        if (group->best->collector != bug->collector || group->best->known != bug->known)
            continue;
        if (are_told_as_one(group->best, bug))
            return group;
        rank++;
    }
    sc_push(groups, (struct group){.best = bug, .rank = rank});
    return &groups->items[groups->count - 1];
}

static void gather(group_list *groups, const bug_list *bugs)
{
    SC_EACH (bug, bugs) {
        struct group *group = group_for(groups, *bug);
        if ((*bug)->op_count < group->best->op_count)
            group->best = *bug;
    }
    SC_EACH (bug, bugs) {
        struct group *group = group_for(groups, *bug);
        SC_EACH (sighting, &(*bug)->sightings) {
            group->count += sighting->count;
            if (sighting->violations != group->best->origin.violations)
                sc_push(&group->other_origins, sighting->origin);
        }
    }
}

static int by_interest(const void *left, const void *right)
{
    const struct group *one = left, *other = right;
    if (!one->best->known != !other->best->known)
        return one->best->known ? 1 : -1;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    return strcmp(one->best->collector->spec, other->best->collector->spec);
}

void story_print_all(const bug_list *bugs)
{
    group_list groups = {0};
    gather(&groups, bugs);
    if (groups.count)
        qsort(groups.items, groups.count, sizeof *groups.items, by_interest);
    size_t told = 0, full = 0;
    SC_EACH (group, &groups) {
        bool is_wanted = !group->best->known || group->best->origin.stands_alone;
        bool is_full = options.is_verbose || (is_wanted && full < FULL_STORIES);
        if (is_full || told == full)
            putchar('\n');
        if (is_full)
            print_story(group);
        else if (told < full + SHORT_STORIES)
            print_heading(group);
        full += is_full;
        told++;
        free(group->other_origins.items);
    }
    if (told > full + SHORT_STORIES)
        printf("and %zu more\n", told - full - SHORT_STORIES);
    if (told > full)
        puts("--verbose tells each of these in full, as results.json does.");
    free(groups.items);
}
