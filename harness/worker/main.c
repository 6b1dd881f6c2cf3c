/* A worker's start and end. The adapter owns the frame in between. */
#include "explore/explore.h"
#include "worker/worker.h"
#include "workloads/benchmark.h"

#include <err.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct sc_worker sc_worker;

static void attach_to_supervisor(void)
{
    struct stat file;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (fstat(SC_CHANNEL_FD, &file) != 0)
        err(2, "%s is for the sweepcheck command", SC_CHANNEL_ARGUMENT);
    sc_worker.channel =
        mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, SC_CHANNEL_FD, 0);
    if (sc_worker.channel == MAP_FAILED)
        err(2, "cannot map the channel");
    close(SC_CHANNEL_FD);

    struct sc_handshake *handshake = &sc_worker.channel->handshake;
    handshake->worker_version = SC_INTERFACE_VERSION;
    handshake->worker_layout = sizeof(struct sc_channel);
    if (handshake->supervisor_version != handshake->worker_version ||
        handshake->supervisor_layout != handshake->worker_layout)
        _exit(2);
    sc_offer_backtraces();
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], SC_CHANNEL_ARGUMENT) == 0)
        attach_to_supervisor();
    else
        sc_parse_command_line(argc, argv);
    if (sc_worker.channel->job.kind == SC_JOB_DESCRIBE)
        sc_worker.channel->description.options[0] = '\0';
    sc_read_benchmark_options();
    sc_count_leaks(false);
    sc_adapter_main();
    sc_fatal("sc_adapter_main returned without calling sc_serve");
}

void sc_exit_worker(enum sc_worker_status status)
{
    sc_worker.channel->progress.peak_rss_bytes = sc_peak_rss();
    if (status == SC_WORKER_DONE || status == SC_WORKER_RETIRED)
        sc_check_leaks();
    sc_worker.channel->progress.status = status;
    int code = sc_worker.is_alone ? sc_report_alone() : 0;
    fflush(stdout);
    /* No exit handlers: a runtime's own would walk a heap that may be broken. */
    _exit(code);
}

void sc_fatal(const char *format, ...)
{
    struct sc_error *error = &sc_worker.channel->progress.error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    sc_exit_worker(SC_WORKER_ERROR);
}

static bool nothing_more(void)
{
    return false;
}

static void run_job(void)
{
    switch (sc_worker.channel->job.kind) {
    case SC_JOB_DESCRIBE:
        sc_worker.channel->description.offer = sc_worker.offer;
        sc_describe_cases(&sc_worker.channel->description);
        break;
    case SC_JOB_CASE:
        sc_run_case(sc_worker.channel->job.case_index);
        break;
    case SC_JOB_FUZZ:
        sc_run_fuzzer();
        break;
    case SC_JOB_EXHAUST:
        sc_run_exhaustively();
        break;
    case SC_JOB_REPLAY:
        sc_worker.channel->tally.variants++;
        sc_run_programs(nothing_more);
        break;
    default:
        sc_fatal("this worker does not know job %u", sc_worker.channel->job.kind);
    }
}

void sc_serve_version(unsigned version, const struct sc_adapter *adapter, void *context)
{
    if (version == 0 || version > SC_INTERFACE_VERSION)
        sc_fatal("the adapter was compiled for interface %u and linked with %d; rebuild it",
                 version, SC_INTERFACE_VERSION);
    sc_reject_unknown_options();
    struct sc_adapter whole = {0};
    memcpy(&whole, adapter, version == 1 ? offsetof(struct sc_adapter, location) : sizeof whole);
    sc_read_declaration(&whole);
    sc_worker.offer.majors_to_settle += sc_worker.channel->job.extra_majors;
    sc_worker.context = context;
    sc_worker.program.declares = sc_worker.offer.abilities;
    if (sc_is_benchmark())
        sc_run_benchmark();
    sc_model_reset(&sc_worker.model, &sc_worker.offer);
    if (adapter->external_bytes)
        sc_worker.external_base = adapter->external_bytes(context);
    sc_worker.channel->progress.peak_rss_bytes = sc_peak_rss();
    sc_worker.channel->progress.status = SC_WORKER_RUNNING;
    sc_count_leaks(true);
    if (sc_worker.is_alone)
        sc_run_alone();
    run_job();
    sc_exit_worker(SC_WORKER_DONE);
}
