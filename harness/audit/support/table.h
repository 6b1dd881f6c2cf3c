/* A map from words other than zero to pointers other than NULL. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct audit_table {
    struct audit_entry {
        uintptr_t key;
        void *value;
    } * entries;
    size_t count, capacity;
};

static inline uint64_t audit_hash(uintptr_t key)
{
    return key * 0x9e3779b97f4a7c15 >> 32;
}

/* One key for two words. With 64 bits, two pairs do not meet by chance. */
static inline uintptr_t audit_pair(uintptr_t first, uintptr_t second)
{
    uintptr_t mixed = first * 0xff51afd7ed558ccd;
    return ((mixed ^ mixed >> 32) + second) * 2 + 1;
}

void *audit_table_get(const struct audit_table *table, uintptr_t key);
void audit_table_put(struct audit_table *table, uintptr_t key, void *value);
/* Removes the key, and returns what it had. */
void *audit_table_take(struct audit_table *table, uintptr_t key);
void audit_table_clear(struct audit_table *table);

/* Zeroed memory for the audit's own use, and a copy of a string. They exit if memory runs out. */
__attribute__((returns_nonnull)) void *audit_new(size_t bytes);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *audit_format(const char *format, ...);
