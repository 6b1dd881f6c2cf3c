/* Choosing one of the planted faults. */
#include "refgc/faults.h"
#include "refgc/refgc.h"

#include <string.h>

static const struct refgc_fault faults[] = {
#include "fault_table.inc" /* written by plant.cmake */
};
static const size_t fault_count = sizeof faults / sizeof *faults;

/* The edited functions test this: 0 for no fault, or else an index into `faults` plus 1. */
size_t refgc_selected_fault;

const struct refgc_fault *refgc_fault_at(size_t index)
{
    return index < fault_count ? &faults[index] : NULL;
}

static bool applies(const struct refgc_fault *fault)
{
    return strcmp(fault->barrier, "any") == 0 || strcmp(fault->barrier, refgc_barrier_name()) == 0;
}

bool refgc_select_fault(const char *name)
{
    if (!name) {
        refgc_selected_fault = 0;
        return true;
    }
    for (size_t i = 0; i < fault_count; i++) {
        if (strcmp(faults[i].name, name) == 0 && applies(&faults[i])) {
            refgc_selected_fault = i + 1;
            return true;
        }
    }
    return false;
}
