/* What a worker prints: the head of it, and a sanitizer's report wherever that comes. */
#pragma once

#include <stddef.h>

/* A zeroed one is empty. Its strings are safe to show. */
struct output {
    char head[2048];
    char report[4096]; /* from the start of the report's first line */
    char line[512];    /* the end of the line that is not yet whole */
};

void output_add(struct output *output, const char *clean_text);
