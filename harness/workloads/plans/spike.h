/* The rows that spike builds, and how it idles. */
#pragma once

#include "base/rss.h"
#include "workloads/workload.h"

#include <time.h>

enum { OBJECT_BYTES = 256, PER_ROW = 256, IDLE_TICKS = 64, IDLE_TURNOVERS = 4 };

static const struct sc_form row_form = {.slots = PER_ROW};

enum { ROW_BYTES = PER_ROW * (sizeof(void *) + OBJECT_BYTES) };

static inline uint32_t spike_rows(uint32_t size)
{
    return (uint32_t)(((uint64_t)size << 20) / ROW_BYTES);
}

static inline void end_idle_tick(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    sc_checkpoint(ROW_BYTES);
}

static inline void measure_memory_returned(void)
{
    sc_measure("idle_rss_bytes", (double)sc_present_rss());
    sc_collect_everything();
    sc_collect_everything();
    sc_checkpoint(ROW_BYTES);
    sc_measure("collected_rss_bytes", (double)sc_present_rss());
}
