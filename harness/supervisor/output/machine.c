#include "supervisor/output/machine.h"

#include "supervisor/output/results.h"
#include "supervisor/system/words.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* From the first line of the form `label: value` or `label="value"`. */
static void set_from_file(json_t *machine, const char *key, const char *path, const char *label)
{
    char line[512];
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        if (!words_after(line, label))
            continue;
        char *value = line + strlen(label);
        value += strspn(value, " \t:=\"");
        value[strcspn(value, "\"\n")] = '\0';
        results_set_text(machine, key, value);
        break;
    }
    fclose(file);
}

json_t *machine_describe(void)
{
    json_t *machine =
        json_pack("{s:i, s:I, s:s, s:s}", "cores", (int)sysconf(_SC_NPROCESSORS_ONLN),
                  "memory_bytes", (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                  "glibc", gnu_get_libc_version(), "compiler", __VERSION__);
    struct utsname system;
    if (uname(&system) == 0) {
        results_set_text(machine, "architecture", system.machine);
        results_set_text(machine, "kernel", system.release);
    }
    set_from_file(machine, "cpu", "/proc/cpuinfo", "model name");
    set_from_file(machine, "system", "/etc/os-release", "PRETTY_NAME");
    return machine;
}
