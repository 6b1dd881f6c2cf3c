#include "audit/ruby/bytes.h"

#include "audit/ruby/types.h"
#include "audit/support/budget.h"
#include "audit/support/copy.h"

#include <stdio.h>
#include <stdlib.h>

/* Ruby collects after some thousands of new objects, or after 16 to 32 MiB that it knows of. So
 * unreported memory matters only in heavy objects. It is proven by a few that are very heavy, or by
 * a pile that would have brought a collection. */
enum {
    HEAVY_BYTES = 32 << 10,
    VERY_HEAVY_BYTES = 256 << 10,
    FEW_OBJECTS = 4,
    PILE_BYTES = 32 << 20,
    LEAST_BYTES = 1 << 20, /* for a type to be mentioned */
    MAX_TYPES = 64,
};

static _Thread_local struct {
    int64_t added, removed;
} reported;
/* What was reported outside any call, or in one that had no native object, may be any type's. */
static _Atomic int64_t unclaimed_bytes;

static void hook_adjust(ssize_t bytes)
{
    if (bytes < 0)
        reported.removed -= bytes;
    else if (audit_thread.method)
        reported.added += bytes;
    else
        unclaimed_bytes += bytes;
    if (!audit_is_copy)
        ruby.rb_gc_adjust_memory_usage(bytes);
}

const struct audit_hook reporting_hooks[] = {{"rb_gc_adjust_memory_usage", hook_adjust}, {0}};

/* ---- In the copy ---- */

struct weights {
    struct weight {
        struct type *type;
        uint64_t objects, bytes; /* of the heavy ones */
    } items[MAX_TYPES];
    unsigned count;
};

struct weighing {
    const struct extension *extension;
    SC_ARRAY(VALUE) objects;
};

static void gather(VALUE object, void *context)
{
    struct weighing *weighing = context;
    const struct type *type = type_of(object);
    if (type && type->extension == weighing->extension && !type->has_unreported_memory)
        sc_push(&weighing->objects, object);
}

static void weigh(VALUE object, struct weights *weights)
{
    struct data data = data_of(object);
    struct type *type = type_of(object);
    if (!data.start || !data.free)
        return;
    struct audit_thread before = audit_thread;
    int64_t removed = reported.removed;
    if ((intptr_t)data.free != -1) /* RUBY_DEFAULT_FREE */
        data.free(data.start);
    else if (!data.is_embedded)
        free(data.start);
    int64_t plain = before.plain_bytes - audit_thread.plain_bytes;
    int64_t known = before.managed_bytes - audit_thread.managed_bytes + reported.removed - removed;
    if (plain < HEAVY_BYTES || known >= plain / 2)
        return;

    unsigned i = 0;
    while (i < weights->count && weights->items[i].type != type)
        i++;
    if (i == MAX_TYPES)
        return;
    weights->count += i == weights->count;
    weights->items[i].type = type;
    weights->items[i].objects++;
    weights->items[i].bytes += (uint64_t)plain;
}

/* ---- In the program ---- */

static void report(const struct weight *weight, const struct method *method)
{
    struct type *type = weight->type;
    uint64_t told = type->reported_bytes + (uint64_t)unclaimed_bytes;
    if (told >= weight->bytes / 2 || weight->bytes < LEAST_BYTES)
        return;
    /* An extension that reports memory may do so in a later call, for its first few objects. */
    if (weight->objects < FEW_OBJECTS &&
        audit_imports(&type->extension->module, "rb_gc_adjust_memory_usage"))
        return;
    char evidence[256];
    snprintf(evidence, sizeof evidence,
             "%llu of its objects kept %llu KiB each from malloc, which only their free function "
             "gave back. By then the collector had been told of %llu KiB.",
             (unsigned long long)weight->objects,
             (unsigned long long)(weight->bytes / weight->objects >> 10),
             (unsigned long long)(told >> 10));
    struct audit_finding finding = finding_about(type, AUDIT_UNREPORTED_MEMORY);
    type->has_unreported_memory = finding.is_proven =
        weight->objects >= FEW_OBJECTS &&
        (weight->bytes >= PILE_BYTES || weight->bytes / weight->objects >= VERY_HEAVY_BYTES);
    /* The first name stays, so that a proof replaces the suspicion. */
    if (!type->allocated_by)
        type->allocated_by = method;
    finding.stored_by = type->allocated_by->name;
    finding.evidence = evidence;
    finding.cure = "Allocate with ruby_xmalloc. Or call rb_gc_adjust_memory_usage with the size "
                   "after allocating, and with its negative in the type's dfree function.";
    audit_record_finding(&finding);
}

static void weigh_objects(const struct method *method)
{
    static const struct audit_experiment experiment = {2000, .survives_calls = true};
    struct weights weights;
    struct weights *shared = audit_fork_copy(&experiment, &weights, sizeof weights);
    if (shared) {
        struct weighing weighing = {.extension = method->extension};
        each_object(gather, &weighing);
        SC_EACH (object, &weighing.objects)
            weigh(*object, shared);
        audit_end_copy();
    }
    for (unsigned i = 0; i < weights.count; i++)
        if (weights.items[i].objects && weights.items[i].type->grown_by)
            report(&weights.items[i], weights.items[i].type->grown_by);
}

void start_counting_bytes(struct call *call)
{
    call->plain_bytes = audit_thread.plain_bytes;
    call->reported_bytes = reported.added;
    last_type_made = NULL;
}

static void credit(struct type *type, const struct method *method, int64_t kept, int64_t added)
{
    type->reported_bytes += (uint64_t)added;
    if (kept > type->most_kept) {
        type->most_kept = kept;
        type->grown_by = method;
    }
}

void finish_counting_bytes(const struct call *call)
{
    struct method *method = call->method;
    int64_t kept = audit_thread.plain_bytes - call->plain_bytes;
    int64_t added = reported.added - call->reported_bytes;
    if (kept <= 0 && added <= 0)
        return;
    /* It is not known which of them the bytes are for, so each gets the benefit of the doubt. */
    for (unsigned i = 0; i < call->subject_count; i++)
        credit(call->subjects[i].type, method, kept, added);
    if (last_type_made)
        credit(last_type_made, method, kept, added);
    else if (!call->subject_count)
        unclaimed_bytes += added;

    method->kept_bytes += kept > added ? (uint64_t)(kept - added) : 0;
    if (method->kept_bytes < LEAST_BYTES || method->kept_bytes < 2 * method->weighed_bytes)
        return;
    method->weighed_bytes = method->kept_bytes;
    /* If most of it has been freed again, nothing is piling up. */
    uint64_t held = audit_plain_bytes();
    if (held >= LEAST_BYTES && held >= method->kept_bytes / 2 && audit_can_afford(AUDIT_FIRST)) {
        uint64_t started = audit_start_spending();
        weigh_objects(method);
        audit_stop_spending(started);
    }
}
