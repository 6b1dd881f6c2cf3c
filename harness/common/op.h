/* Operations: the one language of cases, searches and traces. */
#ifndef SC_OP_H
#define SC_OP_H

#include "common/array.h"
#include "common/offer.h"
#include "common/text.h"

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

enum sc_op_kind {
    /* The stores come first, in the order of enum sc_effect. */
    SC_OP_STORE,
    SC_OP_APPEND,
    SC_OP_INSERT,
    SC_OP_REMOVE,
    SC_OP_FILL,
    SC_OP_COPY,
    SC_OP_CONCAT,
    SC_OP_REPLACE,
    SC_OP_RESIZE,
    SC_OP_PAIR,

    SC_OP_NEW,
    SC_OP_GARBAGE,
    SC_OP_LOAD,
    SC_OP_ALIAS,
    SC_OP_DROP,
    SC_OP_IDENTITY,
    SC_OP_AUDIT,

    SC_OP_ANNOUNCE,
    SC_OP_UNPROTECT,
    SC_OP_VERIFYING,
    SC_OP_VERIFY,

    SC_OP_MINOR,
    SC_OP_MAJOR,
    SC_OP_STEP,
    SC_OP_FINISH_CYCLE,
    SC_OP_COMPACT,
    SC_OP_SETTLE,
    SC_OP_MAKE_OLD,
    SC_OP_EXPECT_YOUNG,

    SC_OP_HOLD,
    SC_OP_HIDE,
    SC_OP_RELEASE,
    SC_OP_RESUME,
    SC_OP_YIELD,
    SC_OP_RETURN,

    SC_OP_FINALIZER,
    SC_OP_REVIVER,
    SC_OP_RUN_FINALIZERS,
    SC_OP_TAKE_REVIVED,

    SC_OP_ATTACH,
    SC_OP_CHECK_TOTAL,
    SC_OP_CHECK_PEAK,
    SC_OP_CHECK_RETURNED,

    SC_OP_CHECK_REUSE,
    SC_OP_CHECK_MINOR_REUSE,
    SC_OP_AUTOMATIC,
    SC_OP_MODE,
    SC_OP_LIMIT,
    SC_OP_FAIL_ALLOCATION,
    SC_OP_RESET,

    SC_OP_KINDS
};

struct sc_op {
    uint8_t kind;
    uint8_t reg;    /* the holder, or the one register concerned */
    uint8_t value;  /* the register stored, or loaded into */
    uint8_t source; /* of a bulk store; the key of a pair */
    uint8_t name;   /* a shape, path, place or mode */
    bool skipped;   /* set by the worker when it did not apply */
    union {
        int32_t slot; /* an element, or the label of a named slot */
        uint32_t times;
    };
    uint32_t count;  /* elements; bytes attached or allowed; a setting */
    uint32_t amount; /* payload bytes; bytes reported; where a copy reads from */
    uint32_t line;   /* in the case or trace that it came from; 0 if none */
};

typedef SC_ARRAY(struct sc_op) sc_ops;

struct sc_op_form {
    const char *keyword;
    /* A letter per operand, in the order written; those after '?' may be left out.
     * Registers: r reg, v value or nil, d value as a destination, s source.
     * Numbers: @ slot, t times, n count, a amount, b count in bytes, o count as on or off.
     * Names: S shape, P "via" and a path, L place, M mode. */
    const char *operands;
    uint32_t needs;  /* abilities of the collector */
    uint32_t traits; /* of the object in `reg` */
    bool collects;   /* or builds a frame that later collections will scan */
};
extern const struct sc_op_form sc_op_forms[SC_OP_KINDS];

static inline bool sc_op_is_store(const struct sc_op *op)
{
    return op->kind <= SC_OP_PAIR;
}

struct sc_op_text {
    char text[160];
};
struct sc_op_text sc_op_format(const struct sc_offer *offer, const struct sc_op *op);
bool sc_op_lookup(const char *keyword, unsigned *kind, struct sc_error *error);
/* Cuts the line into words. */
bool sc_op_parse(const struct sc_offer *offer, char *line, struct sc_op *op,
                 struct sc_error *error);
/* Whether its numbers are in range, as they are after sc_op_parse. */
bool sc_op_is_well_formed(const struct sc_offer *offer, const struct sc_op *op);

#endif
