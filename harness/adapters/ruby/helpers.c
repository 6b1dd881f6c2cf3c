/* What the other files build on: lasting objects, and the adapter's Ruby code. */
#include "cruby.h"

VALUE cruby_helpers;

static const char helpers[] =
    "Module.new do\n"
    "  def self.closure(captured = nil) = ->(sets, value) { sets ? captured = value : captured }\n"
    "  def self.struct(size) = Struct.new(*Array.new(size) { |index| :\"m#{index}\" })\n"
    "  def self.assign(holder, index, value) = holder[index] = value\n"
    "  def self.transform(hash, value) = hash.transform_values! { true.equal?(_1) ? value : _1 }\n"
    "  def self.move_all = GC.verify_compaction_references(expand_heap: true, toward: :empty)\n"
    "  Object.define_method(:assign_variable) { |value| @v0 = value }\n"
    "end\n";

VALUE cruby_keep(VALUE object)
{
    rb_gc_register_mark_object(object);
    return object;
}

void cruby_start_helpers(void)
{
    cruby_helpers = cruby_keep(rb_eval_string(helpers));
}
