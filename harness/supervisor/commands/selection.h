/* Chooses cases by the patterns on the command line. */
#pragma once

#include "supervisor/process/collector.h"

/* A pattern is a glob for a case's FAMILY/NAME, its family or its name. With none, all match. */
bool selection_has(const strings *patterns, const char *case_name);
/* Exits if some pattern matches no case of any of these collectors. */
void selection_check(const strings *patterns, const collectors *used);
