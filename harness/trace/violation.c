#include "trace/violation.h"

#include <string.h>

static const char *const names[SC_VIOLATION_KINDS - 1] = {
    "premature-sweep", "missed-sweep", "corruption", "missed-barrier", "weak",
    "finalizer",       "memory-bound", "crash",      "hang",           "native-leak"};

const char *sc_violation_name(enum sc_violation kind)
{
    return kind ? names[kind - 1] : "none";
}

enum sc_violation sc_violation_named(const char *name, struct sc_error *error)
{
    return 1 + sc_look_up(names, "kind of violation", name, error);
}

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
                                "native.levels-off",
                                "collect.terminates",
                                "heap.pinned",
                                NULL};

bool sc_rule_is_policy(const char *rule)
{
    return !strcmp(rule, "memory.bounded") || !strcmp(rule, "external.bounded") ||
           !strcmp(rule, "memory.returned");
}
