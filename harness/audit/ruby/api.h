/* What the audit uses of Ruby. It is all looked up by name when the process starts, so one library
 * serves each supported Ruby, needs no headers of Ruby's, and loads into any other program. */
#pragma once

#include "audit/support/modules.h"

#include <stdint.h>
#include <sys/types.h>

typedef uintptr_t VALUE;
typedef uintptr_t ID;
typedef void data_function(void *data);
struct st_table;

/* rb_data_type_t */
struct data_type {
    const char *name;
    data_function *mark, *free;
    size_t (*size)(const void *data);
    data_function *compact;
    void *reserved;
    const struct data_type *parent;
    void *data;
    VALUE flags;
};
enum { TYPE_IS_PROTECTED = 1 << 5, TYPE_LISTS_OFFSETS = 1 << 14 };

struct metadata {
    ID name;
    VALUE value;
};

#define RUBY_FUNCTIONS(F)                                                                          \
    F(void, rb_define_method, (VALUE, const char *, void *, int))                                  \
    F(void, rb_define_private_method, (VALUE, const char *, void *, int))                          \
    F(void, rb_define_protected_method, (VALUE, const char *, void *, int))                        \
    F(void, rb_define_singleton_method, (VALUE, const char *, void *, int))                        \
    F(void, rb_define_module_function, (VALUE, const char *, void *, int))                         \
    F(void, rb_define_global_function, (const char *, void *, int))                                \
    F(void, rb_define_method_id, (VALUE, ID, void *, int))                                         \
    F(void, rb_define_alloc_func, (VALUE, void *))                                                 \
    F(VALUE, rb_data_object_wrap, (VALUE, void *, data_function *, data_function *))               \
    F(VALUE, rb_data_object_zalloc, (VALUE, size_t, data_function *, data_function *))             \
    F(VALUE, rb_data_typed_object_wrap, (VALUE, void *, const struct data_type *))                 \
    F(VALUE, rb_data_typed_object_zalloc, (VALUE, size_t, const struct data_type *))               \
    F(void *, ruby_xmalloc, (size_t))                                                              \
    F(void *, ruby_xmalloc2, (size_t, size_t))                                                     \
    F(void *, ruby_xcalloc, (size_t, size_t))                                                      \
    F(void *, ruby_xrealloc, (void *, size_t))                                                     \
    F(void *, ruby_xrealloc2, (void *, size_t, size_t))                                            \
    F(void, rb_gc_adjust_memory_usage, (ssize_t))                                                  \
    F(void, rb_gc_writebarrier, (VALUE, VALUE))                                                    \
    F(void, rb_gc_mark_movable, (VALUE))                                                           \
    F(void, rb_gc_mark_maybe, (VALUE))                                                             \
    F(void, rb_gc_mark_locations, (const VALUE *, const VALUE *))                                  \
    F(void, rb_mark_tbl_no_pin, (struct st_table *))                                               \
    F(void, rb_gc_update_tbl_refs, (struct st_table *))                                            \
    F(void, rb_mark_generic_ivar, (VALUE))                                                         \
    F(VALUE, rb_gc_location, (VALUE))                                                              \
    F(void, rb_gc_register_mark_object, (VALUE))                                                   \
    F(size_t, rb_gc_stat, (VALUE))                                                                 \
    F(int, rb_during_gc, (void))                                                                   \
    F(void, rb_objspace_each_objects, (int (*)(void *, void *, size_t, void *), void *))           \
    F(void, rb_objspace_reachable_objects_from, (VALUE, void (*)(VALUE, void *), void *))          \
    F(void, rb_objspace_reachable_objects_from_root,                                               \
      (void (*)(const char *, VALUE, void *), void *))                                             \
    F(VALUE, rb_tracepoint_new, (VALUE, uint32_t, void (*)(VALUE, void *), void *))                \
    F(VALUE, rb_tracepoint_enable, (VALUE))                                                        \
    F(void *, rb_tracearg_from_tracepoint, (VALUE))                                                \
    F(VALUE, rb_tracearg_object, (void *))                                                         \
    F(void *, rb_ractor_local_storage_ptr_newkey, (const void *))                                  \
    F(void *, rb_ractor_local_storage_ptr, (void *))                                               \
    F(void, rb_ractor_local_storage_ptr_set, (void *, void *))                                     \
    F(VALUE, rb_ensure, (VALUE(*)(VALUE), VALUE, VALUE(*)(VALUE), VALUE))                          \
    F(VALUE, rb_funcallv, (VALUE, ID, int, const VALUE *))                                         \
    F(ID, rb_frame_this_func, (void))                                                              \
    F(ID, rb_intern, (const char *))                                                               \
    F(const char *, rb_id2name, (ID))                                                              \
    F(VALUE, rb_id2sym, (ID))                                                                      \
    F(VALUE, rb_class_real, (VALUE))                                                               \
    F(VALUE, rb_class_superclass, (VALUE))                                                         \
    F(void *, rb_get_alloc_func, (VALUE))                                                          \
    F(VALUE, rb_mod_name, (VALUE))                                                                 \
    F(VALUE, rb_attr_get, (VALUE, ID))                                                             \
    F(VALUE, rb_path2class, (const char *))                                                        \
    F(VALUE, rb_gv_get, (const char *))                                                            \
    F(VALUE, rb_hash_new, (void))                                                                  \
    F(VALUE, rb_ary_entry, (VALUE, long))                                                          \
    F(char *, rb_string_value_ptr, (VALUE *))

#define RUBY_3_1_FUNCTIONS(F) F(size_t, rb_obj_gc_flags, (VALUE, ID *, size_t))

#define RUBY_4_0_FUNCTIONS(F)                                                                      \
    F(bool, rb_gc_pointer_to_heap_p, (VALUE))                                                      \
    F(size_t, rb_gc_obj_slot_size, (VALUE))                                                        \
    F(const struct metadata *, rb_gc_object_metadata, (VALUE))                                     \
    F(VALUE, rb_class_attached_object, (VALUE))                                                    \
    F(const char *, rb_gc_active_gc_name, (void))

/* Those that return a new st_table, and those that may add an entry to one. */
/* clang-format off */
#define RUBY_TABLE_MAKERS(F) \
    F(rb_st_init_table) F(rb_st_init_table_with_size) \
    F(rb_st_init_numtable) F(rb_st_init_numtable_with_size) \
    F(rb_st_init_strtable) F(rb_st_init_strtable_with_size) \
    F(rb_st_init_strcasetable) F(rb_st_init_strcasetable_with_size) F(rb_st_copy)
/* clang-format on */
#define RUBY_TABLE_ADDERS(F) F(rb_st_insert) F(rb_st_insert2) F(rb_st_add_direct) F(rb_st_update)

extern struct ruby {
    bool is_3_1; /* or else it is 4.0 */
    const char *version;
    struct audit_module module;
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DECLARE(result, name, parameters) result(*name) parameters;
    RUBY_FUNCTIONS(DECLARE)
    RUBY_3_1_FUNCTIONS(DECLARE)
    RUBY_4_0_FUNCTIONS(DECLARE)
#undef DECLARE
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARE_MAKER(name) struct st_table *(*name)(uintptr_t, uintptr_t);
#define DECLARE_ADDER(name) int (*name)(struct st_table *, VALUE, uintptr_t, uintptr_t);
    // NOLINTEND(bugprone-macro-parentheses)
    RUBY_TABLE_MAKERS(DECLARE_MAKER)
    RUBY_TABLE_ADDERS(DECLARE_ADDER)
} ruby;

/* Whether this process has a Ruby, supported or not. */
bool find_ruby(void);
/* Fills in the functions. Returns NULL, or why this Ruby cannot be audited. */
const char *bind_ruby(void);
