#include "supervisor/system/process.h"

#include "supervisor/system/children.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static bool is_bisecting;
static void (*save_results)(const char *error);
static sigset_t interrupts;
static void (*divert)(const siginfo_t *signal);
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* What process_start() changes, as it was. */
static const int changed_signals[] = {SIGCHLD, SIGPIPE, SIGXFSZ};
static struct {
    struct sigaction actions[SC_COUNT(changed_signals)];
    sigset_t blocked;
    struct rlimit core;
    bool was_closed[STDERR_FILENO + 1];
} inherited;

bool process_is_bisecting(void)
{
    return is_bisecting;
}

int process_usage_status(void)
{
    return is_bisecting ? STATUS_ABORT : STATUS_ERROR;
}

void process_lock(void)
{
    pthread_mutex_lock(&lock);
}

void process_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void process_keep_saving(void (*save)(const char *error))
{
    process_lock();
    save_results = save;
    process_unlock();
}

static bool has_room(FILE *file)
{
    return poll(&(struct pollfd){.fd = fileno(file), .events = POLLOUT}, 1, 1000) > 0;
}

/* Keeps the locks, which stops the other threads before they blame a collector for the kill. A
 * reader that has stopped reading must not keep it from its end. */
static void wind_up(const char *message)
{
    static bool has_begun;
    process_lock();
    bool is_first = !has_begun;
    has_begun = true;
    if (is_first)
        children_close();
    if (has_room(stdout) && ftrylockfile(stdout) == 0)
        fflush(stdout);
    if (has_room(stderr)) {
        terminal_erase_progress();
        fprintf(stderr, "sweepcheck: %s\n", message);
    }
    if (is_first && save_results)
        save_results(message);
}

static __attribute__((noreturn)) void leave(int status, const char *format, va_list arguments)
{
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    words_clean(message, sizeof message, "");
    wind_up(message);
    _exit(status);
}

void process_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave(process_usage_status(), format, arguments);
}

void process_cannot_test(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave(is_bisecting ? STATUS_CANNOT_TEST : STATUS_ERROR, format, arguments);
}

void process_unknown(const char *what, const struct sc_nearest *nearest)
{
    struct sc_error error;
    sc_refuse_unknown(&error, what, nearest);
    process_fail("%s", error.text);
}

int process_look_up_in(const void *items, size_t count, size_t item_bytes, const char *what,
                       const char *word)
{
    struct sc_error error;
    int index = sc_look_up_in(items, count, item_bytes, what, word, &error);
    if (index < 0)
        process_fail("%s", error.text);
    return index;
}

void process_give_way_to(int number)
{
    sigset_t only, before;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, &before);
    raise(number);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Dying of the signal tells a shell's loop to stop too. The first process of a container cannot. */
void process_die_of(int number)
{
    process_give_way_to(number);
    _exit(STATUS_ABORT + number);
}

/* The terminal does not reach the workers, which would run on with nothing to limit them. */
static void suspend(void)
{
    children_signal(SIGSTOP);
    process_give_way_to(SIGTSTP);
    children_signal(SIGCONT);
}

void process_divert_signals(void (*handler)(const siginfo_t *signal))
{
    process_lock();
    divert = handler;
    process_unlock();
}

/* The next interrupt that is not diverted; or -1, after a second. */
static int await_signal(void)
{
    for (;;) {
        siginfo_t signal;
        int number = sigtimedwait(&interrupts, &signal, &(struct timespec){.tv_sec = 1});
        process_lock();
        bool is_diverted = divert;
        if (is_diverted && number > 0)
            divert(&signal);
        process_unlock();
        if (!is_diverted)
            return number;
    }
}

static void *watch_signals(void *unused)
{
    (void)unused;
    int number;
    while ((number = await_signal()) < 0 || number == SIGTSTP) {
        if (number == SIGTSTP)
            suspend();
        children_tidy();
        process_lock();
        if (save_results)
            save_results(NULL);
        process_unlock();
    }
    wind_up("interrupted");
    process_die_of(number);
}

static void start_watching_signals(void)
{
    struct sigaction hangup;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGTSTP);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &inherited.blocked);
    pthread_t watcher;
    int error = pthread_create(&watcher, NULL, watch_signals, NULL);
    if (error)
        process_fail("cannot start a thread: %s", strerror(error));
    pthread_detach(watcher);
}

/* Or the next file to be opened would get the output. Writes fail as they would have. */
static void fill_closed_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        inherited.was_closed[descriptor] = fcntl(descriptor, F_GETFD) < 0;
        if (inherited.was_closed[descriptor] && open("/dev/null", O_RDONLY) < 0)
            process_fail("cannot open /dev/null: %s", strerror(errno));
    }
}

void process_start(int argc, char **argv)
{
    /* Known before the options are parsed, since it decides the status of a mistake in them. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        is_bisecting |= strlen(argv[i]) > 3 && !strncmp(argv[i], "--bisect", strlen(argv[i]));
    fill_closed_descriptors();
    for (size_t i = 0; i < SC_COUNT(changed_signals); i++)
        sigaction(changed_signals[i], NULL, &inherited.actions[i]);
    children_open(argv);
    /* A write that fails must not take the results with it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Workers crash by the hundred; their traces serve better than their cores. */
    if (getrlimit(RLIMIT_CORE, &inherited.core) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, inherited.core.rlim_max});
    start_watching_signals();
}

void process_restore_inherited(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (inherited.was_closed[descriptor])
            close(descriptor);
    for (size_t i = 0; i < SC_COUNT(changed_signals); i++)
        sigaction(changed_signals[i], &inherited.actions[i], NULL);
    setrlimit(RLIMIT_CORE, &inherited.core);
    pthread_sigmask(SIG_SETMASK, &inherited.blocked, NULL);
}

int process_finish(int status)
{
    /* An earlier failure has lost its errno. If its cause lasts, one more write brings it back. */
    if (ferror(stdout))
        putchar('\n');
    errno = EIO;
    bool has_failed = fflush(stdout) != 0 || ferror(stdout);
    if (has_failed && errno != EPIPE)
        process_fail("cannot write the output: %s", strerror(errno));
    process_lock();
    children_close();
    if (has_failed)
        process_die_of(SIGPIPE);
    return status;
}
