/* Operations: the one language of cases, searches and traces. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "trace/offer.h"

#include <string.h>

/* Programs use the first registers, and the last to show that the roots reach that far. The harness
 * keeps the rest for itself, and SC_NIL empty. */
enum {
    SC_PROGRAM_REGISTERS = 32,
    SC_SCRATCH = 32,
    SC_NIL = SC_REGISTERS - 2,
    SC_LAST_REGISTER = SC_REGISTERS - 1,
};

enum {
    SC_MAX_OPS = 1 << 25,
    SC_MAX_TIMES = 1 << 24,
    SC_MAX_ELEMENTS = 1 << 24,
    SC_MAX_BYTES = 1 << 30,
};

/* The id of objects that the harness allocates only to reuse freed memory. */
enum { SC_FILLER_ID = (1 << 30) - 1 };

enum sc_op_kind {
#define OPERATION(name, ...) SC_OP_##name,
#include "trace/operations.h"
#undef OPERATION
    SC_OP_KINDS
};

/* Sets of kinds are masks of these. */
__extension__ typedef unsigned __int128 sc_kinds;
#define SC_KIND(name) ((sc_kinds)1 << SC_OP_##name)
#define SC_ALL_KINDS (~(sc_kinds)0)
_Static_assert(SC_OP_KINDS <= 8 * sizeof(sc_kinds), "every kind has a bit");

struct sc_op {
    uint8_t kind;
    uint8_t reg;   /* the holder, or the one register concerned */
    uint8_t value; /* the register stored, or loaded into */
    union {
        uint8_t source; /* of a bulk store; the key of a pair */
        uint8_t thread;
    };
    uint8_t name; /* a shape, path, place, mode or setting; an enum sc_request or sc_wait */
    bool skipped; /* set by the worker when it did not apply */
    union {
        int32_t slot; /* an element, or the label of a named slot */
        uint32_t times;
    };
    uint32_t count;  /* elements; bytes attached or allowed; a setting */
    uint32_t amount; /* payload bytes; bytes reported; where a copy reads from */
    uint32_t line;   /* in the case or trace that it came from; 0 if none */
};

typedef SC_ARRAY(struct sc_op) sc_ops;

enum sc_op_flag {
    SC_COLLECTS = 1 << 0,   /* or builds a frame that later collections will scan */
    SC_ONLY_READS = 1 << 1, /* so the collector cannot meet a mistake of the program's in it */
    /* It uses no special feature of a collector, so a known defect is not recognised by it: see
     * supervisor/triage/needs.c. Operations that only look at the heap mostly have this. */
    SC_PLAIN = 1 << 2,
};

struct sc_op_form {
    const char *keyword;
    /* A letter per operand, in the order written; those after '?' may be left out.
     * Registers: r reg, v value or nil, d value as a destination, s source.
     * Numbers: @ slot, t times, n count, a amount, b count in bytes, o count as on or off.
     * Names: S shape, P "via" and a path, L place, M mode, T setting, K kind of collection.
     * Threads: H thread, W way to wait. */
    const char *operands;
    uint32_t flags;  /* enum sc_op_flag */
    uint32_t needs;  /* abilities of the collector */
    uint32_t traits; /* of the object in `reg` */
};
extern const struct sc_op_form sc_op_forms[SC_OP_KINDS];

/* Whether it has the operand with that letter. */
static inline bool sc_op_has(const struct sc_op *op, char letter)
{
    return strchr(sc_op_forms[op->kind].operands, letter);
}

static inline bool sc_op_is_store(const struct sc_op *op)
{
    return op->kind <= SC_OP_PAIR;
}

static inline bool sc_op_has_path(const struct sc_op *op)
{
    return op->kind <= SC_OP_PROCEED;
}

/* The operation that asks for a collection of that kind. */
static inline enum sc_op_kind sc_kind_of_request(enum sc_request request)
{
    return (enum sc_op_kind[]){SC_OP_MAJOR, SC_OP_MINOR, SC_OP_STEP, SC_OP_COMPACT}[request];
}

struct sc_op_text {
    char text[160];
};
struct sc_op_text sc_op_format(const struct sc_offer *offer, const struct sc_op *op);
/* Cuts the line into words. */
bool sc_op_parse(const struct sc_offer *offer, char *line, struct sc_op *op,
                 struct sc_error *error);
/* Whether its numbers are in range, as they are after sc_op_parse. */
bool sc_op_is_well_formed(const struct sc_offer *offer, const struct sc_op *op);
