/* What each adapter offers, from the adapters' own declarations. */
#ifndef CLI_OFFERS_H
#define CLI_OFFERS_H

#include "supervisor/process/collector.h"

/* A Markdown table with a column for each collector, and then the names that its traces use. */
void offers_print(const collectors *used);

#endif
