/* Polling. To ask about every object after every minor would take quadratic time, so a minor in a
 * large heap passes over the old ones. That is a bet that it freed none, which is checked before
 * anything else could free them. While the bet is open or lost, `has_unpolled` is set, and the
 * supervisor takes its verdict from a second run that polls everything. */
#include "engine/engine.h"

#include <sched.h>

enum { FEWEST_TO_PASS_OVER = 1024 };

static bool is_alone(const struct sc_engine *engine)
{
    return sc_has_turn() && !engine->overlap.state;
}

/* A collector's own thread may poll at any moment. */
static bool try_to_take(struct sc_watches *watches)
{
    return !atomic_exchange_explicit(&watches->is_taken, true, memory_order_acquire);
}

static void put_back(struct sc_watches *watches)
{
    atomic_store_explicit(&watches->is_taken, false, memory_order_release);
}

void sc_add_watch(struct sc_engine *engine, struct sc_watch watch)
{
    struct sc_watches *watches = &engine->watches;
    if (is_alone(engine) && try_to_take(watches)) {
        sc_push(&watches->all, watch);
        put_back(watches);
    } else if (!sc_post(&watches->incoming, (struct sc_letter){watch.id, watch.hidden_token})) {
        sc_fatal("there is no room for the objects that other threads watch");
    }
}

static void receive(void *watches, struct sc_letter letter)
{
    sc_push(&((struct sc_watches *)watches)->all, (struct sc_watch){letter.subject, letter.body});
}

static void settle_bet(struct sc_engine *engine, bool is_won)
{
    struct sc_watches *watches = &engine->watches;
    watches->has_missed |= watches->is_behind && !is_won;
    watches->is_behind = false;
    watches->old_count = 0;
    engine->channel->progress.has_unpolled = watches->has_missed;
}

/* A major that the collector starts by itself would come before the check. */
static bool may_pass_over(const struct sc_engine *engine)
{
    const struct sc_program *program = &engine->model.program;
    return is_alone(engine) && engine->channel->job.may_skip_polls && !engine->watches.has_missed &&
           engine->watches.all.count >= FEWEST_TO_PASS_OVER && !program->window.is_open &&
           !program->heap_limit && !program->is_failure_injected;
}

void sc_poll_watches(struct sc_engine *engine, enum sc_collection collection,
                     const struct sc_poller *poller, bool (*is_dead)(void *, uintptr_t))
{
    struct sc_watches *watches = &engine->watches;
    while (!try_to_take(watches))
        sched_yield();
    if (sc_has_letters(&watches->incoming))
        sc_read_letters(&watches->incoming, receive, watches);
    struct sc_watch *all = watches->all.items;
    bool sorts = collection == SC_RAN_MINOR && poller->is_old && may_pass_over(engine);
    size_t kept = sorts ? watches->old_count : 0, old_count = kept;
    if (kept) {
        watches->poller = *poller;
        watches->is_behind = true;
        engine->channel->progress.has_unpolled = true;
    }
    for (size_t next = kept; next < watches->all.count; next++) {
        sc_id id = all[next].id;
        uintptr_t token = ~all[next].hidden_token;
        if (!is_dead)
            token = poller->locate(poller->context, token);
        if (is_dead ? is_dead(poller->context, token) : !token) {
            sc_reclaimed(id);
            continue;
        }
        size_t position = kept++;
        if (sorts && poller->is_old(poller->context, token, id)) {
            all[position] = all[old_count];
            position = old_count++;
        }
        all[position] = (struct sc_watch){id, ~token};
    }
    watches->all.count = kept;
    /* A full poll comes too late to tell when an old object died, or who has its address now. */
    if (!sorts)
        settle_bet(engine, false);
    watches->old_count = old_count;
    put_back(watches);
}

void sc_catch_up_before(struct sc_engine *engine, const struct sc_op *op)
{
    const sc_kinds harmless = SC_KIND(NEW) | SC_KIND(GARBAGE) | SC_KIND(LOAD) | SC_KIND(ALIAS) |
                              SC_KIND(DROP) | SC_KIND(AUDIT) | SC_KIND(ANNOUNCE) | SC_KIND(MINOR) |
                              SC_KIND(MAKE_OLD) | SC_KIND(EXPECT_YOUNG) | SC_KIND(FINALIZER) |
                              SC_KIND(REVIVER) | SC_KIND(RUN_FINALIZERS) | SC_KIND(TAKE_REVIVED);
    const struct sc_watches *watches = &engine->watches;
    if (sc_op_has_path(op) || harmless >> op->kind & 1)
        return;
    bool are_all_there = true;
    for (size_t i = 0; watches->is_behind && are_all_there && i < watches->old_count; i++) {
        const struct sc_watch *watch = &watches->all.items[i];
        are_all_there =
            watches->poller.is_old(watches->poller.context, ~watch->hidden_token, watch->id);
    }
    settle_bet(engine, are_all_there);
}
