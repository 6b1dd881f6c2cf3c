#include "trace/violation.h"

#include <string.h>

const char *const sc_rules[] = {"live.reachable",
                                "barrier.old-to-young",
                                "barrier.unprotected",
                                "barrier.verifier",
                                "incremental.marking",
                                "stack.scanned",
                                "heap.intact",
                                "heap.identity",
                                "sweep.garbage",
                                "sweep.once",
                                "weak.kept",
                                "weak.cleared",
                                "weak.ephemeron",
                                "finalizer.keeps",
                                "finalizer.once",
                                "finalizer.not-early",
                                "finalizer.runs",
                                "finalizer.order",
                                "memory.bounded",
                                "memory.returned",
                                "memory.limit",
                                "external.bounded",
                                "external.total",
                                "collect.terminates",
                                NULL};

bool sc_rule_is_policy(const char *rule)
{
    return !strcmp(rule, "memory.bounded") || !strcmp(rule, "external.bounded") ||
           !strcmp(rule, "memory.returned");
}
