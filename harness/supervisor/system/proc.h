/* What /proc tells of processes, and of the memory that they may have. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A process or a thread. All zero if it is gone. */
struct proc_task {
    pid_t id, parent;
    char state; /* as in proc(5): R, S, D, T, Z, ... */
    char name[16];
    unsigned threads;
    double cpu_s;
    uint64_t rss_bytes, virtual_bytes;
};
typedef SC_ARRAY(struct proc_task) proc_tasks;

/* False if /proc is missing, or numbers the processes of another namespace. */
bool proc_is_usable(void);
struct proc_task proc_read(pid_t process);
/* The caller frees the items of these two. */
proc_tasks proc_threads(pid_t process);
/* Parents come before their children. This reads every process of the machine. */
proc_tasks proc_descendants(pid_t process);

/* The least of the machine's memory, the limits of this process's cgroups, and `ulimit -m`. */
uint64_t proc_memory_bytes(void);
