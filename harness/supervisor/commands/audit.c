/* sweepcheck audit: runs the user's own command with a library that watches its C extensions. */
#include "supervisor/audit/excuses.h"
#include "supervisor/audit/preload.h"
#include "supervisor/commands/commands.h"
#include "supervisor/system/files.h"
#include "supervisor/system/guest.h"
#include "supervisor/system/options.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static strings only;
static bool is_thorough;

static void add_only(char *pattern)
{
    sc_push(&only, pattern);
}

static const struct option_form own_options[] = {
    {"out", "DIR", "Where results go (default: sweepcheck-out/audit)", .text = &options.out,
     .letter = 'o'},
    {"only", "EXTENSION", "Report only on this extension, which must be used; repeatable",
     .parse = add_only},
    {"thorough", .help = "Also collect inside calls, which is slow", &is_thorough},
    {"known-failures", "FILE", "Findings that are listed here do not fail the audit",
     .text = &options.known_failures},
    {"verbose", .help = "Tell suspicions in full, and list the methods that were not called",
     &options.is_verbose, .letter = 'v'},
    {0},
};

static const struct usage usage = {
    .words = "-- COMMAND [ARGUMENT...]",
    .help = "Runs COMMAND, such as a test suite, and finds the write barriers, marks and pins that "
            "its C extensions leave out. The report goes to standard error.\vIt exits 0 with no "
            "finding, 1 with one, and 2 if COMMAND fails by itself or nothing was audited.",
    .own = own_options,
};

/* Returns the words after "--". */
static char **parse(int argc, char **argv)
{
    int count = 1;
    while (count < argc && strcmp(argv[count], "--") != 0)
        count++;
    char **command = argv + count + (count < argc);
    /* Without it, the command's own options would be refused as ours. */
    if (*command || (argc > 1 && *argv[1] == '-'))
        options_parse(&usage, count, argv);
    if (!*command || options.words.count)
        process_fail("give the command after '--', as in 'sweepcheck audit -- rake test'");
    return command;
}

static char *line_of(char *const *command)
{
    strings words = {0};
    for (; *command; command++)
        words_add(&words, "%s", *command);
    return words_command(&words);
}

/* ---- The verdict ---- */

static size_t count_new(const json_t *entry)
{
    size_t index, count = 0;
    const json_t *finding;
    json_array_foreach (json_object_get(entry, "findings"), index, finding)
        count += !flag_of(finding, "known");
    return count;
}

static bool check_end(struct guest_end end, struct sc_error *error)
{
    if (guest_was_interrupted(end))
        return sc_refuse(error, "interrupted");
    if (WIFSIGNALED(end.status))
        return sc_refuse(error, "the command died of signal %d (%s)", WTERMSIG(end.status),
                         strsignal(WTERMSIG(end.status)));
    return !WEXITSTATUS(end.status) ||
           sc_refuse(error, "the command failed with status %d", WEXITSTATUS(end.status));
}

static bool has_crashed(struct guest_end end)
{
    int number = WIFSIGNALED(end.status) && !guest_was_interrupted(end) ? WTERMSIG(end.status) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL;
}

/* Whether an extension that the pattern names, or any if it is NULL, was called. */
static bool check_used(const struct audit *audit, const json_t *entry, const char *pattern,
                       struct sc_error *error)
{
    const json_t *extension, *loaded = NULL;
    size_t index;
    json_array_foreach (json_object_get(entry, "extensions"), index, extension) {
        if (pattern ? !audit_names(pattern, text_of(extension, "name"))
                    : has(extension, "incidental"))
            continue;
        if (count_of(extension, "methods_called"))
            return true;
        loaded = extension;
    }
    if (!pattern)
        return sc_refuse(error, "nothing was audited: the command %s",
                         loaded ? "called no method of the C extensions that it loaded"
                                : "loaded no C extension of its own");
    if (loaded)
        return sc_refuse(error, "%s was not audited: none of its methods was called",
                         text_of(loaded, "name"));
    sc_refuse(error, "--only %s names no extension that the command loaded", pattern);
    const char *gap = "; it loaded ";
    for (void *each = json_object_iter(audit->others); each;
         each = json_object_iter_next(audit->others, each), gap = ", ")
        sc_add_text(error->text, "%s%s", gap, json_object_iter_key(each));
    return false;
}

static bool check_covered(const struct audit *audit, const json_t *entry, const char *runtimes,
                          struct sc_error *error)
{
    if (!json_object_size(audit->runtimes))
        return sc_refuse(error,
                         "nothing was audited: no process of the command was seen to run %s. "
                         "One that drops LD_PRELOAD from its environment, changes its user, "
                         "or is linked statically is not seen",
                         runtimes);
    SC_EACH (pattern, audit->only)
        if (!check_used(audit, entry, *pattern, error))
            return false;
    return audit->only->count || json_array_size(json_object_get(entry, "findings")) ||
           check_used(audit, entry, NULL, error);
}

static void print_problems(const char *label, const char *key, const char *advice)
{
    const json_t *problem;
    size_t index;
    json_array_foreach (json_object_get(results_document(), key), index, problem) {
        terminal_print(RED, "%s%s: ", index ? "" : "\n", label);
        printf("%s; %s\n", text_of(problem, "message"), advice);
    }
}

static void print_end(const json_t *entry, int status)
{
    print_problems("stale entry", "stale", "remove the entry");
    print_problems("also in this folder", "displaced",
                   "'report --check' fails until it has passed");
    size_t new = count_new(entry),
           known = json_array_size(json_object_get(entry, "findings")) - new;
    size_t suspicions = json_array_size(json_object_get(entry, "suspicions"));
    if (json_array_size(json_object_get(entry, "extensions"))) {
        terminal_print(status == STATUS_OK ? GREEN : RED, "\n%zu finding%s", new, sc_plural(new));
        printf(", %zu known, %zu suspected. Results are in %s/results.json\n", known, suspicions,
               options.out);
    }
    if (has(results_document(), "error"))
        printf("sweepcheck: %s\n", text_of(results_document(), "error"));
}

/* Closes the results, and returns the exit status. */
static int judge(const struct audit *audit, json_t *entry, const json_t *excuses,
                 struct guest_end end, const char *runtimes)
{
    json_t *document = results_document();
    struct sc_error error = audit->flaw;
    bool is_complete =
        !*error.text && check_end(end, &error) && check_covered(audit, entry, runtimes, &error);
    results_set(document, "audits", json_pack("[o]", entry));
    results_set(document, "stale", is_complete ? excuses_stale(excuses, audit) : json_array());
    results_set_text(document, "error", error.text);

    int status = STATUS_OK;
    if (count_new(entry) || json_array_size(json_object_get(document, "stale")))
        status = STATUS_UNEXPECTED;
    /* A crash beside a finding is not a failure of the command by itself. */
    if (!is_complete && !(status && has_crashed(end) && !*audit->flaw.text))
        status = STATUS_ERROR;
    files_make_folder(options.out); /* the command may have cleaned up */
    results_close(is_complete, status);
    return status;
}

int command_audit(int argc, char **argv)
{
    char **command = parse(argc, argv);
    json_t *excuses = excuses_read(options.known_failures);
    options.jobs = 1;
    static const collectors none;
    results_open(&none);

    struct preload preload = preload_open(is_thorough);
    struct guest_end end = guest_run(command, preload.environment.items);
    struct audit audit = {.only = &only, .is_thorough = is_thorough};
    audit_read(&audit, preload.folder);
    if (end.start_error)
        sc_refuse(&audit.flaw, "cannot run %s: %s", *command, strerror(end.start_error));
    char *line = line_of(command);
    json_t *entry = audit_entry(&audit, line);
    excuses_apply(excuses, &audit, entry);
    preload_remove_folder(&preload);
    int status = judge(&audit, entry, excuses, end, preload.runtimes);
    process_divert_signals(NULL);

    /* Standard output is the command's. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    audit_print(entry, options.is_verbose);
    print_end(entry, status);
    free(line);
    json_decref(excuses);
    audit_free(&audit);
    preload_free(&preload);
    if (guest_was_interrupted(end)) {
        fflush(stdout);
        process_die_of(WTERMSIG(end.status));
    }
    return status;
}
