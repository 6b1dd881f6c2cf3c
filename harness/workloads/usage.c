#include "workloads/usage.h"

#include "base/array.h"
#include "base/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum { PARENT = 4, USER_TICKS = 14, SYSTEM_TICKS, ENDED_USER_TICKS, ENDED_SYSTEM_TICKS, FIELDS };

struct process {
    uint64_t id, fields[FIELDS];
};
typedef SC_ARRAY(struct process) processes;

void sc_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1UL, 0UL, 0UL, 0UL);
}

static struct sc_times times_in(const struct rusage *usage)
{
    return (struct sc_times){
        (double)usage->ru_utime.tv_sec + 1e-6 * (double)usage->ru_utime.tv_usec,
        (double)usage->ru_stime.tv_sec + 1e-6 * (double)usage->ru_stime.tv_usec};
}

struct sc_times sc_own_times(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return times_in(&usage);
}

/* NULL if the process has gone. */
static FILE *open_file_of(const struct process *process, const char *name)
{
    char path[64];
    sc_set_text(path, "/proc/%lu/%s", process->id, name);
    return fopen(path, "re");
}

static bool read_fields(struct process *process)
{
    char text[1024] = "";
    FILE *file = open_file_of(process, "stat");
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    char *next = strrchr(text, ')'); /* the name before it may hold anything */
    if (!next || strlen(next) < strlen(") R "))
        return false;
    next += strlen(") R");
    for (int field = PARENT; field < FIELDS; field++)
        process->fields[field] = strtoull(next, &next, 10);
    return true;
}

static processes read_processes(void)
{
    processes all = {0};
    DIR *folder = opendir("/proc");
    if (!folder)
        return all;
    for (struct dirent *entry; (entry = readdir(folder));) {
        struct process process = {.id = strtoull(entry->d_name, NULL, 10)};
        if (process.id && read_fields(&process))
            sc_push(&all, process);
    }
    closedir(folder);
    return all;
}

static uint64_t bytes_in(const char *line, const char *label)
{
    return strncmp(line, label, strlen(label)) ? 0 : strtoull(line + strlen(label), NULL, 10) << 10;
}

static void add_process(struct sc_children *sum, const struct process *process)
{
    const uint64_t *fields = process->fields;
    double tick_s = 1 / (double)sysconf(_SC_CLK_TCK);
    sum->times.user_s += tick_s * (double)(fields[USER_TICKS] + fields[ENDED_USER_TICKS]);
    sum->times.system_s += tick_s * (double)(fields[SYSTEM_TICKS] + fields[ENDED_SYSTEM_TICKS]);
    FILE *status = open_file_of(process, "status");
    if (!status)
        return;
    for (char line[256]; fgets(line, sizeof line, status);) {
        sum->peak_rss_bytes += bytes_in(line, "VmHWM:");
        sum->rss_bytes += bytes_in(line, "VmRSS:");
    }
    fclose(status);
}

static void add_descendants(struct sc_children *sum, const processes *all, uint64_t parent)
{
    SC_EACH (process, all) {
        if (process->fields[PARENT] != parent)
            continue;
        add_process(sum, process);
        add_descendants(sum, all, process->id);
    }
}

struct sc_children sc_read_children(void)
{
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    struct sc_children sum = {.times = times_in(&ended),
                              .ended_peak_rss_bytes = (uint64_t)ended.ru_maxrss << 10,
                              .ended_faults = (uint64_t)ended.ru_minflt};
    /* Most workers have no child, and need not read every process of the machine. */
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0) {
        processes all = read_processes();
        add_descendants(&sum, &all, (uint64_t)getpid());
        free(all.items);
    }
    return sum;
}
