/* Runs numbered tasks on -j threads, under a progress line. */
#pragma once

#include "supervisor/process/runner.h"

struct pool {
    size_t count; /* SIZE_MAX to go on until pool_stop() */
    /* Tasks start in order. Each thread has a runner of its own. */
    void (*work)(struct runner *runner, size_t task, void *context);
    /* Writes the progress line, with the process lock held. NULL for none. */
    void (*tell_progress)(char *line, size_t size, size_t finished, void *context);
    void *context;
};

/* Returns whether every task ran. */
bool pool_run(const struct pool *pool);
/* No more tasks start. Those under way may ask, and end early. */
void pool_stop(void);
bool pool_is_stopping(void);
