/* What a defect needs in order to show: ingredients, and amounts of the plain things. */
#pragma once

#include "supervisor/triage/incident.h"

/* Each need is met by any one of its ingredients. */
typedef SC_ARRAY(struct sc_ingredients) need_list;

/* All that sets the operations apart from plain allocations, stores, loads and collections. Paths
 * come first, then shapes. For a defect about memory, to let garbage grow old counts too. */
void needs_derive(need_list *needs, const struct sc_offer *offer, const sc_ops *ops,
                  bool is_about_memory);
/* From "path:NAME,shape:NAME|shape:NAME,KEYWORD". Cuts the text up. */
bool needs_parse(need_list *needs, const struct sc_offer *offer, char *text,
                 struct sc_error *error);
bool needs_are_met(const need_list *needs, const sc_ops *ops);

/* Copies the operations without the ingredients. If `swaps`, what can be plain becomes so, and is
 * not left out: a shape becomes the first shape, and a path the holder's first with its effect. */
void needs_take_out(sc_ops *to, const sc_ops *from, const struct sc_offer *offer,
                    const struct sc_ingredients *unwanted, bool swaps);

enum amount {
    STORES,
    OBJECTS,
    EARLIER_REFUSALS,
    HIGHEST_SLOT,
    COLLECTIONS,
    ELEMENTS,
    BYTES,
    AMOUNTS
};
struct amounts {
    uint64_t of[AMOUNTS];
    bool has_self_store, has_clearing;
};
struct amounts amounts_of(const struct incident *incident);
/* Whether it gets by with under half of something, or with less of something and no more of
 * anything. Those from HIGHEST_SLOT on count for the first only: one defect may show after a major
 * or after three minors, and a witness may well have room to spare. */
bool amounts_are_simpler(const struct amounts *found, const struct amounts *witnessed);
/* For two forms of one program, whose slots and collections can be compared exactly. */
bool amounts_are_reduced(const struct amounts *shrunk, const struct amounts *whole);
/* Whether it does without something odd that a minimal witness could not do without: a store of an
 * object into itself, a store that empties a slot, or a slot that high. */
bool amounts_lack_oddity(const struct amounts *found, const struct amounts *witnessed);
bool amounts_are_far_greater(const struct amounts *found, const struct amounts *witnessed);
