#include "supervisor/system/proc.h"

#include "base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    PARENT = 4,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    THREADS = 20,
    VIRTUAL_BYTES = 23,
    RSS_PAGES = 24
};

/* Gives an empty text if the file cannot be read. */
static void read_head(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
}

static struct proc_task read_task(const char *folder, pid_t id)
{
    char path[64], text[1024];
    sc_set_text(path, "%s/%d/stat", folder, id);
    read_head(path, text, sizeof text);
    /* The name before the state may hold anything, a bracket included. */
    char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < strlen(") R "))
        return (struct proc_task){0};
    uint64_t fields[RSS_PAGES + 1];
    char *next = name_end + strlen(") R");
    for (int field = PARENT; field <= RSS_PAGES; field++)
        fields[field] = strtoull(next, &next, 10);
    struct proc_task task = {
        .id = id,
        .parent = (pid_t)fields[PARENT],
        .state = name_end[2],
        .threads = (unsigned)fields[THREADS],
        .cpu_s = (double)(fields[USER_TICKS] + fields[SYSTEM_TICKS]) / (double)sysconf(_SC_CLK_TCK),
        .virtual_bytes = fields[VIRTUAL_BYTES],
        .rss_bytes = fields[RSS_PAGES] * (uint64_t)getpagesize(),
    };
    *name_end = '\0';
    sc_set_text(task.name, "%.15s", text + strcspn(text, "(") + 1);
    return task;
}

static proc_tasks read_tasks(const char *folder)
{
    proc_tasks tasks = {0};
    DIR *entries = opendir(folder);
    if (!entries)
        return tasks;
    for (struct dirent *entry; (entry = readdir(entries));)
        if (isdigit((unsigned char)*entry->d_name))
            sc_push(&tasks, read_task(folder, (pid_t)strtol(entry->d_name, NULL, 10)));
    closedir(entries);
    return tasks;
}

bool proc_is_usable(void)
{
    char text[32];
    read_head("/proc/self/stat", text, sizeof text);
    return strtol(text, NULL, 10) == getpid();
}

struct proc_task proc_read(pid_t process)
{
    return read_task("/proc", process);
}

proc_tasks proc_threads(pid_t process)
{
    char folder[32];
    sc_set_text(folder, "/proc/%d/task", process);
    return read_tasks(folder);
}

/* Moves the parent's children to the end of the first `found` tasks, and counts them in. */
static size_t gather_children(proc_tasks *tasks, size_t found, pid_t parent)
{
    for (size_t i = found; i < tasks->count; i++) {
        struct proc_task task = tasks->items[i];
        if (task.parent != parent)
            continue;
        tasks->items[i] = tasks->items[found];
        tasks->items[found++] = task;
    }
    return found;
}

proc_tasks proc_descendants(pid_t process)
{
    proc_tasks tasks = read_tasks("/proc");
    size_t found = gather_children(&tasks, 0, process);
    for (size_t i = 0; i < found; i++)
        found = gather_children(&tasks, found, tasks.items[i].id);
    tasks.count = found;
    return tasks;
}

/* The lowest limit from the group up to the root, which is all of it that a container may see. */
static uint64_t cgroup_limit(const char *groups, const char *key, const char *mount,
                             const char *file)
{
    const char *line = strstr(groups, key), *group = line ? line + strlen(key) : "";
    uint64_t least = UINT64_MAX;
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        if (group[length] != '/' && group[length] != '\n' && group[length])
            continue;
        char path[PATH_MAX], text[32];
        sc_set_text(path, "%s%.*s/%s", mount, length, group, file);
        read_head(path, text, sizeof text);
        if (isdigit((unsigned char)*text))
            least = MIN(least, strtoull(text, NULL, 10));
    }
    return least;
}

uint64_t proc_memory_bytes(void)
{
    char groups[4096] = "\n";
    read_head("/proc/self/cgroup", groups + 1, sizeof groups - 1);
    uint64_t version_1 =
        cgroup_limit(groups, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    uint64_t version_2 = cgroup_limit(groups, "\n0::", "/sys/fs/cgroup", "memory.max");
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    struct rlimit resident = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_RSS, &resident);
    return MIN(MIN(version_1, version_2), MIN(physical, resident.rlim_cur));
}
