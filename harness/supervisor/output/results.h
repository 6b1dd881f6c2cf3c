/* The results folder: results.json and the traces beside it. */
#pragma once

#include "supervisor/process/collector.h"

#include <jansson.h>

enum section { SECTION_CASES, SECTION_SEARCHES, SECTION_BENCHMARKS, SECTION_EXPERIMENTS, SECTIONS };

/* Claims --out if it holds results, before anything can go wrong and leave them to be taken for
 * this command's. */
void results_claim_early(void);
/* Claims --out. From then on results.json is saved every second, and on an error or a signal. */
void results_open(const collectors *used);
/* Its entry, for more keys. */
json_t *results_collector(const struct collector *collector);
void results_note_control(const struct collector *collector, const char *name, const char *state);
/* The top-level object, for more keys. */
json_t *results_document(void);
/* Takes the entry over. A section is written by rising `order`, whichever thread came first.
 * To change an entry or the document afterwards, hold the process lock. */
void results_add(enum section section, size_t order, json_t *entry);
/* Saves them for the last time. */
void results_close(bool is_complete, int status);

/* Saves a trace under a name made from its text. Returns the name, relative to --out. Hold
 * the process lock for this call and the next. */
char *results_save_trace(const struct collector *collector, const char *kind, const char *comment,
                         const char *source, const sc_ops *ops);
/* A shorter trace has replaced this one. If this run made it and has no other use for it, the next
 * save deletes it. */
void results_release_trace(const char *name);

/* A JSON string, whatever bytes the text has. */
json_t *results_string(const char *text);
/* These three take the process lock. */
void results_set(json_t *object, const char *key, json_t *value);
/* Sets the key, unless the text is NULL or empty. */
void results_set_text(json_t *object, const char *key, const char *text);
/* JSON integers stop at INT64_MAX, and so does this. */
void results_set_count(json_t *object, const char *key, uint64_t count);
