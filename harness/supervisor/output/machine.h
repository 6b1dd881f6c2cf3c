/* The machine that results were measured on. */
#ifndef CLI_MACHINE_H
#define CLI_MACHINE_H

#include <jansson.h>

json_t *machine_describe(void);

#endif
