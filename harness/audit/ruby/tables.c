#include "audit/ruby/tables.h"

#define CALLER __builtin_return_address(0)

/* 3.1 and 4.0 have the same layout. Deleting an entry changes only its hash, and the array is not
 * cleared, so old keys and values lie both between the bounds and outside them. */
struct entry {
    uintptr_t hash;
    VALUE key, value;
};
static const uintptr_t deleted_hash = UINTPTR_MAX;

struct st_table {
    unsigned char entry_power;
    const void *functions;
    size_t count;
    void *bins;
    size_t first, end;
    struct entry *entries;
};

void update_table(struct st_table *table, VALUE (*new_place)(VALUE))
{
    for (size_t i = table->first; i < table->end; i++) {
        struct entry *entry = &table->entries[i];
        if (entry->hash != deleted_hash)
            *entry = (struct entry){entry->hash, new_place(entry->key), new_place(entry->value)};
    }
}

/* ---- Words ---- */

static const struct audit_block *block_of_table(const struct st_table *table)
{
    const struct audit_block *block = audit_block_at(table);
    return block && block->table == table ? block : NULL;
}

bool is_live_in_table(const struct audit_block *block, size_t offset)
{
    const struct st_table *table = block->table;
    size_t index = offset / sizeof(struct entry);
    /* An extension may have copied the table's struct and freed it, which leaves the array. */
    return offset % sizeof(struct entry) != offsetof(struct entry, hash) && block_of_table(table) &&
           (char *)table->entries == block->start && index >= table->first && index < table->end &&
           table->entries[index].hash != deleted_hash;
}

bool is_table_key(const struct audit_block *block, size_t offset)
{
    return block->table && offset % sizeof(struct entry) == offsetof(struct entry, key);
}

void end_at_table(const struct audit_block *block, size_t offset, struct audit_place *place)
{
    enum { STEPS_INSIDE = 2 };
    if (!block->table)
        return;
    place->step_count = place->step_count > STEPS_INSIDE ? place->step_count - STEPS_INSIDE : 0;
    place->part = is_table_key(block, offset) ? "a key of an st_table" : "a value of an st_table";
}

const void *static_for_table(const struct audit_block *block, const struct extension *extension)
{
    SC_EACH (statics, &extension->statics) {
        void *const *words = (void *const *)(*statics)->start;
        for (size_t i = 0; block->table && i < audit_word_count(*statics); i++)
            if (words[i] == block->table)
                return &words[i];
    }
    return NULL;
}

/* ---- Hooks ---- */

static void note_part(struct st_table *table, void *start, size_t bytes, const void *allocator)
{
    audit_note_block(start, bytes, AUDIT_MANAGED, allocator);
    audit_block_at(start)->table = table;
}

/* The old array is forgotten when Ruby frees it. Tables that Ruby made, such as a Hash's, are not
 * followed. */
static void note_entries(struct st_table *table)
{
    audit_lock_blocks();
    const struct audit_block *block = block_of_table(table);
    if (block)
        note_part(table, table->entries, sizeof(struct entry) << table->entry_power,
                  block->allocator);
    audit_unlock_blocks();
}

/* The audit's lock does not keep another Ractor from changing its table during a scan. */
static struct st_table *note_table(struct st_table *table, const void *caller)
{
    if (!is_main_ractor())
        return table;
    audit_lock_blocks();
    note_part(table, table, sizeof *table, caller);
    note_entries(table);
    audit_unlock_blocks();
    return table;
}

/* The calling convention lets a function be given more arguments than it takes. */
#define HOOK_MAKER(name)                                                                           \
    static struct st_table *hook_##name(uintptr_t first, uintptr_t second)                         \
    {                                                                                              \
        return note_table(ruby.name(first, second), CALLER);                                       \
    }
#define HOOK_ADDER(name)                                                                           \
    static int hook_##name(struct st_table *table, VALUE key, uintptr_t third, uintptr_t fourth)   \
    {                                                                                              \
        const struct entry *before = table->entries;                                               \
        int result = ruby.name(table, key, third, fourth);                                         \
        if (table->entries != before)                                                              \
            note_entries(table);                                                                   \
        return result;                                                                             \
    }
RUBY_TABLE_MAKERS(HOOK_MAKER)
RUBY_TABLE_ADDERS(HOOK_ADDER)

#define LIST(name) {#name, hook_##name},
const struct audit_hook table_hooks[] = {RUBY_TABLE_MAKERS(LIST) RUBY_TABLE_ADDERS(LIST){0}};
