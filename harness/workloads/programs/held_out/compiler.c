/* A compiler of arithmetic functions. Each pass rebuilds every function of a unit: parsing,
 * lowering, folding constants, and emitting code for a stack machine. Running the code must give
 * the value of the source. The size is the number of functions. */
#include "workloads/programs/app.h"

enum { LEFT, RIGHT };
enum { NEXT };
enum kind { CONSTANT = 1, VARIABLE, ADD, MULTIPLY, SUBTRACT, KINDS = 8 };
enum { UNITS = 8, MOST_DEPTH = 8, VARIABLES = 6, MODULUS = 1 << 24, STACK = 2 * MOST_DEPTH + 2 };

/* The number of each is its kind, plus KINDS times its operand. */
static const struct sc_form node_form = {.slots = 2, .is_numbered = true};
static const struct sc_form instruction_form = {.slots = 1, .is_numbered = true};

static uint32_t value_of_leaf(uint32_t number)
{
    return number % KINDS == CONSTANT ? number / KINDS : sc_mix(number) % MODULUS;
}

static uint32_t operate(uint32_t kind, uint32_t left, uint32_t right)
{
    return (kind == ADD ? left + right : kind == SUBTRACT ? left - right : left * right) % MODULUS;
}

/* The source is a stream of random tokens. */
static sc_ref parse(sc_heap heap, uint64_t *source, uint32_t depth, uint32_t *value, int64_t *nodes)
{
    ++*nodes;
    uint32_t token = sc_random_below(source, 1 << 20);
    if (depth == MOST_DEPTH || (depth > 1 && token % 4 == 0)) {
        uint32_t number = token & 4 ? CONSTANT + KINDS * (token >> 10 | 1)
                                    : VARIABLE + KINDS * (token % VARIABLES);
        *value = value_of_leaf(number);
        return sc_heap_new(heap, node_form, number);
    }
    uint32_t kind = ADD + token % 3, right_value;
    sc_ref left = parse(heap, source, depth + 1, value, nodes);
    sc_ref right = parse(heap, source, depth + 1, &right_value, nodes);
    *value = operate(kind, *value, right_value);
    return construct(heap, node_form, kind, left, right);
}

/* The machine cannot subtract. Like the later passes, this releases its input. */
static sc_ref lower(sc_heap heap, sc_ref node, int64_t *nodes)
{
    uint32_t kind = sc_heap_number(heap, node, node_form) % KINDS;
    if (kind < ADD)
        return node;
    sc_ref left = lower(heap, fetch(heap, node, node_form, LEFT), nodes);
    sc_ref right = lower(heap, sc_heap_follow(heap, node, node_form, RIGHT), nodes);
    if (kind == SUBTRACT) {
        sc_ref minus_one = sc_heap_new(heap, node_form, CONSTANT + KINDS * (MODULUS - 1));
        right = construct(heap, node_form, MULTIPLY, right, minus_one);
        *nodes += 2;
    }
    return construct(heap, node_form, kind == SUBTRACT ? ADD : kind, left, right);
}

static sc_ref fold(sc_heap heap, sc_ref node, int64_t *nodes)
{
    uint32_t kind = sc_heap_number(heap, node, node_form) % KINDS;
    if (kind < ADD)
        return node;
    sc_ref left = fold(heap, fetch(heap, node, node_form, LEFT), nodes);
    sc_ref right = fold(heap, sc_heap_follow(heap, node, node_form, RIGHT), nodes);
    if (sc_heap_number(heap, left, node_form) % KINDS != CONSTANT ||
        sc_heap_number(heap, right, node_form) % KINDS != CONSTANT)
        return construct(heap, node_form, kind, left, right);
    uint32_t value = operate(kind, sc_heap_take_number(heap, left, node_form) / KINDS,
                             sc_heap_take_number(heap, right, node_form) / KINDS);
    *nodes -= 2;
    return sc_heap_new(heap, node_form, CONSTANT + KINDS * value);
}

/* Returns the node's code, followed by the rest. */
static sc_ref emit(sc_heap heap, sc_ref node, sc_ref rest)
{
    uint32_t number = sc_heap_number(heap, node, node_form);
    sc_ref code = sc_heap_new(heap, instruction_form, number);
    give(heap, code, instruction_form, NEXT, rest);
    if (number % KINDS >= ADD) {
        code = emit(heap, fetch(heap, node, node_form, RIGHT), code);
        code = emit(heap, fetch(heap, node, node_form, LEFT), code);
    }
    sc_heap_release(heap, node);
    return code;
}

static uint32_t execute(sc_heap heap, sc_ref code)
{
    uint32_t stack[STACK] = {0}, height = 0;
    for (; code != SC_NO_REF; code = sc_heap_follow(heap, code, instruction_form, NEXT)) {
        uint32_t number = sc_heap_number(heap, code, instruction_form);
        bool is_leaf = number % KINDS < ADD;
        sc_verify_answer(is_leaf ? height < STACK : height >= 2, "the code is malformed");
        uint32_t value =
            is_leaf ? value_of_leaf(number) : operate(number, stack[height - 2], stack[height - 1]);
        height = is_leaf ? height + 1 : height - 1;
        stack[height - 1] = value;
    }
    return stack[0];
}

static void compile_unit(sc_heap heap, struct sc_form form, uint64_t *source)
{
    uint32_t *values = sc_new_numbers(form.slots);
    int64_t nodes = 0;
    sc_ref unit = sc_heap_new(heap, form, 0);
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_heap_put(heap, unit, form, slot, parse(heap, source, 0, &values[slot], &nodes));
    sc_checkpoint(sc_form_bytes(form) + nodes * sc_form_bytes(node_form));
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_heap_put(heap, unit, form, slot, lower(heap, fetch(heap, unit, form, slot), &nodes));
    sc_checkpoint(sc_form_bytes(form) + nodes * sc_form_bytes(node_form));
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_heap_put(heap, unit, form, slot, fold(heap, fetch(heap, unit, form, slot), &nodes));
    sc_checkpoint(sc_form_bytes(form) + nodes * sc_form_bytes(node_form));
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_heap_put(heap, unit, form, slot, emit(heap, fetch(heap, unit, form, slot), SC_NO_REF));
    sc_checkpoint(sc_form_bytes(form) + nodes * sc_form_bytes(instruction_form));
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_verify_answer(execute(heap, fetch(heap, unit, form, slot)) == values[slot],
                         "a function's code gives the wrong value");
    sc_heap_release(heap, unit);
    free(values);
}

SC_WORKLOAD(heldout_compiler)
{
    uint64_t source = 1;
    for (uint32_t unit = 0; unit < UNITS; unit++)
        compile_unit(heap, array_of((size + unit) / UNITS), &source);
    sc_work_done();
}
