#include "audit/support/table.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *audit_new(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        err(2, "sweepcheck audit: cannot allocate %zu bytes", bytes);
    return memory;
}

char *audit_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        err(2, "sweepcheck audit: cannot allocate a name");
    va_end(arguments);
    return text;
}

/* The key's entry, or the empty one where it would go. */
static struct audit_entry *entry_for(const struct audit_table *table, uintptr_t key)
{
    size_t mask = table->capacity - 1, at = audit_hash(key) & mask;
    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & mask;
    return &table->entries[at];
}

void *audit_table_get(const struct audit_table *table, uintptr_t key)
{
    return table->count ? entry_for(table, key)->value : NULL;
}

static void grow(struct audit_table *table)
{
    struct audit_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 64;
    table->entries = audit_new(table->capacity * sizeof *table->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *entry_for(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void audit_table_put(struct audit_table *table, uintptr_t key, void *value)
{
    if (table->count * 2 >= table->capacity)
        grow(table);
    struct audit_entry *entry = entry_for(table, key);
    table->count += !entry->key;
    *entry = (struct audit_entry){key, value};
}

void *audit_table_take(struct audit_table *table, uintptr_t key)
{
    void *value = audit_table_get(table, key);
    if (!value)
        return NULL;
    /* Later entries of the run move up into the hole, unless that puts them before their home. */
    size_t mask = table->capacity - 1, hole = (size_t)(entry_for(table, key) - table->entries);
    for (size_t at = (hole + 1) & mask; table->entries[at].key; at = (at + 1) & mask) {
        if (((at - audit_hash(table->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            table->entries[hole] = table->entries[at];
            hole = at;
        }
    }
    table->entries[hole] = (struct audit_entry){0};
    table->count--;
    return value;
}

void audit_table_clear(struct audit_table *table)
{
    free(table->entries);
    *table = (struct audit_table){0};
}
