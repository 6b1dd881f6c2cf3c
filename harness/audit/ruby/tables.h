/* The st_tables that extensions make. Ruby allocates their memory, so the allocation hooks miss it.
 * Each is noted as two blocks: the table itself, and its array of entries. */
#pragma once

#include "audit/ruby/types.h"

/* For the functions that make a table, and those that may give it a larger array. */
extern const struct audit_hook table_hooks[];

/* Replaces each key and value, as rb_gc_update_tbl_refs does. It takes any st_table. */
void update_table(struct st_table *table, VALUE (*new_place)(VALUE));

/* ---- These take any block, and need the blocks' lock ---- */

bool is_live_in_table(const struct audit_block *block, size_t offset);
bool is_table_key(const struct audit_block *block, size_t offset);

/* Zero for a word of a table that is not the key or the value of a live entry. */
static inline VALUE read_word(const struct audit_block *block, size_t offset)
{
    return !block->table || is_live_in_table(block, offset) ? *audit_word_at(block, offset) : 0;
}

/* Makes a place that leads into a table end at the pointer to it, since entries come and go. */
void end_at_table(const struct audit_block *block, size_t offset, struct audit_place *place);
/* A static of the extension that points to the block's table, or NULL. */
const void *static_for_table(const struct audit_block *block, const struct extension *extension);
