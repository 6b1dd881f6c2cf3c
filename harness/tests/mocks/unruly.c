/* The toy collector, misbehaving in the way that the option `does` names, with cases of its own. */
#include "sweepcheck/case.h"

#include "starter/toy_gc.h"
#include "trace/channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct toy_object *registers[SC_REGISTERS];
static const char *deed;
static bool has_stored_raw;

static const char *const deeds[] = {"nothing",
                                    "drop-barrier",
                                    "drop-both-barriers",
                                    "leak",
                                    "only-majors",
                                    "never-lose",
                                    "crash",
                                    "crash-in-store",
                                    "crash-late",
                                    "crash-once",
                                    "crash-at-start",
                                    "crash-if-raw",
                                    "crash-in-raw-store",
                                    "crash-after-raw",
                                    "abort-in-verify",
                                    "spin",
                                    "block",
                                    "stop",
                                    "dawdle",
                                    "exit-0",
                                    "close-output",
                                    "flood",
                                    "babble",
                                    "leave-child",
                                    "leave-daemons",
                                    "block-with-daemons",
                                    "exit-with-daemons",
                                    "eat-in-child",
                                    "snack",
                                    "toil",
                                    "spin-in-thread",
                                    "kill-group",
                                    "scribble-globals",
                                    "wipe-globals",
                                    "scribble-heap",
                                    "scribble-stack",
                                    "eat-memory",
                                    "scribble-ones",
                                    "scribble-zeros",
                                    "scribble-journal",
                                    "give-up",
                                    NULL};

static bool does(const char *name)
{
    return strcmp(deed, name) == 0;
}

static void crash_if(bool condition)
{
    if (!condition)
        return;
    signal(SIGSEGV, SIG_DFL); /* a sanitizer would turn it into an exit */
    raise(SIGSEGV);
}

static void *find_mapping(const char *name)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        if (strstr(line, name))
            return (void *)strtoull(line, NULL, 16);
    abort();
}

static void note_pid(pid_t pid)
{
    FILE *file = fopen("pids", "a");
    fprintf(file, "%d\n", pid);
    fclose(file);
}

static void linger(void)
{
    sleep(60);
    _exit(0);
}

/* It leaves the worker's session and loses its parent. */
static void start_daemon(bool keeps_output)
{
    pid_t child = fork();
    if (child > 0) {
        waitpid(child, NULL, 0);
        return;
    }
    setsid();
    if (!keeps_output)
        closefrom(STDIN_FILENO);
    if ((child = fork()) == 0)
        linger();
    note_pid(child);
    _exit(0);
}

static void leave_children(void)
{
    if (does("leave-child")) {
        pid_t child = fork();
        if (child == 0)
            linger();
        note_pid(child);
    }
    if (strstr(deed, "daemons")) {
        start_daemon(false);
        start_daemon(!does("leave-daemons"));
    }
}

static void eat_memory(void)
{
    if (!does("eat-memory") && !does("snack") && !does("eat-in-child"))
        return;
    if (does("eat-in-child") && fork() != 0)
        linger();
    for (int megabytes = 0; megabytes < (does("snack") ? 64 : 256); megabytes++)
        sc_buffer_new(1 << 20);
    if (!does("snack"))
        linger();
    /* Long enough to be seen, and alone only if the others are stopped. */
    for (int naps = 0; naps < 30; naps++) {
        usleep(10 * 1000);
        note_pid(getpid());
    }
    _exit(0);
}

static void abuse_output(void)
{
    static char noise[1 << 16];
    if (does("close-output")) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
    }
    if (does("babble"))
        fwrite("bad \xff\xc0\x80 \033[31m\0 caf\xc3\xa9\n", 1, 21, stderr);
    while (does("flood"))
        fwrite(memset(noise, 'x', sizeof noise), 1, sizeof noise, stdout);
    crash_if(does("close-output") || does("babble"));
}

static void *spin(void *unused)
{
    while (!unused)
        sched_yield();
    return NULL;
}

static void stall(void)
{
    bool blocks = does("block") || does("block-with-daemons");
    if (blocks || does("dawdle"))
        note_pid(getpid());
    if (blocks)
        pause();
    while (does("spin"))
        continue;
    pthread_t thread;
    if (does("spin-in-thread") && pthread_create(&thread, NULL, spin, NULL) == 0)
        pthread_join(thread, NULL);
    if (does("stop"))
        raise(SIGSTOP);
    if (does("dawdle"))
        usleep(20 * 1000);
    for (clock_t began = clock(); does("toil") && clock() - began < CLOCKS_PER_SEC / 20;)
        continue;
}

static __attribute__((no_sanitize("address", "undefined"))) void smear(volatile char *from,
                                                                       const char *to, char byte)
{
    while (from < to)
        *from++ = byte;
}

/* These go on, so that it is for the harness to notice. */
static void scribble_on_worker(void)
{
    extern char __data_start[], _end[]; /* NOLINT(*reserved-identifier,cert-dcl*) */
    char *frame = __builtin_frame_address(0);
    if (does("scribble-globals") || does("wipe-globals"))
        smear(__data_start, _end, does("wipe-globals") ? 0 : 'x');
    if (does("scribble-heap"))
        smear(find_mapping("[heap]"), sbrk(0), 'x');
    if (does("scribble-stack"))
        smear(frame, frame + 1024, 'x');
}

static void scribble_on_channel(void)
{
    if (!does("scribble-ones") && !does("scribble-zeros") && !does("scribble-journal"))
        return;
    struct sc_channel *channel = find_mapping("sweepcheck-channel");
    if (does("scribble-journal"))
        memset(channel->journal, 0xFF, sizeof(struct sc_op));
    else
        memset(channel, does("scribble-ones") ? 0xFF : 0, offsetof(struct sc_channel, journal));
    _exit(0);
}

static void misbehave_in_minor(void)
{
    static unsigned minors;
    crash_if(does("crash") || (does("crash-late") && ++minors == 7) ||
             (does("crash-if-raw") && has_stored_raw) ||
             (does("crash-once") && open("crashed", O_CREAT | O_EXCL, 0600) >= 0));
    abuse_output();
    leave_children();
    stall();
    scribble_on_channel();
    scribble_on_worker();
    eat_memory();
    if (does("exit-0") || does("exit-with-daemons"))
        exit(0);
    if (does("kill-group"))
        kill(0, SIGKILL);
    if (does("give-up"))
        sc_fatal("the adapter gives up");
}

static bool allocate(void *heap, const struct sc_allocation *allocation)
{
    registers[allocation->to] = toy_allocate(heap);
    registers[allocation->to]->tag = allocation->id;
    return true;
}

enum { BY_SET, BY_PUT, BY_RAW };

static bool store(void *heap, const struct sc_store *store)
{
    crash_if(does("crash-in-store") && store->path == BY_PUT);
    crash_if(does("crash-after-raw") && has_stored_raw && store->path == BY_PUT);
    crash_if(does("crash-in-raw-store") && store->path == BY_RAW);
    has_stored_raw |= store->path == BY_RAW;
    struct toy_object *holder = registers[store->holder];
    holder->slots[store->slot] = registers[store->value];
    if (does("drop-both-barriers"))
        return true;
    if (does("never-lose") || store->path == BY_SET ||
        (store->path == BY_PUT && !does("drop-barrier")))
        toy_write_barrier(heap, holder);
    return true;
}

static sc_id load(void *heap, const struct sc_load *load)
{
    (void)heap;
    struct toy_object *object = registers[load->holder];
    registers[load->to] = load->slot == SC_SELF ? object : object->slots[load->slot];
    return registers[load->to] ? registers[load->to]->tag : 0;
}

static void drop(void *heap, unsigned reg)
{
    (void)heap;
    registers[reg] = NULL;
}

static enum sc_collection collect(void *heap, enum sc_request request)
{
    bool is_minor = request == SC_COLLECT_MINOR && !does("only-majors");
    if (is_minor)
        misbehave_in_minor();
    toy_collect(heap, !is_minor);
    return is_minor ? SC_RAN_MINOR : SC_RAN_MAJOR;
}

static enum sc_verdict verify(void *heap)
{
    (void)heap;
    abort();
}

static void on_free(struct toy_object *object)
{
    if (!does("leak"))
        sc_reclaimed(object->tag);
}

void sc_adapter_main(void)
{
    static const char *const modes[] = {"first", "second", NULL};
    static const struct sc_shape shapes[] = {{.name = "box", .max_elements = TOY_SLOTS}, {0}};
    static const struct sc_path paths[] = {
        {.name = "set"}, {.name = "put"}, {.name = "raw", .flags = SC_NO_BARRIER}, {0}};
    deed = deeds[sc_option("does", deeds)];
    sc_option("mode", modes);
    sc_reads_environment("UNRULY_*");
    crash_if(does("crash-at-start"));
    struct toy_heap heap = {.roots = registers, .root_count = SC_REGISTERS, .on_free = on_free};
    const struct sc_adapter adapter = {
        .name = "unruly",
        .version = "1.2.3",
        .declares = SC_GENERATIONS | SC_NEEDS_BARRIER | SC_RECLAMATION,
        .shapes = shapes,
        .paths = paths,
        .allocate = allocate,
        .store = store,
        .load = load,
        .drop = drop,
        .collect = collect,
        .verify = does("abort-in-verify") ? verify : NULL,
    };
    sc_serve(&adapter, &heap);
}

static void store_young_child(struct sc_mutator *m, bool is_raw)
{
    struct sc_root holder = sc_new_node(m);
    sc_make_garbage(m, 5, 0, 2, 0);
    sc_collect_major(m, 1);
    struct sc_root child = sc_new_leaf(m);
    if (is_raw)
        sc_store_raw(m, holder, 1, child);
    else
        sc_store_each_way(m, holder, 1, child);
    sc_drop(m, child);
    sc_collect_minor(m, sc_each_between(m, 1, 2));
}

SC_CASE(keeps_child, .summary = "Two paths and two numbers of minors", .rule = "mock.keep")
{
    store_young_child(m, false);
}

SC_CASE(keeps_child_again, .summary = "The same hazard in another case", .rule = "mock.keep")
{
    store_young_child(m, false);
}

SC_CASE(raw_store, .summary = "The program's own mistake", .rule = "mock.raw")
{
    store_young_child(m, true);
}

SC_CASE(raw_then_right, .summary = "Right variants after wrong ones", .rule = "mock.raw")
{
    store_young_child(m, !sc_each_flag(m));
}

SC_CASE(many_variants, .summary = "More than its budget", .rule = "mock.many", .budget = 10)
{
    sc_make_garbage(m, sc_each_between(m, 1, 40), 0, 2, 0);
    sc_collect_minor(m, 1);
}

SC_CASE(only_major, .summary = "No minor, so no misdeed", .rule = "mock.major")
{
    sc_drop(m, sc_new_leaf(m));
    sc_collect_major(m, 1);
}

SC_CASE(needs_steps, .summary = "Never on offer", .rule = "mock.steps", .needs = SC_STEPS)
{
    sc_step(m, 1);
}
