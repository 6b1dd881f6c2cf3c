/* Right code that looks wrong, and code whose results an audit could change. */
#include <ruby.h>
#include <ruby/thread.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct thing {
    VALUE marked, lent, compared, address;
    struct node {
        VALUE wrapper;
    } * node;
    void *memory;
};

static void mark_thing(void *data)
{
    rb_gc_mark(((struct thing *)data)->marked);
}

static void update_thing(void *data)
{
    struct node *node = ((struct thing *)data)->node;
    node->wrapper = rb_gc_location(node->wrapper);
}

static struct node *last_node;

static void free_thing(void *data)
{
    struct thing *thing = data;
    if (last_node == thing->node)
        last_node = NULL;
    free(thing->node);
    xfree(thing->memory);
    xfree(thing);
}

static const rb_data_type_t thing_type = {
    "thing",
    {.dmark = mark_thing, .dfree = free_thing, .dcompact = update_thing},
    .flags = RUBY_TYPED_WB_PROTECTED | RUBY_TYPED_FREE_IMMEDIATELY};

static struct thing *thing_of(VALUE self)
{
    return rb_check_typeddata(self, &thing_type);
}

/* The node points back weakly: the wrapper updates it, and takes it away when it dies. */
static VALUE allocate(VALUE class)
{
    struct thing *thing;
    VALUE self = TypedData_Make_Struct(class, struct thing, &thing_type, thing);
    last_node = thing->node = malloc(sizeof *thing->node);
    thing->node->wrapper = self;
    return self;
}

static VALUE last_wrapper(VALUE self)
{
    (void)self;
    return last_node ? rb_class_name(rb_obj_class(last_node->wrapper)) : Qnil;
}

/* The word is good while the block runs, and is left behind after it. */
static VALUE lend(VALUE self, VALUE value)
{
    thing_of(self)->lent = value;
    VALUE result = rb_yield(Qnil);
    RB_GC_GUARD(value);
    return result;
}

static VALUE borrow(VALUE self)
{
    return rb_inspect(thing_of(self)->lent);
}

static VALUE is_repeated(VALUE self, VALUE value)
{
    VALUE before = thing_of(self)->compared;
    thing_of(self)->compared = value;
    return before == value ? Qtrue : Qfalse;
}

static VALUE address_of(VALUE self, VALUE value)
{
    (void)self;
    return ULONG2NUM(value);
}

static VALUE point_at(VALUE self, VALUE address)
{
    thing_of(self)->address = NUM2ULONG(address);
    return self;
}

static VALUE follow(VALUE self)
{
    return thing_of(self)->address;
}

static VALUE announce_first(VALUE self, VALUE value)
{
    RB_OBJ_WRITTEN(self, Qundef, value);
    thing_of(self)->marked = value;
    return Qnil;
}

static VALUE announce_last(VALUE self, VALUE value)
{
    thing_of(self)->marked = value;
    rb_yield(Qnil);
    RB_OBJ_WRITTEN(self, Qundef, value);
    return Qnil;
}

static VALUE store_unprotected(VALUE self, VALUE value)
{
    rb_gc_writebarrier_unprotect(self);
    thing_of(self)->marked = value;
    return Qnil;
}

static VALUE registered, defined_class, kept_by_identity;

static VALUE store_registered(VALUE self)
{
    thing_of(self)->marked = registered;
    return Qnil;
}

static VALUE describe_statics(VALUE self)
{
    (void)self;
    return rb_inspect(rb_ary_new_from_args(3, registered, defined_class, kept_by_identity));
}

static VALUE grow(VALUE self)
{
    thing_of(self)->memory = xmalloc(512 << 10);
    return self;
}

/* `objects` has movable keys. `numbers` has what were objects in its dead entries, and addresses
 * that are only counted in its live ones. */
struct tables {
    st_table *objects, *numbers;
};

static int mark_key(st_data_t key, st_data_t value, st_data_t unused)
{
    (void)value, (void)unused;
    rb_gc_mark_movable(key);
    return ST_CONTINUE;
}

static void mark_tables(void *data)
{
    st_foreach(((struct tables *)data)->objects, mark_key, 0);
}

/* A key that has moved has another hash, so it is deleted and added again. */
static void rehash_tables(void *data)
{
    st_table *objects = ((struct tables *)data)->objects;
    st_data_t key, value;
    for (size_t left = objects->num_entries; left && st_shift(objects, &key, &value); left--)
        st_insert(objects, rb_gc_location(key), value);
}

static const rb_data_type_t tables_type = {"tables",
                                           {.dmark = mark_tables, .dcompact = rehash_tables}};
static struct tables tables;

static VALUE tabulate(VALUE self, VALUE kept, VALUE deleted)
{
    st_data_t key = 2;
    st_insert(tables.objects, kept, 0);
    st_insert(tables.numbers, 1, 40);
    st_insert(tables.numbers, key, deleted);
    st_insert(tables.numbers, deleted, 80);
    st_delete(tables.numbers, &key, NULL);
    return self;
}

static int add_up(st_data_t key, st_data_t value, st_data_t total)
{
    (void)key;
    *(st_data_t *)total += value;
    return ST_CONTINUE;
}

static VALUE summarize(VALUE self)
{
    st_data_t first = Qnil, total = 0;
    (void)self;
    st_keys(tables.objects, &first, 1);
    st_foreach(tables.numbers, add_up, (st_data_t)&total);
    return rb_sprintf("%+" PRIsVALUE " %lu", first, total);
}

static st_table *weak_set;

static VALUE add_weakly(VALUE self, VALUE object)
{
    st_insert(weak_set, object, 0);
    return self;
}

static VALUE clear_weak_set(VALUE self)
{
    st_clear(weak_set);
    return self;
}

static VALUE weak_member(VALUE self)
{
    st_data_t member = Qnil;
    (void)self;
    st_keys(weak_set, &member, 1);
    return member;
}

static int *shared_count;

static VALUE touch_the_world(VALUE self, VALUE input, VALUE output)
{
    char letter = '?';
    (void)self;
    if (write(NUM2INT(output), "x", 1) != 1 ||
        (RTEST(input) && read(NUM2INT(input), &letter, 1) != 1))
        rb_sys_fail("touch_the_world");
    return rb_sprintf("%c%d", letter, ++*shared_count);
}

static VALUE swap_errno(VALUE self, VALUE number)
{
    int before = errno;
    (void)self;
    errno = NUM2INT(number);
    return INT2NUM(before);
}

static void *churn(void *unused)
{
    for (size_t i = 0; i < 20000; i++) {
        void *volatile memory = malloc(i % 200 + 1);
        memory = realloc(memory, i % 900 + 1);
        free(memory);
    }
    return unused;
}

static VALUE churn_unlocked(VALUE self)
{
    rb_thread_call_without_gvl(churn, NULL, NULL, NULL);
    return self;
}

static VALUE list_fifteen(VALUE self, VALUE a, VALUE b, VALUE c, VALUE d, VALUE e, VALUE f, VALUE g,
                          VALUE h, VALUE i, VALUE j, VALUE k, VALUE l, VALUE m, VALUE n, VALUE o)
{
    (void)self;
    return rb_ary_new_from_args(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
}

static VALUE list_all(VALUE self, VALUE arguments)
{
    (void)self;
    return arguments;
}

void Init_lookalikes(void)
{
    rb_ext_ractor_safe(true);
    VALUE class = defined_class = rb_define_class("Thing", rb_cObject);
    rb_gc_register_mark_object(registered = rb_str_new_cstr("registered"));
    VALUE keeper = rb_funcall(rb_hash_new(), rb_intern("compare_by_identity"), 0);
    rb_gc_register_mark_object(keeper);
    rb_hash_aset(keeper, kept_by_identity = rb_ary_new(), Qtrue);
    shared_count =
        mmap(NULL, sizeof *shared_count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    rb_define_alloc_func(class, allocate);
    rb_define_singleton_method(class, "last_wrapper", last_wrapper, 0);
    rb_define_method(class, "lend", lend, 1);
    rb_define_method(class, "borrow", borrow, 0);
    rb_define_method(class, "repeated?", is_repeated, 1);
    rb_define_method(class, "address_of", address_of, 1);
    rb_define_method(class, "point_at", point_at, 1);
    rb_define_method(class, "follow", follow, 0);
    rb_define_method(class, "announce_first", announce_first, 1);
    rb_define_method(class, "announce_last", announce_last, 1);
    rb_define_method(class, "store_unprotected", store_unprotected, 1);
    rb_define_method(class, "store_registered", store_registered, 0);
    rb_define_method(class, "describe_statics", describe_statics, 0);
    tables = (struct tables){st_init_numtable(), st_init_numtable()};
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &tables, &tables_type));
    rb_define_method(class, "tabulate", tabulate, 2);
    rb_define_method(class, "summarize", summarize, 0);
    weak_set = st_init_numtable();
    rb_define_method(class, "add_weakly", add_weakly, 1);
    rb_define_method(class, "clear_weak_set", clear_weak_set, 0);
    rb_define_method(class, "weak_member", weak_member, 0);
    rb_define_method(class, "grow", grow, 0);
    rb_define_method(class, "touch_the_world", touch_the_world, 2);
    rb_define_method(class, "swap_errno", swap_errno, 1);
    rb_define_method(class, "churn", churn_unlocked, 0);
    rb_define_method(class, "list_fifteen", list_fifteen, 15);
    rb_define_method(class, "list", list_all, -2);
    rb_define_method(class, "list_too", list_all, -2);
    rb_define_method(class, "absent", rb_f_notimplement, -1);
}
