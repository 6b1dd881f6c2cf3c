/* The VM prints through a hook, its log included. That is how the adapter learns what the collector
 * has run. The hook has no context, and is called on the collector's threads. */
#include "hotspot.h"

#include <stdatomic.h>
#include <string.h>

static atomic_ulong counts[SC_RAN_CYCLE_END + 1];
static atomic_bool is_dropping;

void jvm_set_quiet(bool is_quiet)
{
    is_dropping = is_quiet;
}

unsigned long jvm_count_in_log(enum sc_collection collection)
{
    return counts[collection];
}

static void read_line(const char *line)
{
    /* A collection's last line has the heap's size before and after, with an arrow between. */
    static const struct {
        const char *words;
        enum sc_collection ran;
    } endings[] = {
        /* ZGC writes these too late for the call that asked, which knows of them anyway. */
        {"Collection (WhiteBox", SC_RAN_NOTHING},
        {"Collection (System.gc", SC_RAN_NOTHING},
        {"Pause Young", SC_RAN_MINOR},
        {"Minor Collection", SC_RAN_MINOR},
        {"Pause Full", SC_RAN_MAJOR},
        {"Pause Cleanup", SC_RAN_CYCLE_END},
        {"Garbage Collection", SC_RAN_CYCLE_END},
        {"Major Collection", SC_RAN_CYCLE_END},
        {"Metaspace:", SC_RAN_CYCLE_END}, /* asked for of Shenandoah only */
        {"", SC_RAN_NOTHING},
    };
    if (!strstr(line, "->"))
        return;
    size_t found = 0;
    while (!strstr(line, endings[found].words))
        found++;
    counts[endings[found].ran]++;
}

jint JNICALL jvm_print(FILE *stream, const char *format, va_list arguments)
{
    if (stream == stdout || stream == stderr)
        return is_dropping ? 0 : vfprintf(stderr, format, arguments);
    char line[256];
    int length = vsnprintf(line, sizeof line, format, arguments);
    read_line(line);
    return length;
}
