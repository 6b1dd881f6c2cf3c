/* A witness is a shrunk trace that shows one known defect. */
#pragma once

#include "supervisor/triage/needs.h"

struct witness {
    sc_ops ops; /* with those that end every trace */
    bool must_be_minimal, is_tried;
    char problem[300]; /* why it does not show the defect here; or empty */
    /* Of the violation that it ended in: */
    struct sc_signature signature;
    sc_name rule;
    struct amounts amounts;
    unsigned hang_place;
    int wait_status;
};

/* From operations between semicolons. Cuts the text up. */
bool witness_parse(struct witness *witness, const struct sc_offer *offer, char *text,
                   struct sc_error *error);
/* From a trace's file, whose path is relative to the folder of the list. */
bool witness_read(struct witness *witness, const struct sc_offer *offer, const char *path,
                  const char *list, struct sc_error *error);

/* Whether it ends in one of those kinds of violation. It is tried once; any thread may ask. */
bool witness_holds(struct witness *witness, struct runner *runner,
                   const struct collector *collector, uint32_t kinds);

/* Shrinks the incident to a witness, and gives the field of an entry that names it; or NULL if it
 * does not repeat. A long one is saved among the results. The caller frees the text. */
char *witness_make(struct runner *runner, const struct incident *incident);
