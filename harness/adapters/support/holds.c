#include "holds.h"

#ifdef __aarch64__
#include "registers_aarch64.h"
#else
#include "registers_x86_64.h"
#endif

enum { FRAME, FIRST_REGISTER, INTERIOR = FIRST_REGISTER + REGISTER_COUNT };

const struct sc_place sc_stack_places[] = {{"frame"}, REGISTER_PLACES{"interior"}, {NULL}};
const struct sc_place sc_stack_places_without_interior[] = {{"frame"}, REGISTER_PLACES{NULL}};

/* Moves `words` into the callee-saved registers for the length of the call, leaving zeroes. */
void sc_call_with_registers(void (*function)(void *), void *argument, uintptr_t *words);
__asm__(".pushsection .text\n.balign 16\n.globl sc_call_with_registers\n"
        ".hidden sc_call_with_registers\n.type sc_call_with_registers, %function\n"
        "sc_call_with_registers:\n.cfi_startproc\n" CALL_WITH_REGISTERS ".cfi_endproc\n"
        ".size sc_call_with_registers, . - sc_call_with_registers\n.popsection\n");

struct held {
    uintptr_t words[INTERIOR + 1]; /* by place */
    uintptr_t complement;          /* of the one word in use; it keeps nothing alive */
    size_t offset;
    unsigned place;
    int outcome;
    void (*yield)(void *context);
    void *context;
};

/* Notes the running stack's latest hold if it is in a register, and returns the earlier note. This
 * is a call since a coroutine may come back on another thread, with its variables elsewhere. */
static __attribute__((noinline)) struct held *note_in_register(struct held *held)
{
    static _Thread_local struct held *in_register;
    struct held *before = in_register;
    in_register = held;
    return before;
}

static void carry_on(void *argument)
{
    struct held *held = argument;
    while ((held->outcome = sc_continue()) == SC_YIELD)
        held->yield(held->context);
}

/* Not inlined, so that any copy of the bare pointer is left in a dead frame. */
static __attribute__((noinline)) void pick_up(struct held *held, const struct sc_hold *hold,
                                              const struct sc_register_access *access,
                                              void *context)
{
    if (hold->place == INTERIOR)
        held->offset =
            access->interior_offset ? access->interior_offset(context, hold->from) : sizeof(void *);
    uintptr_t word = ((uintptr_t)access->take(context, hold->from) + held->offset) ^ hold->mask;
    held->words[hold->place] = word;
    held->complement = ~word;
}

/* Without ASan's red zones, which would keep whatever stale words were there before. */
__attribute__((no_sanitize_address)) void
sc_hold_on_stack(const struct sc_hold *hold, const struct sc_register_access *access, void *context)
{
    struct held held = {.place = hold->place, .yield = access->yield, .context = context};
    uintptr_t mask = hold->mask;
    pick_up(&held, hold, access, context);
    sc_scrub_stack();
    struct held *outer =
        note_in_register(held.place == FRAME || held.place == INTERIOR ? NULL : &held);
    sc_call_with_registers(carry_on, &held, held.words + FIRST_REGISTER);
    note_in_register(outer);
    if (held.outcome >= 0)
        access->put(context, (unsigned)held.outcome,
                    (void *)((held.words[held.place] ^ mask) - held.offset));
}

struct call {
    void (*function)(void *);
    void *argument;
    struct held *held;
    uintptr_t words[REGISTER_COUNT];
};

/* Hides the spilled copies of the held word as their complements, or brings them back. One copy is
 * always in sight, since a signal may stop the thread here for a collection. */
static __attribute__((noinline, no_sanitize_address)) void flip_spills(struct call *call,
                                                                       uintptr_t *from, bool hide)
{
    volatile uintptr_t *complement = &call->held->complement;
    volatile uintptr_t *kept = &call->words[call->held->place - FIRST_REGISTER];
    *kept = ~*complement;
    for (volatile uintptr_t *word = from; word < call->held->words; word++)
        if (word != kept && *word == (hide ? ~*complement : *complement))
            *word = ~*word;
    if (!hide)
        *kept = 0;
}

static __attribute__((no_sanitize_address)) void call_between_flips(void *argument)
{
    struct call *call = argument;
    flip_spills(call, __builtin_frame_address(0), true);
    sc_scrub_stack();
    sc_call_with_registers(call->function, call->argument, call->words);
    flip_spills(call, __builtin_frame_address(0), false);
}

__attribute__((no_sanitize_address)) void sc_call_unspilled(void (*function)(void *),
                                                            void *argument)
{
    struct held *held = note_in_register(NULL); /* the function may go to another stack */
    if (held) {
        /* This outer call spills the register for certain, so that the word is in a frame. */
        struct call call = {.function = function, .argument = argument, .held = held};
        uintptr_t zeroes[REGISTER_COUNT] = {0};
        sc_call_with_registers(call_between_flips, &call, zeroes);
    } else {
        function(argument);
    }
    note_in_register(held);
}
