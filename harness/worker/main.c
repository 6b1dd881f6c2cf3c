/* A worker's start and end. The adapter owns the frame in between. */
#include "base/asan.h"
#include "base/rss.h"
#include "sources/sources.h"
#include "worker/worker.h"
#include "workloads/benchmark.h"

#include <err.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((noreturn)) static void exit_worker(struct sc_engine *engine,
                                                  enum sc_worker_status status)
{
    engine->channel->progress.peak_rss_bytes = sc_peak_rss();
    if (status == SC_WORKER_DONE || status == SC_WORKER_RETIRED)
        sc_check_leaks(engine);
    engine->channel->progress.status = status;
    int code = engine->is_alone ? sc_report_alone(&engine->channel->progress) : 0;
    fflush(stdout);
    /* No exit handlers: a runtime's own would walk a heap that may be broken. */
    _exit(code);
}

static void attach_to_supervisor(struct sc_engine *engine)
{
    struct stat file;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (fstat(SC_CHANNEL_FD, &file) != 0)
        err(2, "%s is for the sweepcheck command", SC_CHANNEL_ARGUMENT);
    engine->channel =
        mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, SC_CHANNEL_FD, 0);
    if (engine->channel == MAP_FAILED)
        err(2, "cannot map the channel");
    close(SC_CHANNEL_FD);

    struct sc_handshake *handshake = &engine->channel->handshake;
    handshake->worker_version = SC_INTERFACE_VERSION;
    handshake->worker_layout = sizeof(struct sc_channel);
    if (handshake->supervisor_version != handshake->worker_version ||
        handshake->supervisor_layout != handshake->worker_layout)
        _exit(2);
    sc_offer_backtraces(&engine->channel->progress);
}

int main(int argc, char **argv)
{
    struct sc_engine *engine = sc_process_engine();
    engine->exit = exit_worker;
    if (argc == 2 && strcmp(argv[1], SC_CHANNEL_ARGUMENT) == 0)
        attach_to_supervisor(engine);
    else
        sc_parse_command_line(engine, argc, argv);
    if (engine->channel->job.kind == SC_JOB_DESCRIBE)
        engine->channel->description.options[0] = '\0';
    sc_read_benchmark_options();
    if (engine->channel->job.kind == SC_JOB_FOOTPRINT)
        sc_prepare_footprint();
    sc_count_leaks(false);
    sc_adapter_main();
    sc_fatal("sc_adapter_main returned without calling sc_serve");
}

static void run_job(struct sc_engine *engine)
{
    switch (engine->channel->job.kind) {
    case SC_JOB_DESCRIBE:
        engine->channel->description.offer = engine->offer;
        engine->channel->description.build = sc_hash_build();
        sc_describe_cases(&engine->channel->description);
        break;
    case SC_JOB_CASE:
        sc_run_case(engine, engine->channel->job.case_index);
        break;
    case SC_JOB_FUZZ:
        if (*engine->channel->job.input)
            sc_run_input_file(engine, engine->channel->job.input);
        else
            sc_run_fuzzer(engine);
        break;
    case SC_JOB_EXHAUST:
        sc_run_exhaustively(engine);
        break;
    case SC_JOB_REPLAY:
        engine->channel->tally.variants++;
        sc_run_programs(engine, (struct sc_source){0});
        break;
    default:
        sc_fatal("this worker does not know job %u", engine->channel->job.kind);
    }
}

void sc_serve_version(unsigned version, const struct sc_adapter *adapter, void *context)
{
    if (version == 0 || version > SC_INTERFACE_VERSION)
        sc_fatal("the adapter was compiled for interface %u and linked with %d; rebuild it",
                 version, SC_INTERFACE_VERSION);
    sc_reject_unknown_options();
    struct sc_engine *engine = sc_process_engine();
    memcpy(&engine->adapter, adapter,
           version == 1 ? offsetof(struct sc_adapter, location) : sizeof *adapter);
    engine->context = context;
    sc_read_declaration(&engine->offer, &engine->adapter);
    engine->offer.majors_to_settle += engine->channel->job.extra_majors;
    sc_adopt_first_thread(engine);
    if (engine->channel->job.kind == SC_JOB_FOOTPRINT) {
        engine->channel->progress.status = SC_WORKER_RUNNING;
        if (!sc_asan_is_on()) /* whose own memory would be most of each figure */
            sc_measure_footprint(engine);
        exit_worker(engine, SC_WORKER_DONE);
    }
    if (sc_is_benchmark())
        sc_run_benchmark(&engine->adapter, context, &engine->offer);
    if (!engine->is_alone)
        sc_trace_fatal_signals();
    engine->channel->progress.has_asan = sc_asan_is_on();
    sc_engine_start(engine);
    engine->channel->progress.peak_rss_bytes = sc_peak_rss();
    engine->channel->progress.status = SC_WORKER_RUNNING;
    sc_count_leaks(true);
    if (engine->is_alone)
        sc_run_alone(engine);
    run_job(engine);
    exit_worker(engine, SC_WORKER_DONE);
}
