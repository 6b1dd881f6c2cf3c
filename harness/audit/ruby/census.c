#include "audit/ruby/census.h"

#include "audit/ruby/tables.h"
#include "audit/support/copy.h"
#include "audit/support/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_PER_SITE = 8, MAX_HOLDERS_SEARCHED = 4096 };
enum { IMEMO_ENVIRONMENT = 0, IMEMO_FUNCTION = 4, IMEMO_MEMO = 5, IMEMO_BUFFER = 8 };

/* What is known of one referent. */
struct referent {
    bool is_pinned, is_on_stack;
    VALUE moved_to;
};

/* All of this exists only in a copy. */
static struct audit_table referents;
static SC_ARRAY(VALUE) natives;      /* the extensions' objects */
static struct audit_table originals; /* by where they are pretended to have moved */
static struct audit_table global_objects;

/* ---- Who pins what ---- */

static unsigned imemo_kind(VALUE object)
{
    return word_of(object, 0) >> 12 & 0xf;
}

static bool is_stack(VALUE object)
{
    return has_type_name(object, "VM/thread") || has_type_name(object, "fiber") ||
           has_type_name(object, "continuation");
}

/* Ruby's own types count as pinning all that they mark, which can hide a mistake but never makes
 * one up. These common ones are known to pin nothing that an extension could rely on. */
static bool pins_nothing(VALUE object)
{
    static const char *const names[] = {"proc",          "binding",           "method",
                                        "enumerator",    "VM/cc_table",       "VM/managed_id_table",
                                        "VM/shape_tree", "VM/concurrent_set", "VM/marked_id_table"};
    for (size_t i = 0; i < SC_COUNT(names); i++)
        if (has_type_name(object, names[i]))
            return audit_module_has(&ruby.module, data_of(object).type);
    return false;
}

static void note_pin(VALUE target, enum edge_manner manner, void *context)
{
    (void)context;
    struct referent *referent = manner == EDGE_PINS ? audit_table_get(&referents, target) : NULL;
    if (referent)
        referent->is_pinned = true;
}

static void note_stack(VALUE target, enum edge_manner manner, void *context)
{
    (void)context;
    struct referent *referent = manner == EDGE_PINS ? audit_table_get(&referents, target) : NULL;
    if (referent)
        referent->is_on_stack = true;
}

static void find_pins(VALUE object, void *context)
{
    each_pinned_variable(object, note_pin, context);
    if (kind_of(object) == T_DATA) {
        if (!audit_module_has(&ruby.module, data_of(object).type))
            sc_push(&natives, object);
        if (!pins_nothing(object))
            each_marked(object, is_stack(object) ? note_stack : note_pin, context);
    } else if (kind_of(object) == T_IMEMO) {
        unsigned kind = imemo_kind(object);
        if (kind == IMEMO_FUNCTION || kind == IMEMO_MEMO || kind == IMEMO_BUFFER)
            each_edge(object, note_pin, context);
    } else if (kind_of(object) == T_HASH && compares_by_identity(object)) { /* it pins its keys */
        each_edge(object, note_pin, context);
    }
}

/* ---- Who keeps what alive ---- */

static void note_global(VALUE target, enum edge_manner manner, void *context)
{
    SC_ARRAY(VALUE) *queue = context;
    VALUE original = (VALUE)audit_table_get(&originals, target);
    target = original ? original : target;
    if (manner != EDGE_GUESS && !audit_table_get(&global_objects, target)) {
        audit_table_put(&global_objects, target, queue);
        sc_push(queue, target);
    }
}

/* Whether it can be reached without any local variable. */
static bool is_global(VALUE target)
{
    if (!global_objects.count) {
        SC_ARRAY(VALUE) queue = {0};
        each_root(false, note_global, &queue);
        while (queue.count) {
            VALUE next = queue.items[--queue.count];
            if (is_object(next) && !is_stack(next) &&
                !(kind_of(next) == T_IMEMO && imemo_kind(next) == IMEMO_ENVIRONMENT))
                each_edge(next, note_global, &queue);
        }
        free(queue.items);
    }
    return audit_table_get(&global_objects, target);
}

struct keeper_search {
    VALUE target;
    bool is_found;
};

static void note_keeper(VALUE target, enum edge_manner manner, void *context)
{
    struct keeper_search *search = context;
    search->is_found |= manner != EDGE_GUESS && target == search->target;
}

/* 4.0 keeps registered objects in lists. */
static void try_keeper(VALUE object, void *search)
{
    if (is_module(object) || has_type_name(object, "VM/pin_array_list"))
        each_edge(object, note_keeper, search);
}

bool is_permanent(VALUE object)
{
    struct keeper_search search = {object, is_module(object) || is_immortal_symbol(object)};
    if (!search.is_found)
        each_root(false, note_keeper, &search);
    if (!search.is_found)
        each_object(try_keeper, &search);
    return search.is_found;
}

/* ---- A pretended move ---- */

static VALUE pretended_place(VALUE word)
{
    const struct referent *referent = audit_table_get(&referents, word);
    return referent && referent->moved_to ? referent->moved_to : word;
}

static VALUE hook_location(VALUE object)
{
    VALUE place = pretended_place(object);
    return place != object ? place : ruby.rb_gc_location(object);
}

static void hook_update_table(struct st_table *table)
{
    if (table && referents.count)
        update_table(table, pretended_place);
    else
        ruby.rb_gc_update_tbl_refs(table);
}

const struct audit_hook location_hooks[] = {
    {"rb_gc_location", hook_location},
    {"rb_gc_update_tbl_refs", hook_update_table},
    {0},
};

/* A compaction function may read the object at its new place. */
static void move(VALUE object, struct referent *referent)
{
    size_t bytes = ruby.is_3_1 ? SLOT_BYTES : ruby.rb_gc_obj_slot_size(object);
    if (referent->moved_to)
        return;
    referent->moved_to = (VALUE)memcpy(audit_new(bytes), (void *)object, bytes);
    audit_table_put(&originals, referent->moved_to, (void *)object);
}

static void update_references(VALUE object)
{
    struct data data = data_of(object);
    if (!data.start)
        return;
    for (const size_t *offset = data.offsets; offset && *offset != SIZE_MAX; offset++) {
        VALUE *word = (VALUE *)((char *)data.start + *offset);
        *word = hook_location(*word);
    }
    if (data.compact)
        data.compact(data.start);
}

/* ---- Judging ---- */

/* What a judgement needs that stays in the copy. */
struct inquiry {
    struct judgement *judgement;
    struct audit_block *block;
    VALUE value, holder;
    enum verdict verdict;
    bool is_kept;
};

static bool is_library_block(const struct audit_block *block, const struct extension *extension)
{
    struct audit_module module;
    const void *origin = block->storage == AUDIT_STATIC ? block->start : block->allocator;
    /* `new` in C++ allocates from the standard library's code. */
    return !block->type && !audit_module_has(&extension->module, origin) &&
           audit_module_at(origin, &module) && !strstr(module.path, "/libstdc++");
}

static bool try_holder(struct inquiry *inquiry, VALUE object)
{
    const struct audit_block *block = inquiry->block;
    if (block->type && data_of(object).start != block->start)
        return false;
    struct type *type = type_of(object);
    struct audit_block *own = type ? block_of(object, type) : NULL;
    if (!own || type->extension != inquiry->judgement->site->extension)
        return false;
    struct audit_owned owned;
    audit_find_owned(own, &owned);
    for (unsigned i = 0; i < owned.count; i++) {
        if (owned.items[i].block == block) {
            inquiry->holder = object;
            inquiry->judgement->type = type;
            inquiry->judgement->place = place_in_object(&owned, i, inquiry->judgement->offset,
                                                        inquiry->judgement->stored_by);
            return true;
        }
    }
    return false;
}

static void find_place(struct inquiry *inquiry)
{
    struct judgement *judgement = inquiry->judgement;
    const struct audit_block *block = inquiry->block;
    judgement->is_library = is_library_block(block, judgement->site->extension);
    if (block->storage == AUDIT_STATIC) {
        judgement->place.static_word = audit_word_at(block, judgement->offset);
        return;
    }
    size_t limit = judgement->is_library ? 0 : block->type ? SIZE_MAX : MAX_HOLDERS_SEARCHED;
    for (size_t i = 0; i < natives.count && i < limit; i++)
        if (try_holder(inquiry, natives.items[i]))
            return;
    judgement->place.static_word = static_for_table(block, judgement->site->extension);
    judgement->is_orphan = !judgement->place.static_word;
    judgement->type = block->type;
    judgement->place.steps[0] =
        (struct audit_step){judgement->offset, block->bytes, block->allocator};
    judgement->place.step_count = 1;
    end_at_table(block, judgement->offset, &judgement->place);
}

/* The block may have been freed, or the word's entry deleted from its table. */
static bool is_unchanged(const struct inquiry *inquiry)
{
    return audit_block_at(inquiry->judgement->block_start) == inquiry->block &&
           read_word(inquiry->block, inquiry->judgement->offset) == inquiry->value;
}

/* While another call of the extension runs, it may lend a value on its stack to native memory for
 * that long. Between calls, a stack holds a value only by the program's choice. */
static enum verdict judge_pins(struct inquiry *inquiry)
{
    const struct judgement *judgement = inquiry->judgement;
    const struct referent *referent = audit_table_get(&referents, inquiry->value);
    /* The walk has swept the garbage, and the block may have gone with it. */
    if (audit_block_at(judgement->block_start) != inquiry->block || !is_current(inquiry->block) ||
        !is_unchanged(inquiry))
        return VERDICT_SAFE;
    if (!is_object(inquiry->value))
        return VERDICT_DEAD;
    if (referent->is_pinned || is_immortal_symbol(inquiry->value))
        return VERDICT_SAFE;
    if (referent->is_on_stack && judgement->site->extension->running_calls)
        return VERDICT_IN_CALL;
    return VERDICT_NONE;
}

/* A table may be weak: a finalizer, or a hook on each freed object, deletes the entry. */
static bool may_be_weak_entry(const struct inquiry *inquiry)
{
    const struct audit_module *module = &inquiry->judgement->site->extension->module;
    return inquiry->block->table &&
           (has_finalizer(inquiry->value) || audit_imports(module, "rb_tracepoint_new"));
}

/* A word that follows its referent is still wrong if nothing keeps that alive. But a native object
 * may have a weak pointer to itself, which its free function clears. */
static enum verdict judge_move(const struct inquiry *inquiry)
{
    VALUE value = inquiry->value;
    if (!is_unchanged(inquiry) || has_finalizer(value))
        return inquiry->is_kept || type_of(value) || may_be_weak_entry(inquiry) || is_global(value)
                   ? VERDICT_SAFE
                   : VERDICT_UNMARKED;
    bool is_unmarked = inquiry->holder ? !inquiry->is_kept : !inquiry->judgement->is_orphan;
    /* A class has its constant to keep it alive. */
    return is_unmarked && !is_module(value) ? VERDICT_UNMARKED : VERDICT_UNPINNED;
}

static void note_marked(VALUE target, enum edge_manner manner, void *marked)
{
    if (manner == EDGE_MOVES && audit_table_get(&referents, target))
        audit_table_put(marked, target, marked);
}

/* The verdicts are written last, so a copy that ends early gives none. */
static _Noreturn void judge_all(struct census *census)
{
    static struct inquiry inquiries[MAX_JUDGEMENTS];
    for (unsigned i = 0; i < census->count; i++) {
        struct judgement *judgement = &census->judgements[i];
        struct audit_block *block = audit_block_at(judgement->block_start);
        VALUE value = *audit_word_at(block, judgement->offset);
        inquiries[i] = (struct inquiry){.judgement = judgement, .block = block, .value = value};
        audit_table_put(&referents, value, audit_new(sizeof(struct referent)));
    }
    audit_redirect(&ruby.module, (struct audit_hook[]){marking_hooks[0], {0}});
    each_object(find_pins, NULL);
    each_root(false, note_pin, NULL);
    each_root(true, note_stack, NULL);

    struct audit_table marked = {0};
    SC_EACH (object, &natives)
        each_marked(*object, note_marked, &marked);
    for (struct inquiry *inquiry = inquiries; inquiry < inquiries + census->count; inquiry++) {
        inquiry->verdict = judge_pins(inquiry);
        if (inquiry->verdict == VERDICT_NONE || inquiry->verdict == VERDICT_DEAD)
            find_place(inquiry);
        if (inquiry->verdict != VERDICT_NONE)
            continue;
        VALUE value = inquiry->value;
        snprintf(inquiry->judgement->referent, sizeof inquiry->judgement->referent, "%s",
                 class_name_of(value));
        inquiry->is_kept = audit_table_get(&marked, value) ||
                           (inquiry->holder && is_kept_by(inquiry->holder, value, true));
        move(value, audit_table_get(&referents, value));
    }
    SC_EACH (object, &natives)
        update_references(*object);
    for (struct inquiry *inquiry = inquiries; inquiry < inquiries + census->count; inquiry++)
        inquiry->judgement->verdict = inquiry->verdict ? inquiry->verdict : judge_move(inquiry);
    audit_end_copy();
}

static void add_judgement(struct census *census, const struct audit_block *block,
                          const struct audit_word *word)
{
    struct site *site = word->site;
    struct method *stored_by = word->stored_by ? word->stored_by : site->stored_by;
    census->judgements[census->count++] =
        (struct judgement){.block_start = block->start,
                           .offset = word->offset,
                           .site = site,
                           .stored_by = stored_by ? stored_by : block->method};
}

static bool sample_word(struct audit_block *block, struct audit_word *word, void *context)
{
    struct census *census = context;
    struct site *site = word->site;
    if (is_due(site) && word->tally && site->sampled_words++ < WORDS_PER_SITE)
        add_judgement(census, block, word);
    return census->count < MAX_JUDGEMENTS;
}

static const struct audit_experiment experiment = {.milliseconds = 5000, .survives_calls = true};

void judge_due_sites(const struct extension *extension, struct census *census)
{
    struct census *shared = audit_fork_copy(&experiment, census, sizeof *census);
    if (!shared)
        return;
    each_word(extension, sample_word, shared);
    if (!shared->count)
        audit_end_copy();
    judge_all(shared);
}

struct judgement judge_word(const void *block_start, size_t offset)
{
    static struct census census;
    struct census *shared = audit_fork_copy(&experiment, &census, sizeof census);
    if (!shared)
        return census.judgements[0];
    const struct audit_word *word = find_word(block_start, offset);
    if (!word || read_word(audit_block_at(block_start), offset) != word->value)
        audit_end_copy();
    add_judgement(shared, audit_block_at(block_start), word);
    judge_all(shared);
}
