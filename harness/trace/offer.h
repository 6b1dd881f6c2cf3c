/* What an adapter offers, as plain data that can cross from the worker to the supervisor. */
#pragma once

#define SC_IMPLEMENTING_CASE_H
#include "sweepcheck/case.h"

enum { SC_MAX_SLOT_NAMES = 64, SC_NO_SLOT = -1 };

typedef char sc_name[SC_MAX_NAME + 1];

enum sc_name_kind {
    SC_SHAPE_NAMES,
    SC_PATH_NAMES,
    SC_SLOT_NAMES,
    SC_PLACE_NAMES,
    SC_MODE_NAMES,
    SC_SETTING_NAMES,
    SC_TIER_NAMES,
    SC_PHASE_NAMES,
};
enum { SC_NAME_KINDS = SC_PHASE_NAMES + 1 };

struct sc_names {
    uint32_t count;
    sc_name items[SC_MAX_PATHS];
};

struct sc_offer_slot {
    uint64_t accepts; /* a bit per shape */
    int32_t label;    /* as an operation spells it: SC_NAMED_SLOT(its index in SC_SLOT_NAMES) */
    uint32_t strength;
};

struct sc_offer_shape {
    uint32_t traits; /* enum sc_shape_flag and enum sc_trait */
    uint32_t min_elements, max_elements, max_objects;
    uint32_t named_count;
    struct sc_offer_slot element, named[SC_MAX_NAMED_SLOTS];
};

/* A store path, a load path or a block, in one tier. */
struct sc_offer_path {
    uint64_t shapes; /* a bit per shape */
    int32_t label;   /* of its named slot, or 0 for the elements */
    uint32_t effect; /* the kind of its operation */
    uint32_t flags;  /* only those that limit its use */
    bool is_concurrent, is_tiered;
    uint8_t own, tier; /* as the adapter numbers them */

    /* Of a block. A step is a slot's label, or SC_GAP. */
    bool allocates;
    uint8_t step_count;
    int16_t steps[SC_MAX_BLOCK_STEPS];
    uint32_t least_elements;
};
enum { SC_GAP = INT16_MAX };

struct sc_offer {
    char collector[256], version[256];
    char left_out[1024]; /* what sc_leave_out() was told, as one line */
    uint32_t abilities;  /* enum sc_declaration and enum sc_capability */
    uint32_t minors_to_promote, majors_to_settle;
    uint32_t mode_declares[SC_MAX_MODES];
    uint32_t setting, heap_limit; /* that this worker was started with */
    uint32_t limited_settings;    /* a bit for each that has a heap limit */
    uint32_t automatic_settings;  /* and for each that matters only to automatic collection */
    uint32_t major_microseconds;
    bool has_long_calls, reports_only_at_majors;
    struct sc_names names[SC_NAME_KINDS];
    struct sc_offer_shape shapes[SC_MAX_SHAPES];
    struct sc_offer_path paths[SC_MAX_PATHS];
};

static inline uint32_t sc_offer_count(const struct sc_offer *offer, enum sc_name_kind kind)
{
    return offer->names[kind].count;
}

/* "?" if out of range, since a broken collector can scribble on an operation. */
const char *sc_offer_name(const struct sc_offer *offer, enum sc_name_kind kind, uint32_t index);
/* -1 if absent. */
int sc_offer_find(const struct sc_offer *offer, enum sc_name_kind kind, const char *name);
struct sc_error;
bool sc_offer_lookup(const struct sc_offer *offer, enum sc_name_kind kind, const char *name,
                     unsigned *index, struct sc_error *error);

/* The settings that have no heap limit, less the default. */
static inline uint32_t sc_other_settings(const struct sc_offer *offer)
{
    uint64_t all = (UINT64_C(1) << sc_offer_count(offer, SC_SETTING_NAMES)) - 1;
    return (uint32_t)all & ~offer->limited_settings & ~1U;
}

/* A holder's slots have indexes: first the named ones, then the elements. */
static inline int64_t sc_slot_index(const struct sc_offer_shape *shape, int32_t label)
{
    if (label >= 0)
        return (int64_t)shape->named_count + label;
    for (uint32_t index = 0; index < shape->named_count; index++)
        if (shape->named[index].label == label)
            return index;
    return SC_NO_SLOT;
}

static inline const struct sc_offer_slot *sc_slot_at(const struct sc_offer_shape *shape,
                                                     uint32_t index)
{
    return index < shape->named_count ? &shape->named[index] : &shape->element;
}

static inline int32_t sc_slot_label(const struct sc_offer_shape *shape, uint32_t index)
{
    return index < shape->named_count ? shape->named[index].label
                                      : (int32_t)(index - shape->named_count);
}

/* The same slot as the adapter and the cases number it. */
static inline int32_t sc_slot_number(const struct sc_offer_shape *shape, uint32_t index)
{
    return index < shape->named_count ? SC_NAMED_SLOT(index)
                                      : (int32_t)(index - shape->named_count);
}

static inline uint32_t sc_store_index(const struct sc_offer_shape *shape, int32_t number)
{
    return number < 0 ? ~(uint32_t)number : shape->named_count + (uint32_t)number;
}

/* The element count nearest to `elements` that the shape can have. */
static inline uint32_t sc_nearest_size(const struct sc_offer_shape *shape, uint32_t elements)
{
    return elements < shape->min_elements   ? shape->min_elements
           : elements > shape->max_elements ? shape->max_elements
                                            : elements;
}

/* The shape for a new child, among those that its slot accepts. Where minors report nothing, what
 * watches an object may keep it alive through them, so a test of a minor prefers an unwatched one.
 */
static inline unsigned sc_child_shape(const struct sc_offer *offer, uint64_t accepts,
                                      bool is_for_minor)
{
    for (unsigned shape = 0; is_for_minor && offer->reports_only_at_majors && shape < SC_MAX_SHAPES;
         shape++)
        if (accepts >> shape & 1 && offer->shapes[shape].traits & SC_UNWATCHED)
            return shape;
    return accepts ? (unsigned)__builtin_ctzll(accepts) : 0;
}

/* "element", or the named slot's name. */
const char *sc_slot_kind(const struct sc_offer *offer, int32_t label);

/* Words for one bit of `abilities` or of a shape's `traits`; NULL if it has no meaning. */
const char *sc_ability_name(uint32_t bit);
const char *sc_trait_name(uint32_t bit);

static inline uint32_t sc_lowest_bit(uint32_t bits)
{
    return bits & -bits;
}

/* The number of one of the bits that are set, each in turn as `turn` rises. */
static inline uint32_t sc_bit_in_turn(uint32_t bits, uint64_t turn)
{
    for (turn %= (unsigned)__builtin_popcount(bits); turn > 0; turn--)
        bits &= bits - 1;
    return (uint32_t)__builtin_ctz(bits);
}
