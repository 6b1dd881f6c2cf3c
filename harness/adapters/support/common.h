/* Small things that the adapters of runtimes have in common. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "sweepcheck/adapter.h"

#include <stdarg.h>
#include <stdlib.h>

/* The list for sc_adapter's `paths`, from an array whose entries each have a `path`. */
#define SC_PATHS_OF(ways)                                                                          \
    ({                                                                                             \
        static struct sc_path paths_[SC_COUNT(ways) + 1];                                          \
        for (size_t way_ = 0; way_ < SC_COUNT(ways); way_++)                                       \
            paths_[way_] = (ways)[way_].path;                                                      \
        paths_;                                                                                    \
    })

/* For what cannot happen on a sound heap. Unlike sc_fatal(), it counts against the collector. */
__attribute__((noreturn)) SC_PRINTF(1) static inline void sc_crash(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

/* Fills in a generational mode and an incremental one. The option `mode` says which is first. */
static inline void sc_choose_mode(struct sc_mode modes[2], unsigned generational_declares)
{
    static const char *const names[] = {"generational", "incremental", NULL};
    bool is_generational = sc_option("mode", names) == 0;
    modes[!is_generational] = (struct sc_mode){names[0], generational_declares};
    modes[is_generational] = (struct sc_mode){names[1], SC_STEPS};
}
