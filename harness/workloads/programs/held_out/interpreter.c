/* An interpreter of a functional language, whose integers, closures, bindings and call frames are
 * all objects. The size is the number of times that it runs its script, on varying inputs. */
#include "workloads/programs/app.h"

/* In prefix notation. A digit is a variable, by how many bindings up it is, and # makes a digit a
 * constant. L is a function, R one that also binds itself, @ a call, and ? a test for zero.
 * This makes the list from its input down to 1, out of closures, and folds it with addition. */
static const char script[] = "@@@R?0LL0@LLL@@13@@210@1-0#10LL+10#0";

enum { FIRST, SECOND };
enum { BODY, SCOPE };
enum { VALUE_BOUND, OUTER };
enum { CALLER, SAVED, SAVED_SCOPE };
enum { HAS_FIRST = 128, MOST_INPUT = 12000 };

static const struct sc_form term_form = {.slots = 2, .is_numbered = true};
static const struct sc_form closure_form = {.slots = 2, .is_numbered = true};
static const struct sc_form binding_form = {.slots = 2};
static const struct sc_form frame_form = {.slots = 3, .is_numbered = true};
static const struct sc_form integer_form = {.is_numbered = true}; /* its value plus one */

struct machine {
    sc_ref term, scope, frame;
};

static sc_ref read_term(sc_heap heap, const char **text)
{
    uint32_t kind = (unsigned char)*(*text)++;
    sc_ref first = SC_NO_REF, second = SC_NO_REF;
    if (kind == '#')
        first = sc_heap_new(heap, integer_form, *(*text)++ - '0' + 1);
    else if (strchr("LR@+-?", (int)kind))
        first = read_term(heap, text);
    if (strchr("@+-?", (int)kind))
        second = read_term(heap, text);
    if (kind == '?')
        second = construct(heap, term_form, ':', second, read_term(heap, text));
    return construct(heap, term_form, kind, first, second);
}

/* Releases what it saves, but not the scope. */
static void push(sc_heap heap, struct machine *machine, uint32_t kind, sc_ref saved, sc_ref scope)
{
    machine->frame = construct(heap, frame_form, kind, machine->frame, saved);
    sc_heap_init(heap, machine->frame, frame_form, SAVED_SCOPE, scope);
}

/* Goes down the term to the first value. Releases the term and the scope. */
static sc_ref descend(sc_heap heap, struct machine *machine)
{
    sc_ref term = machine->term, scope = machine->scope;
    uint32_t kind = sc_heap_number(heap, term, term_form);
    while (kind == '@' || kind == '+' || kind == '-' || kind == '?') {
        push(heap, machine, kind, fetch(heap, term, term_form, SECOND), scope);
        term = sc_heap_follow(heap, term, term_form, FIRST);
        kind = sc_heap_number(heap, term, term_form);
    }
    sc_ref first = sc_heap_follow(heap, term, term_form, FIRST);
    if (kind == 'L' || kind == 'R')
        return construct(heap, closure_form, kind, first, scope);
    if (kind == '#') {
        sc_heap_release(heap, scope);
        return first;
    }
    for (; kind > '0' && scope != SC_NO_REF; kind--)
        scope = sc_heap_follow(heap, scope, binding_form, OUTER);
    sc_verify_answer(scope != SC_NO_REF, "a variable is unbound");
    return sc_heap_follow(heap, scope, binding_form, VALUE_BOUND);
}

static void enter(sc_heap heap, struct machine *machine, sc_ref closure, sc_ref argument)
{
    sc_ref scope = sc_heap_get(heap, closure, closure_form, SCOPE);
    machine->term = fetch(heap, closure, closure_form, BODY);
    if (sc_heap_number(heap, closure, closure_form) == 'R')
        scope = construct(heap, binding_form, 0, closure, scope);
    else
        sc_heap_release(heap, closure);
    machine->scope = construct(heap, binding_form, 0, argument, scope);
}

/* Hands the value to the newest frame. Returns the next value. */
static sc_ref resume(sc_heap heap, struct machine *machine, sc_ref value)
{
    uint32_t kind = sc_heap_number(heap, machine->frame, frame_form);
    sc_ref saved = fetch(heap, machine->frame, frame_form, SAVED);
    machine->scope = sc_heap_get(heap, machine->frame, frame_form, SAVED_SCOPE);
    machine->frame = sc_heap_follow(heap, machine->frame, frame_form, CALLER);
    if (kind == '?') {
        bool is_zero = sc_heap_take_number(heap, value, integer_form) == 1;
        machine->term = sc_heap_follow(heap, saved, term_form, is_zero ? FIRST : SECOND);
    } else if (kind < HAS_FIRST) {
        push(heap, machine, kind + HAS_FIRST, value, SC_NO_REF);
        machine->term = saved;
    } else if (kind == '@' + HAS_FIRST) {
        enter(heap, machine, saved, value);
    } else {
        uint32_t left = sc_heap_take_number(heap, saved, integer_form);
        uint32_t right = sc_heap_take_number(heap, value, integer_form) - 1;
        return sc_heap_new(heap, integer_form,
                           kind == '+' + HAS_FIRST ? left + right : left - right);
    }
    return descend(heap, machine);
}

SC_WORKLOAD(heldout_interpreter)
{
    /* What each level holds when the script's recursion is at its deepest. */
    uint64_t level_bytes = sc_form_bytes(frame_form) + sc_form_bytes(closure_form) +
                           2 * sc_form_bytes(binding_form) + sc_form_bytes(integer_form);
    uint64_t random = 1;
    for (uint32_t run = 1; run <= size; run++) {
        uint32_t input = 1 + sc_random_below(&random, MOST_INPUT);
        struct machine machine = {read_term(heap, &(const char *){script}), SC_NO_REF, SC_NO_REF};
        machine.scope =
            construct(heap, binding_form, 0, sc_heap_new(heap, integer_form, input + 1), SC_NO_REF);
        sc_ref value = descend(heap, &machine);
        while (machine.frame != SC_NO_REF)
            value = resume(heap, &machine, value);
        sc_verify_answer(sc_heap_take_number(heap, value, integer_form) - 1 ==
                             input * (input + 1) / 2,
                         "the script gave the wrong sum");
        if (is_checkpoint(run, size))
            sc_checkpoint(input * level_bytes);
    }
    sc_work_done();
}
