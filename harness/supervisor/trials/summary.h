/* A run by family and collector. */
#pragma once

#include "supervisor/trials/trial.h"

typedef SC_ARRAY(struct trial) trial_list;

/* Prints the table, and notes in the ledger each family that came to no verdict. */
void summary_print(const trial_list *trials, const collectors *used, double wall_s);
