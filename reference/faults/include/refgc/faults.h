/* Deliberate mistakes, for proving that a test suite can catch them. Only the refgc-faulty
 * libraries have these functions. */
#ifndef REFGC_FAULTS_H
#define REFGC_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

struct refgc_fault {
    const char *name;
    const char *barrier; /* the refgc_barrier_name that it needs, or "any" */
    const char *description;
};

/* The faults of every barrier, in order; NULL past the last. */
const struct refgc_fault *refgc_fault_at(size_t index);

/* Makes this the process's one fault; NULL selects none. Returns false, and changes nothing, if
 * the name is unknown or needs another barrier. */
bool refgc_select_fault(const char *name);

#endif
