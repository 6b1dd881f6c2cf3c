#include "model/signature.h"

struct sc_signature sc_signature_of_death(enum sc_violation kind, const struct sc_offer *offer,
                                          const struct sc_op *last)
{
    struct sc_signature signature = {.kind = kind};
    /* Some verifiers abort rather than return what they found. */
    if (last && last->kind == SC_OP_VERIFY && kind == SC_CRASH)
        signature.kind = SC_MISSED_BARRIER;
    if (last && sc_op_has_path(last))
        sc_set_text(signature.path, "%s", sc_offer_name(offer, SC_PATH_NAMES, last->name));
    if (last && sc_op_has(last, 'S'))
        sc_set_text(signature.shape, "%s", sc_offer_name(offer, SC_SHAPE_NAMES, last->name));
    return signature;
}

bool sc_signature_equals(const struct sc_signature *one, const struct sc_signature *other)
{
    return one->kind == other->kind && !strcmp(one->shape, other->shape) &&
           !strcmp(one->slot, other->slot) && !strcmp(one->path, other->path);
}

bool sc_finding_is_like(const struct sc_finding *met, const struct sc_finding *earlier)
{
    return sc_signature_equals(&met->signature, &earlier->signature) &&
           (!sc_signature_is_bare(&met->signature) || !*met->rule ||
            !strcmp(met->rule, earlier->rule));
}

bool sc_finding_is_policy(const struct sc_finding *finding)
{
    return finding->signature.kind == SC_MEMORY_BOUND && sc_rule_is_policy(finding->rule);
}

bool sc_finding_is_slow(const struct sc_finding *finding)
{
    return sc_finding_is_policy(finding) || strcmp(finding->rule, "native.levels-off") == 0;
}

bool sc_signature_is_bare(const struct sc_signature *signature)
{
    return !*signature->shape && !*signature->slot && !*signature->path;
}

struct sc_op_text sc_signature_format(const struct sc_signature *signature)
{
    struct sc_op_text out;
    sc_set_text(out.text, "%s", sc_violation_name(signature->kind));
    if (*signature->shape)
        sc_add_text(out.text, " shape=%s", signature->shape);
    if (*signature->slot)
        sc_add_text(out.text, " slot=%s", signature->slot);
    if (*signature->path)
        sc_add_text(out.text, " path=%s", signature->path);
    return out;
}
