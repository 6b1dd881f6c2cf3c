/* Tells a replay step by step. */
#include "engine/engine.h"

void sc_narrate_op(const struct sc_engine *engine, const struct sc_op *op)
{
    printf("%6u  %s\n", engine->model.now, sc_op_format(&engine->offer, op).text);
    fflush(stdout); /* it may be the last */
}

void sc_narrate_result(struct sc_engine *engine, const struct sc_op *op)
{
    if (*engine->model.program.doubt && !engine->counts.has_told_doubt)
        printf("          inconclusive: %s\n", engine->model.program.doubt);
    engine->counts.has_told_doubt = *engine->model.program.doubt;
    if (op != &engine->channel->journal[engine->model.now - 1])
        return; /* a hold or resume, which other operations have run inside */
    if (engine->model.thread.collection != SC_RAN_NOTHING)
        printf("          ran %s\n", sc_collection_name(engine->model.thread.collection));
    if (!sc_op_has(op, 'd') || op->kind == SC_OP_DROP)
        return;
    if (sc_in_register(engine, op->value))
        printf("          r%u = #%u\n", op->value, sc_in_register(engine, op->value));
    else
        printf("          r%u is empty\n", op->value);
}

void sc_narrate_end_of_overlap(const struct sc_engine *engine)
{
    const struct sc_overlap *overlap = &engine->overlap;
    if (!engine->channel->job.narrates)
        return;
    if (overlap->state == SC_TOGETHER)
        puts("          the threads make those calls at once");
    else if (overlap->state == SC_ABOUT_TO_PREEMPT)
        puts("          the next operation is not one that can be preempted");
    else if (overlap->stepping.taken < overlap->stepping.limit)
        printf("          t%u was not stopped: its call took %u instructions\n", overlap->author,
               overlap->stepping.taken);
    else
        printf("          t%u finishes its call\n", overlap->author);
    fflush(stdout);
}

static void list_objects(const char *verb, const sc_objects *objects)
{
    enum { SHOWN = 10 };
    if (objects->count == 0)
        return;
    printf("          %s", verb);
    for (size_t i = 0; i < objects->count && i < SHOWN; i++)
        printf(" #%u", objects->items[i]);
    if (objects->count > SHOWN)
        printf(" and %zu more", objects->count - SHOWN);
    putchar('\n');
}

void sc_narrate_events(const struct sc_engine *engine)
{
    if (engine->channel->job.narrates) {
        list_objects("finalized", &engine->model.finalized);
        list_objects("reclaimed", &engine->model.reclaimed);
    }
}

void sc_narrate_expected_loss(const struct sc_engine *engine)
{
    if (engine->channel->job.narrates)
        puts("          that is the program's own fault: an expected loss");
}
