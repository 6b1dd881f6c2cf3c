/* What the other files build on: lasting objects, and the adapter's Ruby code. */
#include "cruby.h"

VALUE cruby_helpers;
static VALUE key_class;

static const char helpers[] =
    "Module.new do\n"
    "  def self.closure(captured = nil) = ->(sets, value) { sets ? captured = value : captured }\n"
    "  def self.struct(size) = Struct.new(*Array.new(size) { |index| :\"m#{index}\" })\n"
    "  def self.assign(holder, index, value) = holder[index] = value\n"
    "  def self.transform(hash, value) =\n"
    "    hash.transform_values! { point(true.equal?(_1) ? value : _1) }\n"
    "  def self.update(hash, part) = hash.update(part) { |_, _, value| point(value) }\n"
    "  def self.fill(array, value, first, count) = array.fill(first, count) { point(value) }\n"
    "  def self.map(array, source, at = -1) = array.map! { point(source[at += 1]) }\n"
    "  def self.remake(array, source) =\n"
    "    array.clear.send(:initialize, source.size) { point(source[_1]) }\n"
    "  def self.reject(array, index, at = -1) = array.reject! { point(index == at += 1) }\n"
    "  def self.sort_last_to(array, index, at = -1, last = array.size - 1) =\n"
    "    array.sort_by! { point(last == (at += 1) ? 2 * index - 1 : 2 * at) }\n"
    "  def self.map_set(set, value) = set.clear.add(0).map! { point(value) }\n"
    "  def self.move_all = GC.verify_compaction_references(expand_heap: true, toward: :empty)\n"
    "  Object.define_method(:assign_variable) { |value| @v0 = value }\n"
    "end\n";

VALUE cruby_keep(VALUE object)
{
    rb_gc_register_mark_object(object);
    return object;
}

/* Ruby code may collect anywhere, so the blocks above pass their results through this. */
static VALUE point(VALUE self, VALUE result)
{
    (void)self;
    sc_may_collect();
    return result;
}

/* Neighbours collide, so that a look-up has keys to compare. */
static VALUE hash_key(VALUE key)
{
    return point(key, LONG2FIX(FIX2LONG(RSTRUCT_GET(key, 0)) / 2));
}

static VALUE compare_keys(VALUE key, VALUE other)
{
    return point(key, RSTRUCT_GET(key, 0) == RSTRUCT_GET(other, 0) ? Qtrue : Qfalse);
}

VALUE cruby_new_key(int32_t slot)
{
    return rb_struct_new(key_class, INT2FIX(slot));
}

void cruby_start_helpers(void)
{
    cruby_helpers = cruby_keep(rb_eval_string(helpers));
    rb_define_singleton_method(cruby_helpers, "point", point, 1);
    key_class = cruby_keep(rb_struct_define(NULL, "slot", NULL));
    rb_define_method(key_class, "hash", hash_key, 0);
    rb_define_method(key_class, "eql?", compare_keys, 1);
}

/* No call here raises on a sound heap. */
void cruby_run(VALUE (*body)(VALUE), VALUE argument)
{
    int state;
    rb_protect(body, argument, &state);
    if (state) {
        VALUE exception = rb_inspect(rb_errinfo());
        sc_crash("Ruby raised %s", StringValueCStr(exception));
    }
}
