/* Watches a running worker and its descendants: their memory, and whether they get anywhere. */
#pragma once

#include "supervisor/system/proc.h"

enum { WATCHDOG_PERIOD_MS = 20 };

struct watchdog {
    /* Since the position last changed: time on a core or asleep, but not waiting for a core, so
     * that a busy machine makes no hang. */
    double stalled_s;
    uint64_t peak_rss_bytes, peak_virtual_bytes; /* of any one process */
    bool exhausts_machine;

    pid_t worker;
    proc_tasks descendants;
    double looked_at, next_search_at, cpu_s;
    uint64_t position;
    bool waits_for_turn, has_turn;
};

struct watchdog watchdog_begin(pid_t worker);
/* Call it often, with any number that changes when the worker gets on. */
void watchdog_look(struct watchdog *watchdog, uint64_t position);
/* Once the worker is dead. */
void watchdog_end(struct watchdog *watchdog);
