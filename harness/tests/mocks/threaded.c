/* The starter's toy, made safe for threads with locks. Its option takes one of them away again. */
#define sc_adapter_main starter_main
#include "starter/adapter.c" // NOLINT(bugprone-suspicious-include)
#undef sc_adapter_main

#include <pthread.h>

void sc_adapter_main(void);

enum { NONE, RACY_BARRIER, FORGETS_AT_EXIT, DEADLOCKS };
static unsigned flaw;

static pthread_rwlock_t world = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t lists = PTHREAD_MUTEX_INITIALIZER;

static bool allocate_in_turn(void *heap, const struct sc_allocation *allocation)
{
    pthread_rwlock_rdlock(&world);
    pthread_mutex_lock(&lists);
    bool is_done = allocate(heap, allocation);
    pthread_mutex_unlock(&lists);
    pthread_rwlock_unlock(&world);
    return is_done;
}

static bool store_in_turn(void *heap, const struct sc_store *request)
{
    pthread_rwlock_rdlock(&world);
    if (flaw != RACY_BARRIER)
        pthread_mutex_lock(&lists);
    store(heap, request);
    if (flaw != RACY_BARRIER)
        pthread_mutex_unlock(&lists);
    pthread_rwlock_unlock(&world);
    return true;
}

static sc_id load_in_turn(void *heap, const struct sc_load *request)
{
    pthread_rwlock_rdlock(&world);
    sc_id id = load(heap, request);
    pthread_rwlock_unlock(&world);
    return id;
}

static void drop_in_turn(void *heap, unsigned reg)
{
    pthread_rwlock_rdlock(&world);
    drop(heap, reg);
    pthread_rwlock_unlock(&world);
}

static enum sc_collection collect_alone(void *heap, enum sc_request request)
{
    pthread_rwlock_wrlock(&world);
    enum sc_collection ran = collect(heap, request);
    pthread_rwlock_unlock(&world);
    return ran;
}

static void attach_thread(void *heap)
{
    (void)heap;
}

static void detach_thread(void *heap)
{
    if (flaw == FORGETS_AT_EXIT)
        ((struct toy_heap *)heap)->gray = NULL;
}

static void block(void *heap, void (*wait)(void *), void *argument)
{
    (void)heap;
    if (flaw == DEADLOCKS)
        pthread_rwlock_rdlock(&world);
    wait(argument);
    if (flaw == DEADLOCKS)
        pthread_rwlock_unlock(&world);
}

void sc_adapter_main(void)
{
    flaw = sc_option("flaw",
                     (const char *[]){"none", "racy-barrier", "forgets-at-exit", "deadlocks", 0});
    struct toy_heap heap = {.roots = registers, .root_count = SC_REGISTERS, .on_free = on_free};
    const struct sc_adapter adapter = {
        .name = "threaded",
        .declares = SC_GENERATIONS | SC_NEEDS_BARRIER | SC_RECLAMATION | SC_PARALLEL,
        .allocate = allocate_in_turn,
        .store = store_in_turn,
        .load = load_in_turn,
        .drop = drop_in_turn,
        .collect = collect_alone,
        .attach_thread = attach_thread,
        .detach_thread = detach_thread,
        .block = block,
    };
    sc_serve(&adapter, &heap);
}
