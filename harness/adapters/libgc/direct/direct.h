/* Benchmarks written straight against libgc, with nothing of the harness, to show what it costs.
 * Each prints its CPU seconds and its peak RSS in bytes. */
#pragma once

#include <gc/gc.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline void *checked(void *object)
{
    if (!object)
        errx(1, "out of memory");
    return object;
}

static inline void report(clock_t start)
{
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            printf("%f %ld\n", seconds, 1024 * strtol(line + strlen("VmHWM:"), NULL, 10));
    if (!status || fclose(status) != 0)
        err(1, "/proc/self/status");
}
