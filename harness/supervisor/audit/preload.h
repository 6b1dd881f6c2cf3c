/* What an audited command is given: the libraries to preload, and a folder for their records. */
#pragma once

#include "supervisor/system/words.h"

struct preload {
    char *folder;
    strings environment; /* ends with NULL */
    char *runtimes;      /* the names of those that have a library, for messages */
};

/* Exits if there is no library. */
struct preload preload_open(bool is_thorough);
void preload_remove_folder(const struct preload *preload);
void preload_free(struct preload *preload);
