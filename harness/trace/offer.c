#include "trace/offer.h"

#include "base/text.h"

#include <string.h>

const char *sc_offer_name(const struct sc_offer *offer, enum sc_name_kind kind, uint32_t index)
{
    return index < offer->names[kind].count ? offer->names[kind].items[index] : "?";
}

int sc_offer_find(const struct sc_offer *offer, enum sc_name_kind kind, const char *name)
{
    for (uint32_t index = 0; index < offer->names[kind].count; index++)
        if (strcmp(offer->names[kind].items[index], name) == 0)
            return (int)index;
    return -1;
}

bool sc_offer_lookup(const struct sc_offer *offer, enum sc_name_kind kind, const char *name,
                     unsigned *index, struct sc_error *error)
{
    static const char *const kinds[] = {"shape", "store path", "slot", "place",
                                        "mode",  "setting",    "tier", "phase"};
    int found = sc_offer_find(offer, kind, name);
    *index = (unsigned)found;
    if (found >= 0)
        return true;
    struct sc_nearest nearest = {.word = name};
    for (uint32_t other = 0; other < offer->names[kind].count; other++)
        sc_consider(&nearest, offer->names[kind].items[other]);
    return sc_refuse_unknown(error, kinds[kind], &nearest);
}

const char *sc_slot_kind(const struct sc_offer *offer, int32_t label)
{
    return label >= 0 ? "element" : sc_offer_name(offer, SC_SLOT_NAMES, (uint32_t)(-1 - label));
}

struct bit_name {
    uint32_t bit;
    const char *name;
};

static const char *name_of(const struct bit_name *names, size_t count, uint32_t bit)
{
    for (size_t i = 0; i < count; i++)
        if (names[i].bit == bit)
            return names[i].name;
    return NULL;
}

const char *sc_ability_name(uint32_t bit)
{
    static const struct bit_name names[] = {
        {SC_GENERATIONS, "generations"},
        {SC_STEPS, "incremental steps"},
        {SC_COMPACTION, "compaction"},
        {SC_CONSERVATIVE, "conservative roots"},
        {SC_MOVING, "moving"},
        {SC_NEEDS_BARRIER, "a write barrier"},
        {SC_RECLAMATION, "reclamation events"},
        {SC_RESURRECTION, "resurrection"},
        {SC_HOLDERS_FIRST, "ordered finalizers"},
        {SC_COUNTS_BUFFERS, "an external-memory hint"},
        {SC_RETURNS_MEMORY, "memory given back"},
        {SC_VERIFIES_EVERY_EDGE, "a verifier of every edge"},
        {SC_SLOW_MAJORS, "slow majors"},
        {SC_SLOW_STEPS, "slow steps"},
        {SC_COLLECTS_INSIDE, "collections inside a call"},
        {SC_FIXED_LIMIT, "a heap limit set at start-up"},
        {SC_HOLDS, "holds"},
        {SC_HIDDEN_HOLDS, "holds on the C stack"},
        {SC_COROUTINES, "coroutines"},
        {SC_BARE_BARRIERS, "a barrier apart from its store"},
        {SC_VERIFIER, "a verifier"},
        {SC_FINALIZERS, "finalizers"},
        {SC_BUFFERS, "external buffers"},
        {SC_BUFFER_TOTAL, "an external-memory total"},
        {SC_IDENTITY, "object identity"},
        {SC_AUTOMATIC, "automatic collection"},
        {SC_MODES, "mode changes"},
        {SC_HEAP_LIMIT, "a heap limit"},
        {SC_ALLOCATION_FAILURE, "allocation failure"},
        {SC_LOCATIONS, "object locations"},
        {SC_THREADS, "threads"},
        {SC_PARALLEL, "calls that overlap"},
    };
    return name_of(names, SC_COUNT(names), bit);
}

const char *sc_trait_name(uint32_t bit)
{
    static const struct bit_name names[] = {
        {SC_UNPROTECTED, "unprotected"},     {SC_PAYLOAD, "payload"},
        {SC_OWNS_BUFFER, "buffer-owning"},   {SC_FINALIZABLE, "finalizable"},
        {SC_UNPROTECTABLE, "unprotectable"}, {SC_COROUTINE, "coroutine"},
        {SC_ROOTED_STACK, "rooted-stack"},   {SC_UNREGISTERED_STACK, "unregistered-stack"},
        {SC_UNWATCHED, "unwatched"},         {SC_HOLDER, "holder"},
        {SC_SEQUENCE, "sequence"},           {SC_WEAK_HOLDER, "weak"},
        {SC_EPHEMERON, "ephemeron"},         {SC_RAW_HOLDER, "raw-writable"},
        {SC_PROTECTED, "protected"},         {SC_LARGE, "large"},
        {SC_PINNABLE, "pinnable"},           {SC_SETTABLE_EPHEMERON, "settable ephemeron"},
        {SC_THREAD_BOUND, "thread-bound"},
    };
    return name_of(names, SC_COUNT(names), bit);
}
