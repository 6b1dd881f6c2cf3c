#include "audit/ruby/barriers.h"

#include "audit/ruby/census.h"
#include "audit/ruby/tables.h"
#include "audit/support/budget.h"
#include "audit/support/table.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_WATCHES = 32,
    MAX_ANNOUNCED = 1 << 16,
    /* Listing a large object's edges at each call would take quadratic time. After a method's first
     * calls, each pays for this many. */
    ALWAYS_WATCHED_CALLS = 256,
    EDGES_PER_CALL = 16,
};

typedef SC_ARRAY(VALUE) values;

/* Watches are not on the stack, since barriers in any thread or fiber count. One whose fiber was
 * dropped stays until its place is needed. */
struct watch {
    uint64_t serial; /* zero if the place is free */
    VALUE holder;
    size_t compactions;
    unsigned earlier_barriers;
    values before, announced;
};

static struct {
    struct watch items[MAX_WATCHES];
    unsigned used; /* no place after these is taken */
    uint64_t serial;
    VALUE latest[16]; /* the values of the last barriers */
    unsigned barriers;
} watches;

/* One field of a type that has had a store with no barrier. */
struct lapse {
    uint64_t count;
    bool is_proven;
};
static struct audit_table lapses;
static VALUE compactions_key;

void start_barriers(void)
{
    compactions_key = ruby.rb_id2sym(ruby.rb_intern("compact_count"));
    ruby.rb_gc_stat(compactions_key); /* the first call interns names */
}

static void note_barrier(VALUE holder, VALUE target)
{
    watches.latest[watches.barriers++ % SC_COUNT(watches.latest)] = target;
    for (struct watch *watch = watches.items; watch < watches.items + watches.used; watch++)
        if (watch->holder == holder && watch->announced.count < MAX_ANNOUNCED)
            sc_push(&watch->announced, target);
}

static void hook_barrier(VALUE holder, VALUE target)
{
    if (watches.used && is_main_ractor())
        note_barrier(holder, target);
    ruby.rb_gc_writebarrier(holder, target);
}

const struct audit_hook barrier_hooks[] = {{"rb_gc_writebarrier", hook_barrier}, {0}};

/* ---- Before a call ---- */

/* Guesses count here. Such a word may become an edge with no store, when its slot is reused. */
static void add_before(VALUE target, enum edge_manner manner, void *edges)
{
    (void)manner;
    sc_push((values *)edges, target);
}

static struct watch *take_watch(void)
{
    struct watch *oldest = watches.items;
    for (struct watch *watch = watches.items; watch < watches.items + MAX_WATCHES && oldest->serial;
         watch++)
        oldest = watch->serial < oldest->serial ? watch : oldest;
    unsigned index = (unsigned)(oldest - watches.items);
    watches.used = index < watches.used ? watches.used : index + 1;
    oldest->serial = ++watches.serial * MAX_WATCHES + index;
    oldest->before.count = oldest->announced.count = 0;
    return oldest;
}

static void release(struct watch *watch)
{
    watch->serial = watch->holder = 0;
    while (watches.used && !watches.items[watches.used - 1].serial)
        watches.used--;
}

void watch_subjects(struct call *call)
{
    struct method *method = call->method;
    if (method->unwatched_calls) {
        method->unwatched_calls--;
        return;
    }
    for (struct subject *subject = call->subjects; subject < call->subjects + call->subject_count;
         subject++) {
        if (!subject->type->is_protected || subject->type->extension != method->extension)
            continue;
        struct watch *watch = take_watch();
        watch->holder = subject->object;
        watch->earlier_barriers = watches.barriers;
        watch->compactions = ruby.rb_gc_stat(compactions_key);
        each_marked(subject->object, add_before, &watch->before);
        subject->watch = watch->serial;
        if (method->calls > ALWAYS_WATCHED_CALLS && !audit_is_thorough())
            method->unwatched_calls += watch->before.count / EDGES_PER_CALL;
    }
}

/* ---- After it ---- */

static void add_after(VALUE target, enum edge_manner manner, void *edges)
{
    if (manner != EDGE_GUESS)
        sc_push((values *)edges, target);
}

static size_t count_of(const values *list, VALUE value)
{
    size_t count = 0;
    SC_EACH (item, list)
        count += *item == value;
    return count;
}

/* A call around this one may have announced it already. One that began later, in another thread or
 * fiber, may be about to, and will be checked itself. */
static bool is_left_to_another(const struct watch *own, VALUE target)
{
    for (const struct watch *watch = watches.items; watch < watches.items + watches.used; watch++)
        if (watch != own && watch->holder == own->holder &&
            (watch->serial > own->serial || count_of(&watch->announced, target)))
            return true;
    return false;
}

static struct audit_place find_field(const struct call *call, const struct subject *subject,
                                     VALUE target)
{
    struct audit_place place = {0};
    struct audit_owned owned = {0};
    bool is_found = false;
    audit_lock_blocks();
    struct audit_block *own = block_of(subject->object, subject->type);
    if (own)
        audit_find_owned(own, &owned);
    for (unsigned i = 0; i < owned.count && !is_found; i++) {
        const struct audit_block *block = owned.items[i].block;
        for (size_t j = 0; j < audit_word_count(block) && !is_found; j++) {
            is_found = read_word(block, j * sizeof target) == target;
            if (is_found)
                place = place_in_object(&owned, i, j * sizeof target, call->method);
        }
    }
    audit_unlock_blocks();
    return place;
}

/* One in an earlier call was for an earlier store. */
static bool has_barrier_elsewhere(const struct subject *subject, VALUE target)
{
    unsigned count =
        watches.barriers - watches.items[subject->watch % MAX_WATCHES].earlier_barriers;
    for (unsigned i = 1; i <= count && i <= SC_COUNT(watches.latest); i++)
        if (watches.latest[(watches.barriers - i) % SC_COUNT(watches.latest)] == target)
            return true;
    return false;
}

static const char *evidence_for(const struct method *method, bool is_proven, bool is_elsewhere)
{
    if (!is_proven)
        return "The object came to mark a new value with no write barrier. Each value that was "
               "seen is also kept alive in another way.";
    if (is_elsewhere)
        return "The object came to mark a new value, and the write barrier for that value named "
               "another object. Once the object is old, a minor collection frees the value.";
    if (strstr(method->name, "#initialize"))
        return "The object came to mark a new value with no write barrier. Once the object is old, "
               "a minor collection frees the value. Even a new object may be old here, since "
               "collections can run after it is allocated, as when a subclass does work before it "
               "calls super.";
    return "The object came to mark a new value with no write barrier. Once the object is old, a "
           "minor collection frees the value.";
}

static void report(const struct call *call, const struct subject *subject, VALUE target)
{
    struct audit_finding finding = finding_about(subject->type, AUDIT_MISSING_BARRIER);
    finding.place = find_field(call, subject, target);
    /* All that a method stores behind one pointer of the struct is one mistake. */
    const struct audit_place *place = &finding.place;
    uintptr_t key = audit_pair(audit_pair((uintptr_t)subject->type, place->steps[0].offset),
                               place->step_count == 1 ? 0 : (uintptr_t)call->method);
    struct lapse *lapse = audit_table_get(&lapses, key);
    if (!lapse)
        audit_table_put(&lapses, key, lapse = audit_new(sizeof *lapse));
    if (lapse->is_proven || !audit_is_sampled(++lapse->count) ||
        (lapse->count > 1 && !audit_can_afford(AUDIT_REPEAT)))
        return;

    char referent[80];
    snprintf(referent, sizeof referent, "%s", class_name_of(target));
    bool is_elsewhere = has_barrier_elsewhere(subject, target);
    uint64_t started = audit_start_spending();
    lapse->is_proven = finding.is_proven =
        !is_kept_by(subject->object, target, false) && !is_permanent(target);
    audit_stop_spending(started);
    finding.referent = referent;
    finding.stored_by = call->method->name;
    finding.evidence = evidence_for(call->method, finding.is_proven, is_elsewhere);
    finding.cure =
        "Store with RB_OBJ_WRITE(holder, &field, value), where the holder is the object "
        "whose dmark function marks the field. After a memcpy or a store into a table, call "
        "RB_OBJ_WRITTEN(holder, Qundef, value) for each value.";
    audit_record_finding(&finding);
}

static void check(const struct call *call, const struct subject *subject, const struct watch *watch)
{
    enum { FEW = 32, MAX_REPORTS = 16 };
    static values after;
    after.count = 0;
    each_marked(subject->object, add_after, &after);
    size_t same = 0;
    while (same < after.count && same < watch->before.count &&
           after.items[same] == watch->before.items[same])
        same++;
    /* After a compaction, old edges have new addresses. */
    if (same == after.count || watch->announced.count == MAX_ANNOUNCED ||
        watch->compactions != ruby.rb_gc_stat(compactions_key))
        return;

    struct audit_table known = {0};
    bool is_many = after.count - same > FEW;
    for (size_t i = 0; is_many && i < watch->before.count + watch->announced.count; i++) {
        VALUE value = i < watch->before.count ? watch->before.items[i]
                                              : watch->announced.items[i - watch->before.count];
        if (value)
            audit_table_put(&known, value, &known);
    }
    for (size_t i = same, reports = 0; i < after.count && reports < MAX_REPORTS; i++) {
        VALUE target = after.items[i];
        bool is_known =
            is_many ? audit_table_get(&known, target) != NULL
                    : count_of(&watch->announced, target) || count_of(&watch->before, target);
        if (is_known || target == subject->object || is_left_to_another(watch, target) ||
            !is_protected(subject->object) || !is_object(target))
            continue;
        report(call, subject, target);
        reports++;
        /* A report may finish a collection. */
        if (watch->compactions != ruby.rb_gc_stat(compactions_key))
            break;
    }
    audit_table_clear(&known);
}

void check_subjects(const struct call *call)
{
    for (const struct subject *subject = call->subjects;
         subject < call->subjects + call->subject_count; subject++) {
        struct watch *watch = &watches.items[subject->watch % MAX_WATCHES];
        if (subject->watch && watch->serial == subject->watch) {
            check(call, subject, watch);
            release(watch);
        }
    }
}
