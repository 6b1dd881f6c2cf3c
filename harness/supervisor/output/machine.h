/* The machine that results were measured on. */
#pragma once

#include <jansson.h>
#include <stdio.h>

json_t *machine_describe(void);
/* From the text of /proc/cpuinfo. NULL if that does not name the processor. */
json_t *machine_name_cpu(FILE *cpuinfo);
