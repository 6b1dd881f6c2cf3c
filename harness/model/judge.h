/* Every verdict on the collector. Each sc_judge_ function returns false if the collector is wrong,
 * and leaves the reason in the model's `fault`. */
#pragma once

#include "model/model.h"

/* ---- blame.c: faults, doubts and the program's own mistakes ---- */

/* Both fill in the fault, and return false. */
bool sc_blame(struct sc_model *model, enum sc_violation kind, const char *rule, sc_object object,
              const char *what);
SC_PRINTF(4)
bool sc_blame_collector(struct sc_model *model, enum sc_violation kind, const char *rule,
                        const char *format, ...);
/* The program is inconclusive. Returns true, since that is no fault. */
bool sc_doubt(struct sc_model *model, const char *reason);
void sc_model_note_mistake(struct sc_model *model, enum sc_control control);
/* Whether the program's own mistakes explain the fault. If so, their control has been seen. */
bool sc_model_excuse(struct sc_model *model);
/* Whether the program, now at its end, says anything of the collector. */
bool sc_model_is_conclusive(const struct sc_model *model);

/* ---- events.c: what the collector says that it reclaimed and finalized ---- */

/* Adds an id to the model's `reclaimed` or `finalized`, to be judged once the call is over.
 * Returns false if it is not this program's. */
bool sc_model_hear(struct sc_model *model, sc_objects *batch, sc_id id);
bool sc_judge_events(struct sc_model *model);
bool sc_judge_finalized(struct sc_model *model, const sc_objects *batch);
bool sc_judge_reclaimed(struct sc_model *model, const sc_objects *batch);
bool sc_judge_lost(struct sc_model *model); /* at the last look */

/* ---- reads.c: what the program reads back ---- */

/* It loaded `found` into the register `to`, from a slot or from another register. */
bool sc_judge_load(struct sc_model *model, sc_object holder, uint32_t index, sc_id found,
                   unsigned to);
bool sc_judge_register(struct sc_model *model, sc_object expected, sc_id found);
bool sc_judge_payload(struct sc_model *model, sc_object object, bool is_intact);
bool sc_judge_identity(struct sc_model *model, sc_object object, uint64_t identity);
/* `location` is hashed, as in a pin. */
bool sc_judge_location(struct sc_model *model, sc_object object, uint64_t location);
bool sc_judge_revived(struct sc_model *model, sc_id id, unsigned to);
/* The adapter's hold() or resume() has returned, and these are from before the call. */
bool sc_judge_end_of_hold(struct sc_model *model, uint32_t top_hold);
bool sc_judge_end_of_resume(struct sc_model *model, size_t running);

/* ---- garbage.c: what should have gone ---- */

/* Counts a major, before which the model must have looked, and finds what is now overdue. */
bool sc_judge_major(struct sc_model *model);
/* At a program's end: whether what stale words keep adds up from one program to the next. */
bool sc_judge_leftovers(struct sc_model *model);
bool sc_judge_native_memory(struct sc_model *model, bool has_leaked);
/* The majors after which garbage is overdue. */
uint32_t sc_model_patience(const struct sc_model *model);
bool sc_model_has_waited_too_long(const struct sc_model *model, sc_object object);
/* Whether more majors could still reclaim or finalize something. */
bool sc_model_awaits_collection(struct sc_model *model);
/* Whether a few stale words could explain all the garbage that is still unreclaimed. */
bool sc_model_may_be_held_by_stale_words(struct sc_model *model);

/* ---- progress.c: whether collections get anywhere ---- */

bool sc_judge_cycle_length(struct sc_model *model, uint32_t steps);
enum { SC_MOST_REFUSED_MAJORS = 16 };
bool sc_judge_refused_majors(struct sc_model *model); /* that many in a row */
/* Call it before the minor's events are judged, and before it is noted. */
void sc_model_watch_minor(struct sc_model *model);
void sc_model_watch_step(struct sc_model *model); /* once it is noted */

/* ---- barriers.c: stores without barriers, barriers without stores, and verifiers ---- */

/* Before the store is made. `is_old_to_young` matters only if it is raw and a verifier runs. */
void sc_model_note_store(struct sc_model *model, const struct sc_store *store,
                         bool is_old_to_young);
void sc_model_note_block_store(struct sc_model *model, struct sc_raw_store store, bool is_raw);
void sc_model_note_raw_load(struct sc_model *model, sc_object loaded);
/* Before and after the barrier of a store runs alone. The second also follows unprotect(). */
void sc_model_amend_raw_store(struct sc_model *model, const struct sc_store *store);
void sc_model_note_announcement(struct sc_model *model, sc_object holder);
/* `edge` is the program's `unannounced` as the verifier left it. */
bool sc_judge_verifier(struct sc_model *model, enum sc_verdict verdict, struct sc_raw_store edge);

/* ---- memory.c: RSS against garbage, the external total, and failed allocations ---- */

/* A low estimate, so that the garbage is never overstated. */
uint64_t sc_model_bytes_of(const struct sc_model *model, sc_object object);
/* About how much RSS is the harness's own. */
uint64_t sc_model_own_bytes(const struct sc_model *model, uint32_t journal_length);
/* Counts new bytes in the open window. Returns whether it is time for a sample. */
bool sc_model_count_bytes(struct sc_model *model, uint64_t bytes);
void sc_model_sample_memory(struct sc_model *model, uint64_t rss, bool is_last);
/* After the last sample. If false, the program is inconclusive. */
bool sc_model_can_judge_memory(struct sc_model *model);
bool sc_judge_peak(struct sc_model *model, uint64_t own_bytes);
/* RSS is here without the harness's own bytes. */
uint64_t sc_model_rss_allowed_after_collection(struct sc_model *model);
bool sc_judge_memory_kept(struct sc_model *model, uint64_t rss); /* which is more than that */
bool sc_judge_external_total(struct sc_model *model, int64_t total);
/* `ulimit` is the letter of a limit on this process's memory, or 0. */
bool sc_judge_refusal(struct sc_model *model, uint64_t slots, uint64_t payload_bytes, char ulimit);

/* ---- growth.c: memory that never levels off ---- */

void sc_model_note_settling(struct sc_model *model);
/* Once the heap has settled. Both figures are without the harness's own. */
bool sc_judge_growth(struct sc_model *model, uint64_t malloc_bytes, uint64_t rss);

/* ---- explanation.c ---- */

/* Turns the fault into a finding, with its signature. `source` is the file that the journal's lines
 * refer to. */
void sc_explain(struct sc_model *model, const struct sc_op *journal, const char *source,
                struct sc_finding *finding);
