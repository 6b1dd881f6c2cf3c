/* Hashes and sets that hold objects by their keys.
 *
 * A member is a pair of a slot's number and its value. It is a key by that number alone, through
 * `hash` and `eql?` methods of its own, so mruby calls back in the middle of each operation. */
#include "runtime.h"

enum { NUMBER, VALUE };

static struct RClass *member_class;
static mrb_value probe; /* the member to look others up with */
static mrb_value found; /* the one that last matched it */

static mrb_value hash_member(mrb_state *state, mrb_value self)
{
    (void)state;
    collection_point();
    return RARRAY_PTR(self)[NUMBER];
}

static mrb_value compare_members(mrb_state *state, mrb_value self)
{
    mrb_value other = mrb_get_arg1(state);
    collection_point();
    memory_check_part(mrb_ptr(self), "a key");
    memory_check_part(mrb_ptr(other), "a key");
    if (!mrb_obj_eq(state, RARRAY_PTR(self)[NUMBER], RARRAY_PTR(other)[NUMBER]))
        return mrb_false_value();
    found = mrb_obj_eq(state, self, probe) ? other : self;
    return mrb_true_value();
}

static mrb_value new_member(mrb_value number, mrb_value value)
{
    mrb_value member = mrb_assoc_new(mrb, number, value);
    mrb_basic_ptr(member)->c = member_class;
    return member;
}

static mrb_value probe_for(int32_t slot)
{
    RARRAY_PTR(probe)[NUMBER] = mrb_fixnum_value(slot);
    return probe;
}

/* In a hash, the value is either in the member or under it. */
mrb_value read_member(mrb_value holder, int32_t slot)
{
    mrb_value under = mrb_nil_value();
    found = probe_for(slot);
    if (mrb_hash_p(holder))
        under = mrb_hash_fetch(mrb, holder, probe, under);
    else
        SEND(holder, "include?", probe);
    return mrb_nil_p(under) ? RARRAY_PTR(found)[VALUE] : under;
}

/* Takes out the slot's member, since a container would keep that in place of an equal one. */
static mrb_value replace_member(const struct writing *w, mrb_value value)
{
    SEND(w->holder, "delete", probe_for(w->store->slot));
    return new_member(w->index, value);
}

void by_member_as_key(const struct writing *w)
{
    mrb_hash_set(mrb, w->holder, replace_member(w, w->value), mrb_nil_value());
}

void by_value_under_member(const struct writing *w)
{
    mrb_hash_set(mrb, w->holder, replace_member(w, mrb_nil_value()), w->value);
}

void by_adding_member(const struct writing *w)
{
    SEND(w->holder, w->method, replace_member(w, w->value));
}

void by_merging_member(const struct writing *w)
{
    mrb_value member = replace_member(w, w->value);
    mrb_value part = mrb_obj_new(mrb, mrb_obj_class(mrb, w->holder), 0, NULL);
    if (mrb_hash_p(part)) {
        mrb_hash_set(mrb, part, member, mrb_nil_value());
        mrb_hash_merge(mrb, w->holder, part);
    } else {
        SEND(part, "add", member);
        SEND(w->holder, w->method, part);
    }
}

/* ---- A hash whose one key is the object itself, by its identity ---- */

static int note_key(mrb_state *state, mrb_value key, mrb_value value, void *result)
{
    (void)state, (void)value;
    *(mrb_value *)result = key;
    return 1;
}

mrb_value only_key(mrb_value hash)
{
    mrb_value key = mrb_nil_value();
    mrb_hash_foreach(mrb, mrb_hash_ptr(hash), note_key, &key);
    return key;
}

void by_new_key(const struct writing *w)
{
    mrb_hash_delete_key(mrb, w->holder, only_key(w->holder));
    if (!mrb_nil_p(w->value))
        mrb_hash_set(mrb, w->holder, w->value, mrb_true_value());
}

void member_start(void)
{
    member_class = mrb_define_class(mrb, "Member", mrb->array_class);
    mrb_define_method(mrb, member_class, "hash", hash_member, MRB_ARGS_NONE());
    mrb_define_method(mrb, member_class, "eql?", compare_members, MRB_ARGS_REQ(1));
    probe = new_member(mrb_fixnum_value(0), mrb_nil_value());
    mrb_define_const(mrb, member_class, "PROBE", probe);
}
