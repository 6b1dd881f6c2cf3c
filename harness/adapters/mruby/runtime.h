/* What the parts of the mruby adapter share. */
#pragma once

#include "adapters/support/addresses.h"
#include "adapters/support/common.h"

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/data.h>
#include <mruby/hash.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>

/* ---- runtime.c: the state and its roots ---- */

extern mrb_state *mrb;

/* The registers are the first slots of the arena, which is a root and needs no barrier. */
static inline mrb_value root_get(unsigned reg)
{
    return mrb->gc.arena[reg] ? mrb_obj_value(mrb->gc.arena[reg]) : mrb_nil_value();
}

static inline void root_set(unsigned reg, mrb_value value)
{
    mrb->gc.arena[reg] = mrb_immediate_p(value) ? NULL : mrb_basic_ptr(value);
}

/* Calls a method with the arguments that follow its name. */
#define SEND(receiver, name, ...)                                                                  \
    mrb_funcall_argv(mrb, receiver, mrb_intern_cstr(mrb, name),                                    \
                     sizeof((mrb_value[]){__VA_ARGS__}) / sizeof(mrb_value),                       \
                     (mrb_value[]){__VA_ARGS__})

static inline mrb_value call_function(const char *name)
{
    return mrb_funcall(mrb, mrb_top_self(mrb), name, 0);
}

enum { MOST_VARIABLES = 32 };

/* For slot 3 this is @@v3, @v3 or v3. */
enum variable_kind { CLASS_VARIABLE, INSTANCE_VARIABLE, LOCAL_VARIABLE };
void intern_names(void);
mrb_sym variable_name(enum variable_kind kind, int32_t slot);

/* The store that is under way. It is global because scripts ask for its slot and its value. */
struct writing {
    const struct sc_store *store;
    mrb_value holder, value, index;
    const char *method;
};
extern struct writing writing;

typedef mrb_value mruby_work(mrb_state *state, void *request);

/* Only a lack of memory raises on a sound heap, so this is a crash and not a harness error. */
__attribute__((noreturn)) void crash_on_exception(mrb_value exception);

/* For finding out what this mruby has. The first two return what was raised, or NULL. */
const char *script_failure(const char *script);
const char *work_failure(mruby_work *work, const void *request, mrb_value *result);
void script_require(const char *script);

/* ---- memory.c: the allocator, and watching objects die ---- */

struct allocator {
    size_t bytes, empty_bytes, limit;
    unsigned countdown; /* to the injected failure */
    unsigned refusals;  /* in this call */
    bool refused_last;
    bool has_collected; /* after a refusal, and that is yet to be reported */
    bool may_fail_once; /* mruby then collects and tries again */
    bool may_run_out;
    bool spares_blocks; /* from failures: see closures.c */
};
extern struct allocator allocator;

mrb_state *memory_open_state(void);
void memory_start_watching(void); /* once there is an object of each shape */
void memory_watch(mrb_value object, sc_id id);
sc_id memory_id_of(mrb_value value); /* unless it is a live, watched object, an id that none has */
void memory_poll(void);              /* must follow whatever may have freed objects */
mrb_int memory_polls(void);
/* For the parts that mruby adds to an object, which have no id: crashes if this one was freed. */
void memory_check_part(const void *object, const char *part);

/* ---- collection.c ---- */

void collection_start(struct sc_adapter *adapter);
/* For native.h: tells the harness what has run since the last call. */
void collection_report_natively(void);
/* Runs work that may collect or raise. Returns undef if memory ran out. The result is unrooted. */
mrb_value collection_around(mruby_work *work, const void *request);
/* Within such work, a point at which mruby itself could collect. */
void collection_point(void);

/* ---- stacks.c ---- */

/* Finds out how this mruby lets C resume a fiber. Returns why it does not, or NULL. */
const char *stack_start(void);
mrb_value stack_resume(mrb_value fiber);
/* Calls sc_serve() from a Ruby frame, which is the main stack's place for holds. */
void stack_serve(struct sc_adapter *adapter);

/* ---- roots.c: places for holds outside any stack ---- */

enum { MOST_HOLDS = 200 };
enum place { PLACE_VARIABLE, PLACE_GLOBAL, PLACE_REGISTERED };

void roots_start(void);
void roots_push(mrb_value object, enum place place);
mrb_value roots_pop(void);

/* ---- closures.c, members.c, classes.c: the shapes that take some work, and their paths ---- */

typedef mrb_value shape_maker(const struct sc_allocation *allocation);
typedef mrb_value slot_reader(mrb_value holder, int32_t slot);
typedef void slot_writer(const struct writing *w);

void closure_start(void);
bool closure_keeps_its_fiber(void);
/* For the shapes whose elements are in a plain C array: that, and the object that it is part of. */
mrb_value *cells_of(mrb_value holder);
struct RBasic *cell_owner(mrb_value holder);
shape_maker new_open_closure, new_fiber_closure, new_c_closure, new_blank_fiber;
slot_reader read_eval_closure, read_blank_fiber, read_binding;
slot_writer by_calling_it, by_assigning_in_frame, by_assigning_and_returning, by_binding,
    by_new_binding;

void member_start(void);
mrb_value only_key(mrb_value hash);
slot_reader read_member;
slot_writer by_new_key, by_member_as_key, by_value_under_member, by_merging_member,
    by_adding_member;

void class_start(void);
shape_maker new_clone;
slot_reader read_class, read_singleton;
slot_writer by_singleton_class, by_defining_method, by_aliasing, by_naming, by_including,
    by_prepending, by_including_and_prepending;

/* ---- shapes.c ---- */

void shape_start(struct sc_adapter *adapter);
/* Until the harness is served, an object of that shape; undef if this mruby cannot make one. */
mrb_value shape_sample(const char *name);

/* ---- paths.c ---- */

void path_start(struct sc_adapter *adapter);
