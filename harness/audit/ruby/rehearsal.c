#include "audit/ruby/rehearsal.h"

#include "audit/ruby/census.h"
#include "audit/support/budget.h"
#include "audit/support/copy.h"
#include "audit/support/frames.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MAX_POISONED = 16384,
    /* Ruby finds an object's page by rounding its address down to this. */
    POISON_STRIDE = 1 << 16,
    /* A copy is dear, so it runs on for a little after its call, and covers the next ones too. */
    CALL_MILLISECONDS = 200,
    RUN_ON_MILLISECONDS = 4,
    RUN_ON_CALLS = 1024,
    MAX_FAILED_PROOFS = 6,
    POOL_BYTES = 4096,
};

/* ---- Findings ---- */

static const char *cure_for(const struct judgement *judgement)
{
    if (judgement->place.part && judgement->verdict == VERDICT_UNPINNED && !judgement->is_orphan)
        return "Mark the table with rb_mark_tbl for its values, rb_mark_set for its keys or "
               "rb_mark_hash for both, which pin them. Or update it in the type's dcompact "
               "function.";
    if (judgement->place.part)
        return "Mark the table in its owner's dmark function, with rb_mark_tbl for its values, "
               "rb_mark_set for its keys or rb_mark_hash for both. If no object owns it, wrap it "
               "in "
               "one, and give that to rb_gc_register_mark_object.";
    if (judgement->place.static_word && !judgement->is_library)
        return "Call rb_gc_register_address on the variable before the first store, or "
               "rb_gc_register_mark_object on a value that never changes.";
    if (judgement->is_library || judgement->is_orphan)
        return "Keep the value in the wrapper's struct too, and mark it there with rb_gc_mark, "
               "which pins it. Or hand the library a pointer to the struct instead.";
    if (judgement->verdict == VERDICT_UNPINNED)
        return "Mark the field with rb_gc_mark, which pins it. Or mark it with rb_gc_mark_movable, "
               "and update it with rb_gc_location in the type's dcompact function.";
    return "Mark the field with rb_gc_mark in the type's dmark function.";
}

/* The kind and the place are fixed here, so that the proof replaces the suspicion. */
static void describe(struct site *site, const struct judgement *judgement)
{
    bool is_unpinned = judgement->verdict == VERDICT_UNPINNED || judgement->is_library;
    enum audit_kind kind = is_unpinned ? AUDIT_MISSING_UPDATE : AUDIT_MISSING_MARK;
    struct audit_finding *finding = &site->finding;
    if (judgement->type)
        *finding = finding_about(judgement->type, kind);
    else
        *finding = (struct audit_finding){.kind = kind, .extension = site->extension->name};
    const struct method *stored_by = judgement->stored_by;
    if (!judgement->type && !judgement->place.static_word && stored_by && *stored_by->class_name)
        finding->class_name = stored_by->class_name;
    finding->place = judgement->place;
    finding->cure = cure_for(judgement);
}

static void record(const struct site *site, const struct judgement *judgement,
                   const struct method *used_by, const void *used_at)
{
    static const char *const evidence[2][2] = {
        {"Nothing marks the object that this word refers to, so a collection may free or move it. "
         "No use of the word was seen.",
         "Nothing marks the object that this word refers to, so a collection may free or move it. "
         "A later call used the word."},
        {"Nothing pins the object that this word refers to, and nothing updates the word when "
         "compaction moves it. No use of the word was seen.",
         "Nothing pins the object that this word refers to, and nothing updates the word when "
         "compaction moves it. A later call used the word."},
    };
    struct audit_finding finding = site->finding;
    finding.is_proven = used_by;
    finding.referent = judgement->referent[0] ? judgement->referent : NULL;
    finding.stored_by = judgement->stored_by ? judgement->stored_by->name : NULL;
    finding.used_by = used_by ? used_by->name : NULL;
    finding.used_at = used_at;
    finding.evidence = evidence[finding.kind == AUDIT_MISSING_UPDATE][finding.is_proven];
    audit_record_finding(&finding);
}

/* ---- The census ---- */

static void expose(struct site *site, const struct judgement *judgement)
{
    site->state = SITE_EXPOSED;
    sc_push(&site->extension->exposed_sites, site);
    site->extension->has_fresh_word = true;
    site->extension->epoch++;
    describe(site, judgement);
    /* Pools, scratch space and words whose referents are dead are mostly left-overs, and not worth
     * a suspicion. */
    const struct audit_place *place = &judgement->place;
    bool is_pool =
        place->step_count > 1 && place->steps[place->step_count - 1].block_bytes > POOL_BYTES;
    if (judgement->verdict != VERDICT_DEAD && !judgement->is_orphan && !is_pool)
        record(site, judgement, NULL, NULL);
}

static void excuse(const void *block_start, size_t offset)
{
    audit_lock_blocks();
    struct audit_word *word = find_word(block_start, offset);
    if (word)
        audit_drop_word(word);
    audit_unlock_blocks();
}

void take_census(struct extension *extension)
{
    static struct census census;
    judge_due_sites(extension, &census);
    extension->needs_census = census.count == MAX_JUDGEMENTS;
    for (unsigned i = 0; i < census.count; i++) {
        const struct judgement *judgement = &census.judgements[i];
        struct site *site = judgement->site;
        /* The others are tried again, a few times, when the extension is next idle. */
        if ((judgement->verdict == VERDICT_NONE || judgement->verdict == VERDICT_IN_CALL) &&
            site->put_off++ < MAX_FAILED_PROOFS) {
            extension->needs_idle_census = true;
            continue;
        }
        site->judged_stores = site->stores;
        if (judgement->verdict == VERDICT_SAFE)
            excuse(judgement->block_start, judgement->offset);
        else if (judgement->verdict > VERDICT_DEAD && site->state == SITE_QUIET)
            expose(site, judgement);
    }
    for (unsigned i = 0; i < census.count; i++)
        if (census.judgements[i].verdict == VERDICT_DEAD &&
            census.judgements[i].site->state == SITE_QUIET)
            expose(census.judgements[i].site, &census.judgements[i]);
}

/* ---- In the copy ---- */

struct use {
    const void *block_start; /* NULL if no word was used */
    size_t offset;
    struct site *site;
    const struct method *method;
    const void *instruction;
};

struct outcome {
    struct use use;
    uint64_t finished_calls; /* of the extension */
};

static struct {
    struct outcome *outcome;
    const struct call *first;
    const struct extension *extension;
    const struct method *last; /* that returned */
    struct use only;           /* the one word to poison, if it names any */
    char *poison;
    SC_ARRAY(struct use) words;
    unsigned calls;
} copy;

static bool poison_word(struct audit_block *block, struct audit_word *word, void *context)
{
    (void)context;
    struct site *site = word->site;
    if (site->state != SITE_EXPOSED || !word->tally ||
        (copy.only.block_start &&
         (copy.only.block_start != block->start || copy.only.offset != word->offset)))
        return true;
    *audit_word_at(block, word->offset) = (VALUE)copy.poison + copy.words.count * POISON_STRIDE;
    sc_push(&copy.words,
            (struct use){.block_start = block->start, .offset = word->offset, .site = site});
    return copy.words.count < MAX_POISONED;
}

static void note_use(void *address, void *instruction)
{
    size_t index = (size_t)((char *)address - copy.poison) / POISON_STRIDE;
    if (index >= copy.words.count || ruby.rb_during_gc())
        return;
    struct use *use = &copy.outcome->use;
    *use = copy.words.items[index];
    use->method = audit_thread.method ? audit_thread.method : copy.last;
    use->instruction = audit_instruction_in(&use->method->extension->module, instruction);
}

void enter_rehearsed_call(void)
{
    if (copy.outcome && ++copy.calls > RUN_ON_CALLS && !copy.first)
        audit_end_copy();
}

void leave_rehearsed_call(const struct call *call)
{
    if (!copy.outcome)
        return;
    /* To return the word is to use it. */
    if (is_reference(call->result))
        note_use((void *)call->result, NULL);
    if (copy.outcome->use.block_start)
        audit_end_copy();
    copy.last = call->method;
    copy.outcome->finished_calls += call->method->extension == copy.extension;
    if (call == copy.first) {
        copy.first = NULL;
        if (!copy.only.block_start)
            audit_limit_copy(RUN_ON_MILLISECONDS);
    }
}

/* Poisons every exposed word, or only the one. */
static struct outcome run_copy(const struct call *call, const struct use *only)
{
    static const struct audit_experiment experiment = {CALL_MILLISECONDS, .on_fault = note_use};
    struct outcome outcome;
    copy.outcome = audit_fork_copy(&experiment, &outcome, sizeof outcome);
    if (!copy.outcome)
        return outcome;
    copy.first = call;
    if (only)
        copy.only = *only;
    copy.last = call->method;
    copy.extension = call->method->extension;
    char *region = mmap(NULL, (size_t)(MAX_POISONED + 1) * POISON_STRIDE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED)
        audit_end_copy();
    copy.poison = region + -(uintptr_t)region % POISON_STRIDE;
    each_word(copy.extension, poison_word, NULL);
    if (!copy.words.count)
        audit_end_copy();
    return outcome;
}

/* ---- In the program ---- */

static bool has_exposed_word(const struct extension *extension)
{
    SC_EACH (site, &extension->exposed_sites)
        if ((*site)->unsafe_words)
            return true;
    return false;
}

static bool is_near_exposed_word(const struct method *method)
{
    SC_EACH (site, &method->extension->exposed_sites) {
        const struct method *stored_by = (*site)->stored_by;
        if ((*site)->unsafe_words && stored_by &&
            !strcmp(stored_by->class_name, method->class_name))
            return true;
    }
    return false;
}

/* A word is likeliest to be used soon after it is stored, or by a method that is not yet tried, and
 * most of all by one of the class that stored it. */
bool is_rehearsal_due(struct method *method)
{
    struct extension *extension = method->extension;
    if (!has_exposed_word(extension))
        return false;
    if (method->epoch != extension->epoch) {
        method->epoch = extension->epoch;
        method->calls_in_epoch = 0;
    }
    bool is_fresh = extension->has_fresh_word;
    extension->has_fresh_word = false;
    if (!audit_is_sampled(++method->calls_in_epoch) && !is_fresh)
        return false;
    if (!is_fresh && extension->calls < extension->rehearsed_until)
        return false;
    bool is_untried = method->calls_in_epoch == 1 && method->rehearsals++ < 2;
    if (is_fresh || (is_untried && is_near_exposed_word(method)))
        return audit_can_afford(AUDIT_FIRST);
    return audit_can_afford(is_untried ? AUDIT_LONG_SHOT : AUDIT_REPEAT);
}

static void close_site(struct site *site)
{
    site->state = SITE_CLOSED;
    struct extension *extension = site->extension;
    SC_EACH (other, &extension->exposed_sites)
        if (*other == site)
            *other = extension->exposed_sites.items[--extension->exposed_sites.count];
}

/* A use is a proof only if this very word is exposed at this very moment, and if it is used when it
 * alone is poisoned: the others may have sent the call down a path that it never takes.
 * Returns whether the word is done with. */
static bool try_to_prove(const struct call *call, const struct use *use)
{
    struct judgement judgement = judge_word(use->block_start, use->offset);
    if (judgement.verdict >= VERDICT_DEAD) {
        struct use again = run_copy(call, use).use;
        if (audit_is_copy)
            return false;
        if (again.block_start) {
            record(use->site, &judgement, again.method, again.instruction);
            close_site(use->site);
            return true;
        }
    }
    if (judgement.verdict != VERDICT_NONE)
        excuse(use->block_start, use->offset);
    if (++use->site->failed_proofs == MAX_FAILED_PROOFS)
        close_site(use->site);
    return judgement.verdict != VERDICT_NONE;
}

void rehearse(const struct call *call)
{
    struct extension *extension = call->method->extension;
    do {
        struct outcome outcome = run_copy(call, NULL);
        if (audit_is_copy)
            return;
        if (!outcome.use.block_start) {
            /* The calls around this one finish in the copy too, and have been counted already. */
            extension->rehearsed_until =
                extension->calls - extension->running_calls + outcome.finished_calls;
            return;
        }
        if (!try_to_prove(call, &outcome.use))
            return;
    } while (has_exposed_word(extension) && audit_can_afford(AUDIT_FIRST));
}
