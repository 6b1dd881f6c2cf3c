#include "supervisor/trials/corpus.h"

#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "trace/trace.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 256 << 10, MOST_FINDS = 64 };
static const char find_prefix[] = "find-";

void corpus_prepare_folder(const char *folder)
{
    if (!*folder)
        process_fail("--corpus needs the name of a folder");
    files_make_folder(folder);
    if (access(folder, R_OK | W_OK | X_OK) != 0)
        process_fail("cannot keep a corpus in %s: %s", folder, strerror(errno));
}

/* A file is named after its text, which tells it from any that a person has written or edited. */
static char *path_for(const struct corpus *corpus, const char *prefix, const char *text,
                      size_t size)
{
    return words_format("%s/%s%016lx.trace", corpus->folder, prefix, words_hash(text, size));
}

static bool is_as_written(const struct corpus *corpus, const char *path)
{
    struct stat link;
    FILE *file = lstat(path, &link) == 0 && S_ISREG(link.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char *text = words_allocate((size_t)link.st_size + 1, 1);
    char *expected = path_for(corpus, "", text, fread(text, 1, (size_t)link.st_size, file));
    bool is_same = strcmp(path, expected) == 0;
    free(expected);
    free(text);
    fclose(file);
    return is_same;
}

static bool read_ops(const struct corpus *corpus, struct sc_trace *trace, sc_ops *ops)
{
    struct sc_error error;
    if (!sc_trace_read(trace, &corpus->collector->offer, ops, &error))
        return false;
    ops->count = MIN(ops->count - SC_ENDING_OPS, SC_SPECIMEN_OPS);
    return true;
}

/* The collector's own traces are read in a first pass, and the others while there is room. */
static void read_file(struct corpus *corpus, const char *name, bool is_first_pass)
{
    struct corpus_entry entry = {.path = words_format("%s/%s", corpus->folder, name)};
    struct sc_trace trace = {0};
    struct sc_error error;
    struct stat file;
    bool is_open = stat(entry.path, &file) == 0 && S_ISREG(file.st_mode) &&
                   file.st_size <= MOST_FILE_BYTES && sc_trace_open(&trace, entry.path, &error);
    bool is_for_collector = is_open && strcmp(trace.collector, corpus->collector->spec) == 0;
    if (is_for_collector == is_first_pass) {
        corpus->files += is_for_collector;
        corpus->finds += is_for_collector && words_after(name, find_prefix);
        entry.is_own = is_for_collector && is_as_written(corpus, entry.path);
        if (is_open && corpus->read.count < CORPUS_MOST_TRACES &&
            read_ops(corpus, &trace, &entry.ops)) {
            sc_push(&corpus->read, entry);
            entry = (struct corpus_entry){0};
        } else {
            corpus->unusable++;
        }
    }
    sc_trace_close(&trace);
    corpus_discard(corpus, &entry);
}

static int is_trace(const struct dirent *entry)
{
    return words_end_with(entry->d_name, ".trace");
}

static int by_name(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

void corpus_read(struct corpus *corpus, const char *folder, const struct collector *collector)
{
    *corpus = (struct corpus){.folder = folder, .collector = collector};
    struct dirent **names;
    int count = scandir(folder, &names, is_trace, by_name);
    if (count < 0)
        process_fail("cannot read the folder %s: %s", folder, strerror(errno));
    for (int index = 0; index < count; index++)
        read_file(corpus, names[index]->d_name, true);
    for (int index = 0; index < count; index++) {
        read_file(corpus, names[index]->d_name, false);
        free(names[index]);
    }
    free((void *)names);
}

void corpus_discard(struct corpus *corpus, struct corpus_entry *entry)
{
    if (entry->is_own)
        sc_push(&corpus->spare, entry->path);
    else
        free(entry->path);
    free(entry->ops.items);
    *entry = (struct corpus_entry){0};
}

/* The oldest makes way, since what it reached is the easiest to reach again. */
void corpus_keep(struct corpus *corpus, struct corpus_entry *entry)
{
    corpus_entries *kept = &corpus->kept;
    if (kept->count == CORPUS_MOST_TRACES) {
        corpus_discard(corpus, kept->items);
        memmove(kept->items, kept->items + 1, --kept->count * sizeof *kept->items);
    }
    sc_push(kept, *entry);
    *entry = (struct corpus_entry){0};
}

void corpus_add_find(struct corpus *corpus, const char *path)
{
    struct corpus_entry entry = {.is_find = true};
    struct sc_trace trace = {0};
    struct sc_error error;
    if (corpus->finds < MOST_FINDS && sc_trace_open(&trace, path, &error) &&
        read_ops(corpus, &trace, &entry.ops) && entry.ops.count < SC_SPECIMEN_OPS) {
        corpus->finds++;
        corpus_keep(corpus, &entry);
    }
    sc_trace_close(&trace);
    corpus_discard(corpus, &entry);
}

/* Returns whether at most so many of the collector's files are left. */
static bool make_room(struct corpus *corpus, size_t most)
{
    while (corpus->files > most && corpus->spare.count) {
        char *path = corpus->spare.items[--corpus->spare.count];
        if (is_as_written(corpus, path) && unlink(path) == 0) { /* it may have been edited since */
            corpus->files--;
            corpus->deleted++;
        }
        free(path);
    }
    return corpus->files <= most;
}

static void write_entry(struct corpus *corpus, struct corpus_entry *entry)
{
    struct draft draft;
    draft_open(&draft);
    sc_trace_write(draft.file, &corpus->collector->offer, corpus->collector->spec,
                   entry->is_find ? "This program once ended in a violation."
                                  : "This program reached something new.",
                   "", &entry->ops);
    draft_close(&draft);
    entry->path = path_for(corpus, entry->is_find ? find_prefix : "", draft.text, draft.size);
    if (access(entry->path, F_OK) != 0 && make_room(corpus, CORPUS_MOST_TRACES - 1) &&
        files_create(entry->path, draft.text, draft.size)) {
        corpus->files++;
        corpus->written++;
    }
    free(draft.text);
}

void corpus_write(struct corpus *corpus)
{
    make_room(corpus, CORPUS_MOST_TRACES); /* shards that share a folder may have overfilled it */
    for (size_t index = corpus->kept.count; index-- > 0;)
        if (!corpus->kept.items[index].path)
            write_entry(corpus, &corpus->kept.items[index]);
}

void corpus_tell(const struct corpus *corpus)
{
    printf("  corpus: %zu trace%s read, %zu passed over, %zu written, %zu deleted\n",
           corpus->read.count, sc_plural(corpus->read.count), corpus->unusable, corpus->written,
           corpus->deleted);
}

void corpus_free(struct corpus *corpus)
{
    SC_EACH (entry, &corpus->read)
        corpus_discard(corpus, entry);
    SC_EACH (entry, &corpus->kept)
        corpus_discard(corpus, entry);
    words_free(&corpus->spare);
    free(corpus->read.items);
    free(corpus->kept.items);
}
