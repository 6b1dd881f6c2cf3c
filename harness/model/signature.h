/* Signatures tell one bug from another. explanation.c gives a fault its own. */
#pragma once

#include "trace/op.h"
#include "trace/violation.h"

/* For a worker that died, or was ended, during the operation `last`, which may be NULL. */
struct sc_signature sc_signature_of_death(enum sc_violation kind, const struct sc_offer *offer,
                                          const struct sc_op *last);

bool sc_signature_equals(const struct sc_signature *one, const struct sc_signature *other);
/* Whether they count as one bug: by the signature, and by the rule where that is a kind alone. */
bool sc_finding_is_like(const struct sc_finding *met, const struct sc_finding *earlier);
/* Whether it only misses a bound on RSS. */
bool sc_finding_is_policy(const struct sc_finding *finding);
/* Whether it takes so much work to show that only its ingredients are worth taking out. */
bool sc_finding_is_slow(const struct sc_finding *finding);
/* Whether it has nothing but its kind. */
bool sc_signature_is_bare(const struct sc_signature *signature);
/* "KIND shape=S slot=S path=P", as a list of known failures spells it. */
struct sc_op_text sc_signature_format(const struct sc_signature *signature);
