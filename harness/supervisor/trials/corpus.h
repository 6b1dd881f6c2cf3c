/* One collector's corpus for `fuzz`, and the folder of traces that carries it between runs. */
#pragma once

#include "supervisor/process/collector.h"

enum { CORPUS_MOST_TRACES = 512 };

struct corpus_entry {
    sc_ops ops;
    char *path;   /* NULL until it is written */
    bool is_own;  /* the file is just as `fuzz` wrote it for this collector, so it may be deleted */
    bool is_find; /* it once ended in a violation */
};
typedef SC_ARRAY(struct corpus_entry) corpus_entries;

struct corpus {
    const char *folder;
    const struct collector *collector;
    corpus_entries read; /* from the folder; an entry is emptied when it moves on */
    corpus_entries kept; /* those that reached something new, the oldest first */
    strings spare;       /* own files that are in neither */
    size_t files, finds; /* in the folder that name this collector */
    size_t unusable, written, deleted;
};

/* Exits unless the folder can be made, read and written. */
void corpus_prepare_folder(const char *folder);
void corpus_read(struct corpus *corpus, const char *folder, const struct collector *collector);
/* Each takes over the entry, and leaves it empty. */
void corpus_keep(struct corpus *corpus, struct corpus_entry *entry);
void corpus_discard(struct corpus *corpus, struct corpus_entry *entry);
/* Keeps the saved trace of a violation too, if it is short and there are not too many. */
void corpus_add_find(struct corpus *corpus, const char *path);
void corpus_write(struct corpus *corpus);
void corpus_tell(const struct corpus *corpus);
void corpus_free(struct corpus *corpus);
