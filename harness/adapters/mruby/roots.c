/* Holds in global variables, and with mrb_gc_register(). */
#include "runtime.h"

static struct root {
    mrb_value object;
    enum place place;
} roots[MOST_HOLDS];
static unsigned root_count;
static bool is_counted; /* whether each mrb_gc_register() takes an mrb_gc_unregister() of its own */

static mrb_sym global_name(unsigned index)
{
    char name[16];
    snprintf(name, sizeof name, "$hold%u", index);
    return mrb_intern_cstr(mrb, name);
}

/* If mruby does not count, only an object's outermost hold registers it. */
static bool registers(const struct root *root)
{
    for (const struct root *outer = roots; !is_counted && outer < root; outer++)
        if (outer->place == PLACE_REGISTERED && mrb_obj_eq(mrb, outer->object, root->object))
            return false;
    return true;
}

static mrb_value add_root(mrb_state *state, void *request)
{
    const struct root *root = request;
    if (root->place == PLACE_GLOBAL)
        mrb_gv_set(state, global_name(root - roots), root->object);
    else if (registers(root))
        mrb_gc_register(state, root->object);
    return mrb_nil_value();
}

void roots_push(mrb_value object, enum place place)
{
    roots[root_count] = (struct root){object, place};
    collection_around(add_root, &roots[root_count++]);
}

mrb_value roots_pop(void)
{
    const struct root *root = &roots[--root_count];
    if (root->place == PLACE_GLOBAL)
        mrb_gv_remove(mrb, global_name(root_count));
    else if (registers(root))
        mrb_gc_unregister(mrb, root->object);
    return root->object;
}

static void note_death(mrb_state *state, void *has_died)
{
    (void)state;
    *(bool *)has_died = true;
}

static bool survives_one_unregister(void)
{
    static const mrb_data_type type = {"probe", note_death};
    static bool has_died;
    int arena = mrb_gc_arena_save(mrb);
    mrb_value probe = mrb_obj_value(mrb_data_object_alloc(mrb, NULL, &has_died, &type));
    mrb_gc_register(mrb, probe);
    mrb_gc_register(mrb, probe);
    mrb_gc_unregister(mrb, probe);
    mrb_gc_arena_restore(mrb, arena);
    mrb_full_gc(mrb);
    if (has_died)
        return false;
    mrb_gc_unregister(mrb, probe);
    return true;
}

/* mruby's header does not say whether registrations are counted, and versions differ on purpose. */
void roots_start(void)
{
    static const char *const choices[] = {
        "as-found judge nested registrations if this mruby counts them",
        "counted require that it does", NULL};
    is_counted = sc_option("registration", choices) == 1 || survives_one_unregister();
    if (!is_counted)
        sc_leave_out("nested registrations", "one mrb_gc_unregister undoes two mrb_gc_register");
}
