/* A worker started by hand, as under a debugger. It stops at the first violation. */
#include "sources/sources.h"
#include "trace/trace.h"
#include "worker/worker.h"
#include "workloads/benchmark.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static const char *subject;
static char **fuzzer_arguments;
static struct sc_trace *trace;

/* The adapter asks for its setting before there are names to read the whole trace with. */
static void open_trace(struct sc_job *job)
{
    struct sc_error error;
    sc_name setting;
    trace = calloc(1, sizeof *trace);
    if (!sc_trace_open(trace, subject, &error))
        sc_fatal("%s", error.text);
    if (trace->first_operation && sscanf(trace->first_operation, "setting %39s", setting) == 1 &&
        !strstr(job->options, "setting="))
        sc_add_text(job->options, ",setting=%s", setting);
}

void sc_parse_command_line(struct sc_engine *engine, int argc, char **argv)
{
    engine->is_alone = true;
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    uint32_t capacity = sc_channel_capacity(space.rlim_cur / 4);
    engine->channel = mmap(NULL, sc_channel_bytes(capacity), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (engine->channel == MAP_FAILED)
        err(2, "cannot map the journal");
    engine->channel->job.capacity = capacity;
    sc_channel_choices(engine->channel, engine->channel->job.capacity)->capacity = capacity;
    int next = 1;
    if (next < argc && argv[next][0] != '-')
        sc_set_text(engine->channel->job.options, "%s", argv[next++]);
    const char *action = next < argc ? argv[next++] : "";
    struct sc_job *job = &engine->channel->job;
    bool has_subject = next + 1 == argc;
    subject = argv[next];
    if (strcmp(action, "--replay") == 0 && has_subject) {
        job->kind = SC_JOB_REPLAY;
        open_trace(job);
    } else if (strcmp(action, has_subject ? "--case" : "--all-cases") == 0 && next + 1 >= argc) {
        job->kind = SC_JOB_CASE;
    } else if (strcmp(action, "--bench") == 0) {
        job->kind = SC_JOB_BENCHMARK;
        sc_parse_benchmark(argc - next, argv + next);
    } else if (strcmp(action, "--libfuzzer") == 0) {
        job->kind = SC_JOB_FUZZ;
        fuzzer_arguments = argv + next - 1;
        fuzzer_arguments[0] = argv[0];
    } else {
        errx(2,
             SC_WORKER_MARK
             ": give it to `sweepcheck run -c %s`, or run it alone:\n"
             "  %s [KEY=VALUE,...] --replay TRACE | --case FAMILY/NAME | --all-cases | "
             "--libfuzzer [FLAG...] | --bench WORKLOAD",
             argv[0], argv[0]);
    }
}

static void load_trace(struct sc_engine *engine)
{
    struct sc_error error;
    sc_ops ops = {0};
    if (!sc_trace_read(trace, &engine->offer, &ops, &error))
        sc_fatal("%s", error.text);
    SC_EACH (op, &ops)
        sc_emit(engine, *op);
    sc_trace_close(trace);
    free(trace);
    free(ops.items);
    sc_set_text(engine->channel->job.source, "%s", subject);
    engine->channel->job.narrates = true;
}

static void run_case(struct sc_engine *engine, uint32_t index)
{
    struct sc_channel *channel = engine->channel;
    const struct sc_case_entry *entry = &channel->description.cases[index];
    const struct sc_tally *tally = &channel->tally;
    printf("%s: ", entry->name);
    fflush(stdout);
    if (!sc_declared(engine, entry->needs)) {
        printf("needs %s\n",
               sc_ability_name(sc_lowest_bit(entry->needs & ~engine->offer.abilities)));
        return;
    }
    channel->tally = (struct sc_tally){0};
    sc_channel_choices(engine->channel, engine->channel->job.capacity)->node_count = 0;
    channel->progress.written = channel->progress.started = 0;
    channel->job.budget = entry->budget ? entry->budget : SC_DEFAULT_BUDGET;
    sc_set_text(channel->job.source, "%s", entry->file);
    sc_run_case(engine, index);
    printf("%u variants, %u conclusive, %u expected losses%s %s\n", tally->variants,
           tally->conclusive, tally->expected_losses,
           tally->controls_run & ~tally->controls_seen ? ", a control unseen" : "",
           tally->variants ? tally->inconclusive_because : tally->skipped_because);
}

/* For a replay it only fills the journal. */
void sc_run_alone(struct sc_engine *engine)
{
    struct sc_description *description = &engine->channel->description;
    if (engine->channel->job.kind == SC_JOB_REPLAY) {
        load_trace(engine);
        return;
    }
    if (fuzzer_arguments)
        sc_run_libfuzzer(engine, fuzzer_arguments);
    sc_describe_cases(description);
    struct sc_nearest nearest = {.word = subject};
    bool is_found = !subject;
    for (uint32_t index = 0; index < description->case_count; index++) {
        const struct sc_case_entry *entry = &description->cases[index];
        if (subject ? sc_consider(&nearest, entry->name) : !entry->is_control) {
            run_case(engine, index);
            is_found = true;
        }
    }
    struct sc_error error;
    if (!is_found && !sc_refuse_unknown(&error, "case", &nearest))
        sc_fatal("%s", error.text);
    engine->exit(engine, SC_WORKER_DONE);
}

int sc_report_alone(const struct sc_progress *progress)
{
    const struct sc_finding *finding = &progress->finding;
    switch (progress->status) {
    case SC_WORKER_ERROR:
        warnx("%s", progress->error.text);
        return 2;
    case SC_WORKER_VIOLATION:
        printf("%s: %s\n%srule\t%s\n", sc_violation_name(finding->signature.kind), finding->message,
               finding->story, finding->rule);
        if (fuzzer_arguments && fflush(stdout) == 0)
            abort(); /* which has libFuzzer save the input */
        return 1;
    case SC_WORKER_RETIRED:
        puts("stopped after an expected loss; only the sweepcheck command can go on from there");
        return 0;
    default:
        return 0;
    }
}
