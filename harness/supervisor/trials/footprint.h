/* What a collector costs in RSS: the last rows of the table of `run`, and a key of the results. */
#pragma once

#include "supervisor/process/collector.h"
#include "supervisor/system/terminal.h"

/* Runs a worker for it. What cannot be measured is left out, and fails nothing. */
void footprint_measure(const struct collector *collector);
/* Those of which some collector has a figure. */
void footprint_add_rows(struct table *table, const collectors *used);
