/* The machine that results were measured on. */
#pragma once

#include <jansson.h>

json_t *machine_describe(void);
