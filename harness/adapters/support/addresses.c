#include "addresses.h"

#define uthash_fatal(message) sc_fatal("the table of ids: %s", message)
#define HASH_FUNCTION(key, length, hash)                                                           \
    ((hash) = (unsigned)(*(const uintptr_t *)(key)*UINT64_C(0x9e3779b97f4a7c15) >> 32))
#include <uthash.h>

struct entry {
    uintptr_t address;
    sc_id id;
    UT_hash_handle hh;
    uintptr_t note[];
};

static struct entry *table;

static struct entry *find(uintptr_t address)
{
    struct entry *entry;
    HASH_FIND(hh, table, &address, sizeof address, entry);
    return entry;
}

static void enter(struct entry *entry, uintptr_t address)
{
    entry->address = address;
    HASH_ADD(hh, table, address, sizeof address, entry);
}

static void relocate(struct entry *entry, uintptr_t address)
{
    HASH_DEL(table, entry);
    if (address) {
        enter(entry, address);
    } else {
        sc_reclaimed(entry->id);
        free(entry);
    }
}

void *sc_address_add(uintptr_t address, sc_id id, size_t note_bytes)
{
    sc_address_reclaimed(address);
    struct entry *entry = calloc(1, sizeof *entry + note_bytes);
    if (!entry)
        uthash_fatal("out of memory");
    entry->id = id;
    enter(entry, address);
    return entry->note;
}

void *sc_address_note(uintptr_t address)
{
    struct entry *entry = find(address);
    return entry ? entry->note : NULL;
}

sc_id sc_address_id(uintptr_t address)
{
    if (!address)
        return 0;
    const struct entry *entry = find(address);
    return entry ? entry->id : UINT32_MAX;
}

void sc_address_reclaimed(uintptr_t address)
{
    struct entry *entry = find(address);
    if (entry)
        relocate(entry, 0);
}

void sc_addresses_update(uintptr_t (*locate)(uintptr_t address, void *note))
{
    /* A moved entry goes to the end of the list, so the count keeps it from being seen twice. */
    struct entry *entry = table;
    for (unsigned left = HASH_COUNT(table); left > 0; left--) {
        struct entry *next = entry->hh.next;
        uintptr_t address = locate(entry->address, entry->note);
        if (address != entry->address)
            relocate(entry, address);
        entry = next;
    }
}
