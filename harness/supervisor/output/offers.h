/* What each adapter offers, from the adapters' own declarations. */
#pragma once

#include "supervisor/process/collector.h"

/* A Markdown table with a column for each collector, and then the names that its traces use. */
void offers_print(const collectors *used);
