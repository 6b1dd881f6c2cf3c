/* A runtime may change a method's tier at any time, and a test of the wrong code proves nothing. */
#include "engine/engine.h"

void sc_review_proof(struct sc_engine *engine)
{
    const struct sc_offer *offer = &engine->offer;
    struct sc_proof proof = engine->proof;
    struct sc_tally *tally = &engine->channel->tally;
    uint32_t others = proof.reported & ~(1U << proof.path->tier);
    engine->proof.path = NULL;
    if (proof.reported && !others)
        return;
    sc_doubt(&engine->model, "a call did not show that it ran in its tier");
    if (!*tally->wrong_tier)
        sc_set_text(tally->wrong_tier, "'%s' ran in another tier: %s",
                    sc_offer_name(offer, SC_PATH_NAMES, (uint32_t)(proof.path - offer->paths)),
                    others ? sc_offer_name(offer, SC_TIER_NAMES, (uint32_t)__builtin_ctz(others))
                           : "none was reported");
}
