/* What the dwarf_*.c files share. */
#pragma once

#include "base/text.h"
#include "supervisor/audit/debug.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#define EACH_CHILD(child, parent)                                                                  \
    for (Dwarf_Die child, *more = dwarf_child(parent, &(child)) ? NULL : &(child); more;           \
         more = dwarf_siblingof(more, more) ? NULL : more)

/* Bounds the recursion, whatever a damaged file says. */
enum { DEEPEST_ENTRY = 32 };

/* ---- dwarf_files.c ---- */

bool debug_covers(struct debug *debug, struct address address);
/* The function that was compiled to this address, and not one that was inlined there. */
bool debug_function_at(struct debug *debug, struct address address, Dwarf_Die *function);
/* The static variable that has a byte at this address, and which byte that is. */
bool debug_variable_at(struct debug *debug, struct address address, Dwarf_Die *variable,
                       uint64_t *offset);
/* The same from the table of symbols, or NULL. */
const char *debug_symbol_at(struct debug *debug, struct address address, uint64_t *offset);
/* Each adds "FILE:LINE" to the text, if it is known. */
void debug_add_declaration(Dwarf_Die *entry, char *text, size_t size);
void debug_add_instruction(struct debug *debug, struct address address, char *text, size_t size);

/* ---- dwarf_types.c ---- */

/* The type that an entry has, or points to, or is an array of; without typedefs and qualifiers. */
bool type_of(Dwarf_Die *entry, Dwarf_Die *type);
bool type_is_record(Dwarf_Die *type);
/* 0 if it is not known. */
uint64_t type_bytes(Dwarf_Die *type);
/* Whether a block of this size could be one record of the type, which may end in an open array. */
bool type_fills(Dwarf_Die *type, uint64_t block_bytes);

/* The way to a word, as C would write it. */
struct way {
    char text[512];
    Dwarf_Die type; /* of what it has come to */
    Dwarf_Die member;
    bool has_member, is_through_pointer;
};
/* Goes on to the word at this offset in what the way has come to. False if none starts there. */
bool way_enter(struct way *way, uint64_t offset);
/* The same in the block that it points to. */
bool way_follow(struct way *way, const struct step *step);
