/* What the parts of the mruby adapter share. */
#pragma once

#include "adapters/support/addresses.h"
#include "adapters/support/common.h"

#include <mruby.h>
#include <mruby/array.h>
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

/* Only a lack of memory raises on a sound heap, so this is a crash and not a harness error. */
__attribute__((noreturn)) void crash_on_exception(mrb_value exception);

/* ---- memory.c: the allocator, and watching objects die ---- */

struct allocator {
    size_t bytes, empty_bytes, limit;
    unsigned countdown; /* to the injected failure */
    unsigned refusals;  /* in this call */
    bool may_fail_once; /* mruby then collects and tries again */
    bool may_run_out;
};
extern struct allocator allocator;

void *memory_reallocate(mrb_state *state, void *block, size_t size, void *unused);
void memory_watch(mrb_value object, sc_id id);
sc_id memory_id_of(mrb_value value); /* unless it is a live, watched object, an id that none has */
/* Must end each call into mruby. `has_swept` says whether the collector may have freed objects. */
void memory_settle(bool has_swept);

/* ---- collection.c ---- */

void collection_start(struct sc_adapter *adapter);
/* For native.h: tells the harness what has run since the last call. */
void collection_report_natively(void);
/* Runs work that may collect or raise. Returns undef if memory ran out. The result is unrooted. */
mrb_value collection_around(mrb_value (*work)(mrb_state *state, void *request),
                            const void *request);

/* ---- shapes.c ---- */

enum shape {
    SHAPE_ARRAY,
    SHAPE_HASH,
    SHAPE_KEYED_HASH,
    SHAPE_OBJECT,
    SHAPE_STRUCT,
    SHAPE_STRING,
    SHAPE_DATA,
    SHAPE_MODULE,
    SHAPE_CLOSURE,
    SHAPE_OPEN_CLOSURE,
    SHAPE_C_CLOSURE,
    SHAPE_FIBER,
    SHAPE_COUNT
};

enum { MOST_VARIABLES = 32, SLOT_KEY = SC_NAMED_SLOT(0) };

struct shape_names {
    mrb_sym instance[MOST_VARIABLES], class[MOST_VARIABLES], constant;
};
extern struct shape_names shape_names;

void shape_start(struct sc_adapter *adapter);
/* For the shapes whose elements are in a plain C array: that, and the object that it is part of. */
mrb_value *shape_cells(mrb_value holder, unsigned shape);
struct RBasic *shape_cell_owner(mrb_value holder);
mrb_value shape_only_key(mrb_value hash);

/* ---- paths.c ---- */

void path_start(struct sc_adapter *adapter);

/* ---- stacks.c ---- */

/* Calls sc_serve() from a Ruby frame, which is the main stack's place for holds. */
void stack_serve(struct sc_adapter *adapter);
