/* The kinds of violation, and a finding as the worker hands it over. */
#pragma once

#include "base/text.h"
#include "trace/offer.h"

enum sc_violation {
    SC_NO_VIOLATION,
    SC_PREMATURE_SWEEP,
    SC_MISSED_SWEEP,
    SC_CORRUPTION,
    SC_MISSED_BARRIER,
    SC_WEAK_VIOLATION,
    SC_FINALIZER_VIOLATION,
    SC_MEMORY_BOUND,
    SC_CRASH,
    SC_HANG,
    SC_NATIVE_LEAK,
    SC_VIOLATION_KINDS
};

const char *sc_violation_name(enum sc_violation kind);
/* SC_NO_VIOLATION, with the error, if no kind has that name. */
enum sc_violation sc_violation_named(const char *name, struct sc_error *error);

/* The ids of docs/rules.md, and then NULL. */
extern const char *const sc_rules[];
/* Whether the rule bounds RSS. A collector that misses such a bound may have lost nothing. */
bool sc_rule_is_policy(const char *rule);

/* A control is a loss that the program brings on itself, to prove that the harness can see it.
 * Each has a bit; the first SC_MAX_PLACES are for hidden holds. */
enum sc_control { SC_CONTROL_BARRIER = SC_MAX_PLACES, SC_CONTROL_STACK, SC_CONTROL_UNREPORTED };

/* What tells one bug from another. A part that does not apply is empty. */
struct sc_signature {
    uint32_t kind; /* enum sc_violation */
    sc_name shape, slot, path;
};

struct sc_finding {
    struct sc_signature signature;
    sc_name rule;
    char message[256];
    char story[8192]; /* lines of "label<TAB>text" */
};
