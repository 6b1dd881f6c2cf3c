/* Reads Ruby's objects and the edges between them. Nothing here allocates one or runs Ruby code. */
#pragma once

#include "audit/ruby/api.h"
#include "base/array.h"

enum object_kind {
    T_NONE = 0x00,
    T_CLASS = 0x02,
    T_MODULE = 0x03,
    T_STRING = 0x05,
    T_HASH = 0x08,
    T_DATA = 0x0c,
    T_SYMBOL = 0x14,
    T_IMEMO = 0x1a,
    T_ICLASS = 0x1c,
    T_ZOMBIE = 0x1d,
    T_MOVED = 0x1e,
};
enum { SLOT_BYTES = 40, DATA_OFFSET = 32 };

/* Neither an immediate value, nor false, nor nil. */
static inline bool is_reference(VALUE value)
{
    return value % 8 == 0 && value > 8;
}

static inline VALUE word_of(VALUE object, unsigned index)
{
    return ((const VALUE *)object)[index];
}

static inline enum object_kind kind_of(VALUE object)
{
    return word_of(object, 0) & 0x1f;
}

static inline bool is_kind(VALUE value, enum object_kind kind)
{
    return is_reference(value) && kind_of(value) == kind;
}

static inline bool is_module(VALUE value)
{
    return is_kind(value, T_CLASS) || is_kind(value, T_MODULE);
}

/* A quick test that nearly all other words fail: slots lie at multiples of their least size. */
static inline bool may_be_object(VALUE word)
{
    return word - 0x10000 < (VALUE)1 << 47 && word % SLOT_BYTES == 0;
}

/* Call it once Ruby is running, before any of the rest. */
void start_objects(void);
/* The audit's state has no locks of its own, so it passes over what other Ractors do. */
bool is_main_ractor(void);

/* Takes any word. Garbage that is not yet swept counts as an object. */
bool is_object(VALUE word);
bool is_protected(VALUE object);
/* Compaction leaves such an object alone although nothing pins it. */
bool has_finalizer(VALUE object);
bool is_immortal_symbol(VALUE object);
bool compares_by_identity(VALUE hash);

/* These are Ruby's own strings: copy them before anything allocates. */
const char *name_of_module(VALUE module);
const char *class_name_of(VALUE object);
/* The object whose singleton class this is, or zero. */
VALUE attached_object(VALUE module);

/* A T_DATA, whichever of its layouts it has. */
struct data {
    void *start;
    const struct data_type *type; /* NULL if it is untyped */
    data_function *mark, *free, *compact;
    const size_t *offsets; /* of its references, if the type lists them; SIZE_MAX ends it */
    bool is_embedded;
};
struct data data_of(VALUE object);
bool has_type_name(VALUE object, const char *name);

/* ---- Edges ---- */

enum edge_manner {
    EDGE_PINS,
    EDGE_MOVES,
    EDGE_GUESS, /* a word that was offered to the conservative marker, object or not */
};
typedef void edge_visitor(VALUE target, enum edge_manner manner, void *context);

/* For the marking functions, which tell the manners apart. */
extern const struct audit_hook marking_hooks[];

/* What a T_DATA's own mark function reports, without its class and instance variables. */
void each_marked(VALUE object, edge_visitor *visit, void *context);
/* Every edge. One that Ruby's own code marks is given as EDGE_PINS, whatever it is. */
void each_edge(VALUE object, edge_visitor *visit, void *context);
/* On 3.1, the instance variables of an object that is not a plain one. Those are pinned. */
void each_pinned_variable(VALUE object, edge_visitor *visit, void *context);
/* The running thread's machine stack is among the roots only if it is asked for. */
void each_root(bool with_stack, edge_visitor *visit, void *context);
/* Finishes any collection that is under way first. */
void each_object(void (*visit)(VALUE object, void *context), void *context);

/* Whether a short path leads from the holder to the target. The holder's own mark of the target
 * is one only if `counts_marks`. */
bool is_kept_by(VALUE holder, VALUE target, bool counts_marks);
