/* What the calls of case.h share. */
#pragma once

#include "sources/sources.h"

enum { SC_UNKNOWN_SHAPE = UINT8_MAX };

struct sc_mutator {
    struct sc_engine *engine;
    const struct sc_offer *offer; /* the engine's */
    struct sc_model *model;       /* likewise */
    const struct sc_case *definition;
    uint32_t line;
    uint32_t taken_registers;
    uint8_t shapes[SC_PROGRAM_REGISTERS]; /* saves waiting for the model, where known */
    bool is_path_chosen[SC_MAX_PATHS];
    bool preempts_next;
    uint8_t preemptor;
    /* Between sc_begin_together and sc_join, a root that one thread has used stays its own. */
    bool is_together;
    uint8_t thread;
    uint32_t used_by[SC_MAX_THREADS];
};

/* catalog.c */
const struct sc_case *sc_case_at(uint32_t index);

/* tree.c */
/* Closes the path just taken. Returns false when no other is left. */
bool sc_choices_advance(struct sc_choice_tree *tree);
/* Goes back to the root, to take the same path again. */
void sc_choices_rewind(struct sc_choice_tree *tree);
uint32_t sc_choose(struct sc_choice_tree *tree, uint32_t arity);
/* Only the first so many branches of the latest choice are worth taking. */
void sc_choices_limit(struct sc_choice_tree *tree, uint32_t count);

/* variants.c */
/* Queues an operation. It runs at the latest when the case next waits. */
void sc_submit(struct sc_mutator *m, struct sc_op op);
#define SC_SUBMIT(m, name, ...) sc_submit(m, (struct sc_op){.kind = SC_OP_##name, __VA_ARGS__})
/* Lets the queued operations run, so that the model can be asked. */
void sc_wait(struct sc_mutator *m);
uint32_t sc_pick(struct sc_mutator *m, uint32_t count, const char *if_none);
void sc_limit_last_choice(struct sc_mutator *m, uint32_t count);

/* threads.c */
void sc_submit_preempted(struct sc_mutator *m, struct sc_op op);

/* objects.c */
struct sc_root sc_take_register(struct sc_mutator *m, unsigned shape);
/* Shape 0 if the register is empty. */
unsigned sc_shape_in(struct sc_mutator *m, struct sc_root root);
int32_t sc_label_of(struct sc_mutator *m, struct sc_root holder, int32_t slot);
