#include "base/rss.h"

#include "sweepcheck/adapter.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* 0 if it cannot be read. The user's groups come first and may fill many pages, so this reads
 * overlapping pieces. It does without malloc, whose heap a collector may have broken. */
static uint64_t read_status(const char *field)
{
    char text[4096];
    const char *line = NULL;
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    for (off_t from = 0; !line || !strchr(line, '\n'); from += sizeof text / 2) {
        ssize_t length = pread(file, text, sizeof text - 1, from);
        text[MAX(length, 0)] = '\0';
        line = strstr(text, field);
        if (length <= 0)
            break;
    }
    close(file);
    return line ? strtoull(line + strlen(field), NULL, 10) * 1024 : 0;
}

uint64_t sc_peak_rss(void)
{
    return read_status("VmHWM:");
}

uint64_t sc_present_rss(void)
{
    uint64_t bytes = read_status("VmRSS:");
    if (!bytes)
        sc_fatal("memory cannot be measured: /proc/self/status gives no VmRSS");
    return bytes;
}

__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static uint64_t ask_malloc(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 totals = mallinfo2();
    return totals.uordblks + totals.hblkhd;
}

bool sc_malloc_bytes(uint64_t *bytes)
{
    enum { PROBE_BYTES = 8192 };
    *bytes = ask_malloc();
    void *volatile probe = malloc(PROBE_BYTES);
    bool is_seen = ask_malloc() != *bytes;
    free(probe);
    return is_seen;
}
