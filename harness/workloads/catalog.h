/* The workloads' names and sizes, for the worker and the command alike. */
#pragma once

#include "base/text.h"

enum sc_workload_index {
#define WORKLOAD(identifier, ...) SC_WORKLOAD_##identifier,
#include "workloads/list.h"
#undef WORKLOAD
    SC_WORKLOAD_COUNT
};

enum { SC_MAX_WORKLOAD_THREADS = 256 };

struct sc_workload {
    const char *name;
    uint32_t least_size, quick_size, usual_size, greatest_size;
    const char *summary;
    bool is_threaded;
    bool is_probe; /* it measures one mechanism, so its time and memory are not a program's */
};

extern const struct sc_workload sc_workloads[SC_WORKLOAD_COUNT];

struct sc_sized_workload {
    const struct sc_workload *workload;
    uint32_t size;
    uint32_t threads; /* 0 unless given */
};

/* Reads NAME, or NAME: and then size=N, threads=N or both, with a comma between. */
bool sc_parse_workload(const char *text, bool is_quick, struct sc_sized_workload *chosen,
                       struct sc_error *error);

/* The reverse. */
typedef char sc_workload_text[96];
void sc_spell_workload(const struct sc_sized_workload *chosen, sc_workload_text text);
