#include "supervisor/output/machine.h"

#include "supervisor/output/results.h"
#include "supervisor/system/words.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

/* On aarch64 the kernel gives only the numbers of each core's maker and design. */
enum { ANY_PART = -1 };
static const struct {
    long implementer, part;
    const char *name;
} arm_cores[] = {
    {0x41, 0xd03, "Arm Cortex-A53"},  {0x41, 0xd05, "Arm Cortex-A55"},
    {0x41, 0xd07, "Arm Cortex-A57"},  {0x41, 0xd08, "Arm Cortex-A72"},
    {0x41, 0xd09, "Arm Cortex-A73"},  {0x41, 0xd0b, "Arm Cortex-A76"},
    {0x41, 0xd0c, "Arm Neoverse N1"}, {0x41, 0xd40, "Arm Neoverse V1"},
    {0x41, 0xd41, "Arm Cortex-A78"},  {0x41, 0xd49, "Arm Neoverse N2"},
    {0x41, 0xd4f, "Arm Neoverse V2"}, {0x46, 0x001, "Fujitsu A64FX"},
    {0xc0, 0xac3, "AmpereOne"},       {0x41, ANY_PART, "Arm"},
    {0x43, ANY_PART, "Cavium"},       {0x46, ANY_PART, "Fujitsu"},
    {0x48, ANY_PART, "HiSilicon"},    {0x4e, ANY_PART, "NVIDIA"},
    {0x51, ANY_PART, "Qualcomm"},     {0x61, ANY_PART, "Apple"},
    {0x6d, ANY_PART, "Microsoft"},    {0xc0, ANY_PART, "Ampere"},
};

typedef char line_text[512];

/* Of a line of the form `label: value` or `label="value"`; NULL for any other. */
static const char *value_in(char *line, const char *label)
{
    if (!words_after(line, label))
        return NULL;
    char *value = line + strlen(label);
    value += strspn(value, " \t:=\"");
    value[strcspn(value, "\"\n")] = '\0';
    return value;
}

static char *name_arm_core(long implementer, long part)
{
    for (size_t i = 0; i < SC_COUNT(arm_cores); i++) {
        if (arm_cores[i].implementer == implementer && arm_cores[i].part == part)
            return words_format("%s", arm_cores[i].name);
        if (arm_cores[i].implementer == implementer && arm_cores[i].part == ANY_PART)
            return words_format("%s part 0x%03lx", arm_cores[i].name, part);
    }
    return words_format("implementer 0x%02lx part 0x%03lx", implementer, part);
}

json_t *machine_name_cpu(FILE *cpuinfo)
{
    line_text line, model = "", cores = "";
    long implementer = 0;
    while (fgets(line, sizeof line, cpuinfo)) {
        const char *value;
        if ((value = value_in(line, "model name")) && !*model)
            sc_set_text(model, "%s", value);
        if ((value = value_in(line, "CPU implementer")))
            implementer = strtol(value, NULL, 0);
        if ((value = value_in(line, "CPU part"))) {
            char *core = name_arm_core(implementer, strtol(value, NULL, 0));
            if (!strstr(cores, core))
                sc_add_text(cores, "%s%s", *cores ? " + " : "", core);
            free(core);
        }
    }
    /* Where aarch64 has a model name, that is only the architecture's. */
    return *cores || *model ? results_string(*cores ? cores : model) : NULL;
}

static json_t *name_system(FILE *release)
{
    for (line_text line; fgets(line, sizeof line, release);) {
        const char *value = value_in(line, "PRETTY_NAME");
        if (value && *value)
            return results_string(value);
    }
    return NULL;
}

/* The file lists the choices, with brackets round the one in force. */
static json_t *name_huge_pages(FILE *choices)
{
    line_text line, setting;
    const char *chosen = fgets(line, sizeof line, choices) ? strchr(line, '[') : NULL;
    if (!chosen)
        return NULL;
    bool is_off = prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) == 1;
    sc_set_text(setting, "%.*s%s", (int)strcspn(chosen + 1, "]"), chosen + 1,
                is_off ? ", but off for the workers" : "");
    return results_string(setting);
}

static void set_from_file(json_t *machine, const char *key, const char *path,
                          json_t *(*read_value)(FILE *))
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    json_object_set_new(machine, key, read_value(file));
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
    set_from_file(machine, "cpu", "/proc/cpuinfo", machine_name_cpu);
    set_from_file(machine, "system", "/etc/os-release", name_system);
    set_from_file(machine, "huge_pages", "/sys/kernel/mm/transparent_hugepage/enabled",
                  name_huge_pages);
    return machine;
}
