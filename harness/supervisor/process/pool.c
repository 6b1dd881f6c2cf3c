#include "supervisor/process/pool.h"

#include "supervisor/system/limits.h"
#include "supervisor/system/options.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum { PROGRESS_PERIOD_NS = 100 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

struct shared {
    const struct pool *pool;
    atomic_size_t next, finished;
};

static atomic_bool is_stopping;

void pool_stop(void)
{
    is_stopping = true;
}

bool pool_is_stopping(void)
{
    return is_stopping;
}

static void *take_tasks(void *argument)
{
    struct shared *shared = argument;
    struct runner *runner = runner_new();
    for (size_t task; !is_stopping && (task = shared->next++) < shared->pool->count;) {
        shared->pool->work(runner, task, shared->pool->context);
        shared->finished++;
    }
    runner_free(runner);
    return NULL;
}

static bool join_soon(pthread_t thread)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += PROGRESS_PERIOD_NS;
    deadline.tv_sec += deadline.tv_nsec / SECOND_NS;
    deadline.tv_nsec %= SECOND_NS;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

static void show_progress(struct shared *shared)
{
    char line[256] = "";
    if (!shared->pool->tell_progress)
        return;
    process_lock();
    shared->pool->tell_progress(line, sizeof line, shared->finished, shared->pool->context);
    terminal_show_progress(line);
    process_unlock();
}

bool pool_run(const struct pool *pool)
{
    struct shared shared = {.pool = pool};
    size_t count = MIN(options.jobs, pool->count);
    pthread_t *threads = words_allocate(count, sizeof *threads);
    is_stopping = false;
    for (size_t i = 0; i < count; i++) {
        int error = pthread_create(&threads[i], NULL, take_tasks, &shared);
        if (error)
            process_fail("cannot start thread %zu of %zu: %s%s", i + 1, count, strerror(error),
                         limits_tell().text);
    }
    for (size_t i = 0; i < count; i++)
        while (!join_soon(threads[i]))
            show_progress(&shared);
    free(threads);
    process_lock();
    terminal_erase_progress();
    process_unlock();
    return shared.finished == pool->count;
}
