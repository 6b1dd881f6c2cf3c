/* A process that is not given a channel, such as a benchmark or addr2line, watched to its end. */
#pragma once

#include "supervisor/system/words.h"

struct rss_reading {
    double time_s, bytes;
};

struct tool {
    double timeout_s;
    bool wants_rss;

    char failure[200]; /* how it ended; empty if it exited with 0 */
    int exit_status;   /* -1 if it did not exit */
    bool has_crashed;
    double wall_s;
    SC_ARRAY(char) output; /* both streams, as a string */
    SC_ARRAY(struct rss_reading) rss;
};

/* Takes the words over. The first is a path. */
void tool_run(struct tool *child, strings *words);
void tool_free(struct tool *child);
