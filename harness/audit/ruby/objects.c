#include "audit/ruby/objects.h"

#include "audit/support/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    FLAG_TYPED_DATA = 1 << 6, /* 4.0 */
    FLAG_FINALIZER = 1 << 7,
    FLAG_VARIABLES = 1 << 10, /* 3.1 */
    FLAG_SINGLETON_3_1 = 1 << 12,
    FLAG_SINGLETON_4_0 = 1 << 13,
    FLAG_HASH_HAS_TABLE = 1 << 15,
};

/* Ruby reports marks to a callback only while it lists an object's edges. The probe is a hidden
 * object whose mark function runs whatever is to be listed. */
static struct {
    VALUE object;
    data_function *function;
    void *argument;
} probe;

static void *ractor_key;
static ID protected_id, attached_id;
static VALUE identity_functions;

/* An st_table's second word points to its functions. On 4.0 the table follows the hash's first
 * three words. A small hash has no table. */
static VALUE hashing_functions(VALUE hash)
{
    if (!(word_of(hash, 0) & FLAG_HASH_HAS_TABLE))
        return 0;
    return ruby.is_3_1 ? word_of(word_of(hash, 2), 1) : word_of(hash, 4);
}

bool compares_by_identity(VALUE hash)
{
    return hashing_functions(hash) == identity_functions;
}

static void mark_probe(void *unused)
{
    (void)unused;
    if (probe.function)
        probe.function(probe.argument);
}

void start_objects(void)
{
    static const void *no_functions[2];
    ractor_key = ruby.rb_ractor_local_storage_ptr_newkey(no_functions);
    ruby.rb_ractor_local_storage_ptr_set(ractor_key, &probe);
    probe.object = ruby.rb_data_object_wrap(0, &probe, mark_probe, NULL);
    ruby.rb_gc_register_mark_object(probe.object);
    protected_id = ruby.rb_intern("wb_protected");
    attached_id = ruby.rb_intern("__attached__");
    identity_functions = hashing_functions(
        ruby.rb_funcallv(ruby.rb_hash_new(), ruby.rb_intern("compare_by_identity"), 0, NULL));
    is_protected(probe.object); /* the first call interns names */
}

bool is_main_ractor(void)
{
    return ruby.rb_ractor_local_storage_ptr(ractor_key);
}

/* ---- Edges ---- */

struct listing {
    edge_visitor *visit;
    void *context;
    bool with_stack, is_moving;
};
static _Thread_local struct listing *listing;

static void set_moving(bool is_moving)
{
    if (listing)
        listing->is_moving = is_moving;
}

static void hook_mark_movable(VALUE target)
{
    set_moving(true);
    ruby.rb_gc_mark_movable(target);
    set_moving(false);
}

static void hook_mark_movable_table(struct st_table *table)
{
    set_moving(true);
    ruby.rb_mark_tbl_no_pin(table);
    set_moving(false);
}

static void hook_mark_maybe(VALUE word)
{
    if (listing)
        listing->visit(word, EDGE_GUESS, listing->context);
    ruby.rb_gc_mark_maybe(word);
}

static void hook_mark_locations(const VALUE *start, const VALUE *end)
{
    for (const VALUE *word = start; listing && word < end; word++)
        listing->visit(*word, EDGE_GUESS, listing->context);
    ruby.rb_gc_mark_locations(start, end);
}

const struct audit_hook marking_hooks[] = {
    {"rb_gc_mark_movable", hook_mark_movable},
    {"rb_mark_tbl_no_pin", hook_mark_movable_table},
    {"rb_gc_mark_maybe", hook_mark_maybe},
    {"rb_gc_mark_locations", hook_mark_locations},
    {0},
};

static void on_edge(VALUE target, void *context)
{
    struct listing *current = context;
    current->visit(target, current->is_moving ? EDGE_MOVES : EDGE_PINS, current->context);
}

void each_edge(VALUE object, edge_visitor *visit, void *context)
{
    struct listing current = {.visit = visit, .context = context};
    listing = &current;
    ruby.rb_objspace_reachable_objects_from(object, on_edge, &current);
    listing = NULL;
}

static void each_marked_by(data_function *function, void *argument, edge_visitor *visit,
                           void *context)
{
    probe.function = function;
    probe.argument = argument;
    each_edge(probe.object, visit, context);
    probe.function = NULL;
}

void each_marked(VALUE object, edge_visitor *visit, void *context)
{
    struct data data = data_of(object);
    if (!data.start)
        return;
    if (data.mark)
        each_marked_by(data.mark, data.start, visit, context);
    for (const size_t *offset = data.offsets; offset && *offset != SIZE_MAX; offset++) {
        VALUE target = *(VALUE *)((char *)data.start + *offset);
        if (is_reference(target))
            visit(target, EDGE_MOVES, context);
    }
}

static void mark_variables(void *object)
{
    ruby.rb_mark_generic_ivar((VALUE)object);
}

void each_pinned_variable(VALUE object, edge_visitor *visit, void *context)
{
    if (ruby.is_3_1 && word_of(object, 0) & FLAG_VARIABLES && kind_of(object) != T_IMEMO)
        each_marked_by(mark_variables, (void *)object, visit, context);
}

static void on_root(const char *category, VALUE target, void *context)
{
    struct listing *current = context;
    if (current->with_stack || strcmp(category, "machine_context") != 0)
        on_edge(target, context);
}

void each_root(bool with_stack, edge_visitor *visit, void *context)
{
    struct listing current = {.visit = visit, .context = context, .with_stack = with_stack};
    listing = &current;
    ruby.rb_objspace_reachable_objects_from_root(on_root, &current);
    listing = NULL;
}

static bool is_in_use(VALUE slot)
{
    return kind_of(slot) != T_NONE && kind_of(slot) != T_ZOMBIE && kind_of(slot) != T_MOVED;
}

struct walk {
    void (*visit)(VALUE object, void *context);
    void *context;
};

static int on_page(void *start, void *end, size_t stride, void *context)
{
    struct walk *walk = context;
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += stride)
        if (is_in_use(slot) && slot != probe.object)
            walk->visit(slot, walk->context);
    return 0;
}

void each_object(void (*visit)(VALUE object, void *context), void *context)
{
    ruby.rb_objspace_each_objects(on_page, &(struct walk){visit, context});
}

struct path_search {
    VALUE target;
    bool has_arrived;
    struct audit_table seen;
    SC_ARRAY(VALUE) queue;
};

/* Through a class, everything is near. */
static void follow(VALUE next, enum edge_manner manner, void *context)
{
    enum { MAX_OBJECTS = 4096 };
    struct path_search *search = context;
    if (manner == EDGE_GUESS)
        return;
    if (next == search->target) {
        search->has_arrived = true;
    } else if (search->queue.count < MAX_OBJECTS && !audit_table_get(&search->seen, next)) {
        audit_table_put(&search->seen, next, search);
        sc_push(&search->queue, next);
    }
}

bool is_kept_by(VALUE holder, VALUE target, bool counts_marks)
{
    struct path_search search = {.target = target};
    audit_table_put(&search.seen, holder, &search);
    each_edge(holder, follow, &search);
    search.has_arrived &= counts_marks;
    each_pinned_variable(holder, follow, &search);
    for (size_t i = 0; i < search.queue.count && !search.has_arrived; i++) {
        VALUE next = search.queue.items[i];
        if (is_object(next) && !is_module(next) && kind_of(next) != T_ICLASS &&
            !has_type_name(next, "VM/thread") && !has_type_name(next, "fiber"))
            each_edge(next, follow, &search);
    }
    audit_table_clear(&search.seen);
    free(search.queue.items);
    return holder == target || search.has_arrived;
}

/* ---- One object ---- */

static void offer(void *word)
{
    ruby.rb_gc_mark_maybe((VALUE)word);
}

static void note_arrival(VALUE target, enum edge_manner manner, void *has_arrived)
{
    (void)target, (void)manner;
    *(bool *)has_arrived = true;
}

bool is_object(VALUE word)
{
    if (!may_be_object(word))
        return false;
    bool is_slot = false;
    if (ruby.is_3_1) /* which exports its test only as part of the conservative marker */
        each_marked_by(offer, (void *)word, note_arrival, &is_slot);
    else
        is_slot = ruby.rb_gc_pointer_to_heap_p(word);
    return is_slot && is_in_use(word);
}

bool is_protected(VALUE object)
{
    if (ruby.is_3_1) {
        ID first;
        return ruby.rb_obj_gc_flags(object, &first, 1) && first == protected_id;
    }
    for (const struct metadata *entry = ruby.rb_gc_object_metadata(object); entry->name; entry++)
        if (entry->name == protected_id)
            return true;
    return false;
}

bool has_finalizer(VALUE object)
{
    return word_of(object, 0) & FLAG_FINALIZER;
}

/* A symbol that has been given an ID stays where it is for good. */
bool is_immortal_symbol(VALUE object)
{
    return kind_of(object) == T_SYMBOL && word_of(object, 4) >> 4;
}

const char *name_of_module(VALUE module)
{
    VALUE name = is_module(module) ? ruby.rb_mod_name(module) : 0;
    /* A module inside one with no name has an address in its own. */
    const char *text = is_kind(name, T_STRING) ? ruby.rb_string_value_ptr(&name) : "#";
    return text[0] == '#' ? "(anonymous)" : text;
}

const char *class_name_of(VALUE object)
{
    bool is_hidden = kind_of(object) == T_IMEMO || !word_of(object, 1);
    return is_hidden ? "(hidden)" : name_of_module(ruby.rb_class_real(word_of(object, 1)));
}

VALUE attached_object(VALUE module)
{
    if (!is_kind(module, T_CLASS) ||
        !(word_of(module, 0) & (ruby.is_3_1 ? FLAG_SINGLETON_3_1 : FLAG_SINGLETON_4_0)))
        return 0;
    return ruby.is_3_1 ? ruby.rb_attr_get(module, attached_id)
                       : ruby.rb_class_attached_object(module);
}

/* After the flags and the class come three words:
 *     untyped      mark       free                  data
 *     typed, 3.1   type       1                     data
 *     typed, 4.0   variables  type, +1 if embedded  data, or the start of the embedded struct */
struct data data_of(VALUE object)
{
    struct data data = {.start = (void *)word_of(object, 4)};
    if (ruby.is_3_1 ? word_of(object, 3) != 1 : !(word_of(object, 0) & FLAG_TYPED_DATA)) {
        data.mark = (data_function *)word_of(object, 2);
        data.free = (data_function *)word_of(object, 3);
        return data;
    }
    VALUE type = word_of(object, ruby.is_3_1 ? 2 : 3);
    data.type = (const struct data_type *)(type & ~(VALUE)1);
    data.is_embedded = type & 1;
    if (data.is_embedded)
        data.start = (char *)object + DATA_OFFSET;
    if (!ruby.is_3_1 && data.type->flags & TYPE_LISTS_OFFSETS)
        data.offsets = (const size_t *)data.type->mark;
    else
        data.mark = data.type->mark;
    data.free = data.type->free;
    data.compact = data.type->compact;
    return data;
}

bool has_type_name(VALUE object, const char *name)
{
    const struct data_type *type = kind_of(object) == T_DATA ? data_of(object).type : NULL;
    return type && type->name && !strcmp(type->name, name);
}
