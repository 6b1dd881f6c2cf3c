/* In place of the dwarf_*.c files, in a build without libdw. */
#include "supervisor/audit/debug.h"

struct debug *debug_open(void)
{
    return NULL;
}

struct place_names debug_name(struct debug *debug, const struct place *place)
{
    (void)debug, (void)place;
    return (struct place_names){.why_unnamed = "this sweepcheck was built without libdw"};
}

void debug_close(struct debug *debug)
{
    (void)debug;
}
