#include "audit/ruby/words.h"

#include "audit/ruby/tables.h"
#include "audit/support/budget.h"
#include "audit/support/table.h"

#include <stdlib.h>
#include <string.h>

enum { NEWEST_BLOCKS = 512, NEWEST_WORDS = 32 << 10 };

static struct audit_table sites, addresses;

void note_number(VALUE argument)
{
    if (argument & 1 && is_object(argument >> 1))
        audit_table_put(&addresses, argument >> 1, &addresses);
}

void each_block_near(const struct call *call, void (*visit)(struct audit_block *, void *context),
                     void *context)
{
    static unsigned scan;
    scan++;
#define VISIT_ONCE(block)                                                                          \
    ((block)->scan != scan ? (block)->scan = scan, visit(block, context) : (void)0)
    audit_lock_blocks();
    SC_EACH (block, &call->method->extension->statics)
        VISIT_ONCE(*block);
    for (unsigned i = 0; i < call->subject_count; i++) {
        struct audit_block *own = block_of(call->subjects[i].object, call->subjects[i].type);
        struct audit_owned owned = {0};
        if (own)
            audit_find_owned(own, &owned);
        for (unsigned j = 0; j < owned.count; j++)
            VISIT_ONCE(owned.items[j].block);
    }
    size_t blocks = 0, words = 0;
    for (struct audit_block *block = audit_newest_block();
         block && blocks++ < NEWEST_BLOCKS && words < NEWEST_WORDS; block = block->older) {
        const struct method *maker = block->method;
        if (block->storage != AUDIT_STATIC && maker &&
            maker->extension == call->method->extension) {
            words += audit_word_count(block);
            VISIT_ONCE(block);
        }
    }
    audit_unlock_blocks();
}

struct scan {
    const struct call *call;
    struct method *stored_by;
    struct audit_table pinned; /* by the call's subjects */
    SC_ARRAY(struct audit_word) words;
};

static struct site *site_for(const struct scan *scan, const struct audit_block *block,
                             size_t offset)
{
    /* The elements of an array at a struct's end share a site. */
    enum { MAX_FIELD_OFFSET = 8192 };
    const struct type *type = block->type;
    struct method *method = scan->stored_by ? scan->stored_by : block->method;
    uintptr_t key =
        block->storage == AUDIT_STATIC ? (uintptr_t)audit_word_at(block, offset)
        : block->table ? audit_pair(audit_pair((uintptr_t)block->allocator, (uintptr_t)method),
                                    is_table_key(block, offset))
        : type ? audit_pair((uintptr_t)type, offset < MAX_FIELD_OFFSET ? offset : MAX_FIELD_OFFSET)
               : audit_pair((uintptr_t)block->allocator, (uintptr_t)method);
    struct site *site = audit_table_get(&sites, key);
    if (!site) {
        site = audit_new(sizeof *site);
        site->extension = type ? type->extension : scan->call->method->extension;
        audit_table_put(&sites, key, site);
    }
    if (!site->stored_by)
        site->stored_by = scan->stored_by;
    return site;
}

static void note_pinned(VALUE target, enum edge_manner manner, void *pinned)
{
    if (manner == EDGE_PINS)
        audit_table_put(pinned, target, pinned);
}

static struct audit_word new_word(struct scan *scan, const struct audit_block *block, size_t offset,
                                  VALUE value)
{
    struct site *site = site_for(scan, block, offset);
    /* Most references are simply marked, and this spares them a census. */
    if (audit_table_get(&scan->pinned, value) || audit_table_get(&addresses, value))
        return (struct audit_word){offset, value, site, scan->stored_by, NULL};
    site->stores++;
    site->unsafe_words++;
    site->extension->needs_census |= is_due(site);
    site->extension->has_fresh_word |=
        site->state == SITE_EXPOSED && audit_is_sampled(site->stores);
    return (struct audit_word){offset, value, site, scan->stored_by, &site->unsafe_words};
}

/* A word that has not changed is kept even if its object has died. */
static void scan_block(struct audit_block *block, void *context)
{
    struct scan *scan = context;
    if (!is_current(block))
        return;
    scan->words.count = 0;
    size_t known = 0, count = audit_word_count(block);
    for (size_t i = 0; i < count; i++) {
        VALUE value = ((const VALUE *)block->start)[i];
        size_t offset = i * sizeof value;
        if (!may_be_object(value) || !read_word(block, offset))
            continue;
        while (known < block->words.count && block->words.items[known].offset < offset)
            known++;
        if (known < block->words.count && block->words.items[known].offset == offset &&
            block->words.items[known].value == value) {
            sc_push(&scan->words, block->words.items[known]);
            block->words.items[known].tally = NULL;
        } else if (is_object(value)) {
            sc_push(&scan->words, new_word(scan, block, offset, value));
        }
    }
    SC_EACH (word, &block->words)
        audit_drop_word(word);
    block->words.count = scan->words.count;
    if (scan->words.count > block->words.capacity) {
        /* Most blocks have one or two, and there may be millions of them. */
        free(block->words.items);
        block->words.capacity = scan->words.count;
        block->words.items = audit_new(scan->words.count * sizeof *scan->words.items);
    }
    if (scan->words.count)
        memcpy(block->words.items, scan->words.items,
               scan->words.count * sizeof *scan->words.items);
}

void scan_words(const struct call *call, struct method *stored_by)
{
    struct scan scan = {.call = call, .stored_by = stored_by};
    for (unsigned i = 0; i < call->subject_count; i++)
        each_marked(call->subjects[i].object, note_pinned, &scan.pinned);
    each_block_near(call, scan_block, &scan);
    audit_table_clear(&scan.pinned);
    free(scan.words.items);
}

void each_word(const struct extension *extension,
               bool (*visit)(struct audit_block *, struct audit_word *, void *context),
               void *context)
{
    for (struct audit_block *block = audit_newest_block(); block; block = block->older) {
        if (!block->words.count || !is_current(block))
            continue;
        SC_EACH (word, &block->words) {
            const struct site *site = word->site;
            if (site->extension == extension && read_word(block, word->offset) == word->value &&
                !visit(block, word, context))
                return;
        }
    }
}

struct audit_place place_in_object(const struct audit_owned *owned, unsigned index, size_t offset,
                                   const struct method *stored_by)
{
    const struct audit_block *own = owned->items[0].block;
    const struct type *type = own->type;
    const struct method *made_by = own->method;
    struct audit_place place = {
        .methods = {made_by ? made_by->function : NULL, stored_by ? stored_by->function : NULL}};
    memcpy(place.functions, type->functions, sizeof place.functions);
    audit_trace_steps(owned, index, offset, &place);
    end_at_table(owned->items[index].block, offset, &place);
    return place;
}

struct audit_word *find_word(const void *block_start, size_t offset)
{
    struct audit_block *block = audit_block_at(block_start);
    for (size_t i = 0; block && i < block->words.count; i++)
        if (block->words.items[i].offset == offset)
            return &block->words.items[i];
    return NULL;
}
