/* Ids by address, for runtimes whose own kinds of object have no room for one. The table is in
 * plain malloc memory, which no collector scans or counts. Compile addresses.c into the worker. */
#pragma once

#include "sweepcheck/adapter.h"

/* Returns `note_bytes` of zeroed memory for the adapter's use, which last as long as the entry.
 * An object that is still listed at that address has lost its memory, and is reported. */
void *sc_address_add(uintptr_t address, sc_id id, size_t note_bytes);
void *sc_address_note(uintptr_t address); /* NULL if no object is there */

/* 0 for address 0. Where no object is, an id that none has. */
sc_id sc_address_id(uintptr_t address);

/* Reports the object at that address, if there is one, and forgets it. */
void sc_address_reclaimed(uintptr_t address);

/* Asks where each object is now. Those for which the answer is 0 are reported and forgotten. */
void sc_addresses_update(uintptr_t (*locate)(uintptr_t address, void *note));
