/* Threads that run freely on one heap, and use every feature at random. They share a table, whose
 * neighbouring slots belong to different threads, and a few holders and weak references that all of
 * them write. Each object carries a seal, so one that was freed or handed out twice shows. The
 * seeds fix what each thread does, and not how the threads interleave.
 *
 * Usage: threads-stress [SEEDS]. It is a program of its own since Criterion crashes under TSan. */
#include <refgc/refgc.h>

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define KIB ((size_t)1 << 10)

enum { THREADS = 3, TABLE_SLOTS = 3000, WEAK_COUNT = 4, OPERATIONS = 6000 };
enum { TABLE, WEAKS, ROOT_COUNT };

/* The seal is odd, and so an immediate. Each thread has a slot of its own in every node. */
struct node {
    uintptr_t seal;
    void *children[THREADS];
};

struct worker {
    pthread_t thread;
    struct refgc_heap *heap;
    unsigned number;
    uint64_t random;
};

static struct refgc_heap *heap;
static void *roots[ROOT_COUNT];
static atomic_size_t finalizers_added, finalizers_run;

/* ASan's fake stack would hide local variables from the scan. */
const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=0";
}

static size_t below(struct worker *worker, size_t bound)
{
    worker->random = worker->random * 6364136223846793005U + 1442695040888963407U;
    return (worker->random >> 33) % bound;
}

static void require(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        abort();
    }
}

static struct node *checked(struct refgc_heap *own, struct node *node)
{
    require(!node || (node->seal == ~(uintptr_t)node && refgc_find_object(own, node) == node),
            "a live object was lost");
    return node;
}

static struct node *new_node(struct worker *worker)
{
    size_t bytes = below(worker, 200) ? 8 * below(worker, 3) : below(worker, 40 * KIB);
    struct node *node = refgc_alloc(worker->heap, sizeof *node + bytes);
    require(node && !node->seal, "an allocation failed, or gave used memory");
    node->seal = ~(uintptr_t)node;
    return node;
}

static void publish(struct worker *worker, void *holder, void **slot, void *value)
{
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    refgc_barrier(worker->heap, holder, slot, value);
}

/* Some way down from any slot of the table. */
static struct node *any_node(struct worker *worker)
{
    void **slot = (void **)roots[TABLE] + below(worker, below(worker, 2) ? 8 : TABLE_SLOTS);
    struct node *node = NULL, *next;
    while ((next = checked(worker->heap, __atomic_load_n(slot, __ATOMIC_ACQUIRE)))) {
        node = next;
        if (below(worker, 3) == 0)
            break;
        slot = &node->children[below(worker, THREADS)];
    }
    return node;
}

static void finalize(struct refgc_heap *own, void *object, void *data)
{
    (void)data;
    checked(own, object);
    refgc_report_external(own, -(ptrdiff_t)(64 * KIB));
    refgc_poll(own);
    checked(own, object);
    finalizers_run++;
}

static void give_way(void *unused)
{
    (void)unused;
    sched_yield();
}

static void change_an_option(struct worker *worker)
{
    struct refgc_options options = refgc_get_options(worker->heap);
    options.incremental = below(worker, 2);
    options.promotion_age = 1 + below(worker, 3);
    options.verify = below(worker, 8) ? REFGC_VERIFY_OFF : REFGC_VERIFY_STRICT;
    struct refgc_missed_barrier finding;
    require(!refgc_verify(worker->heap, &finding), "verify mode raised a false alarm");
    refgc_set_options(worker->heap, &options);
}

static void do_something_rare(struct worker *worker, struct node *node)
{
    switch (below(worker, 10)) {
    case 0:
        refgc_collect_minor(worker->heap);
        break;
    case 1:
        if (refgc_current_phase(worker->heap) == REFGC_IDLE)
            refgc_start_major(worker->heap);
        break;
    case 2:
        change_an_option(worker);
        break;
    case 3:
        refgc_detach(worker->heap);
        worker->heap = refgc_attach(heap, NULL);
        break;
    case 4:
        refgc_block(worker->heap, give_way, NULL);
        checked(worker->heap, node);
        break;
    case 5:
        if (node)
            refgc_unprotect(worker->heap, node);
        break;
    case 6:
        refgc_trim(worker->heap);
        require(refgc_get_stats(worker->heap).threads > 1, "a thread is not counted");
        break;
    default:
        refgc_step(worker->heap, 1 + below(worker, 2000));
    }
}

static void do_something(struct worker *worker)
{
    struct node *node = any_node(worker);
    void **table = roots[TABLE];
    struct refgc_weak *weak = ((void **)roots[WEAKS])[below(worker, WEAK_COUNT)];
    size_t choice = below(worker, 100);
    if (choice < 40) {
        size_t rows = below(worker, 4) ? TABLE_SLOTS / THREADS : 3;
        size_t slot = below(worker, rows) * THREADS + worker->number;
        publish(worker, table, &table[slot], below(worker, 4) ? new_node(worker) : node);
    } else if (choice < 80 && node) {
        void *child = below(worker, 2) ? new_node(worker) : any_node(worker);
        publish(worker, node, &node->children[worker->number], child);
    } else if (choice < 88) {
        refgc_weak_set(worker->heap, weak, below(worker, 2) ? new_node(worker) : node);
    } else if (choice < 97) {
        node = checked(worker->heap, refgc_weak_get(weak));
        refgc_poll(worker->heap);
        checked(worker->heap, node);
    } else if (choice < 99) {
        finalizers_added++;
        refgc_add_finalizer(worker->heap, new_node(worker), finalize, NULL);
        refgc_report_external(worker->heap, 64 * KIB);
    } else {
        do_something_rare(worker, node);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->heap = refgc_attach(heap, NULL);
    for (int i = 0; i < OPERATIONS; i++)
        do_something(worker);
    refgc_detach(worker->heap);
    return NULL;
}

static void run_workers(void *seed)
{
    struct worker workers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.number = i, .random = *(uint64_t *)seed * THREADS + i};
        require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0, "no thread");
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

static void require_that_all_can_die(void)
{
    struct refgc_options options = refgc_get_options(heap);
    options.scan_stacks = false;
    refgc_set_options(heap, &options);
    roots[TABLE] = roots[WEAKS] = NULL;
    refgc_collect_major(heap);
    refgc_collect_major(heap);
    struct refgc_stats stats = refgc_get_stats(heap);
    require(finalizers_run == finalizers_added, "a finalizer did not run exactly once");
    require(stats.live_bytes == 0 && stats.external_bytes == 0, "garbage was kept");
}

int main(int count, char **arguments)
{
    uint64_t seeds = count > 1 ? strtoull(arguments[1], NULL, 10) : 2;
    struct refgc_options options = refgc_default_options();
    options.reserve_bytes = KIB * KIB * KIB;
    heap = refgc_create(&options);
    require(heap && refgc_add_roots(heap, roots, ROOT_COUNT), "no heap");
    roots[TABLE] = refgc_alloc(heap, TABLE_SLOTS * sizeof(void *));
    void **weaks = roots[WEAKS] = refgc_alloc(heap, WEAK_COUNT * sizeof(void *));
    for (size_t i = 0; i < WEAK_COUNT; i++)
        refgc_store(heap, weaks, &weaks[i], refgc_weak_new(heap, NULL));
    for (uint64_t seed = 1; seed <= seeds; seed++)
        refgc_block(heap, run_workers, &seed);
    struct refgc_stats stats = refgc_get_stats(heap);
    printf("%" PRIu64 " minors and %" PRIu64 " majors in %" PRIu64 " pauses\n", stats.minors,
           stats.majors, stats.pauses);
    require(stats.majors > 0, "nothing was collected");
    require_that_all_can_die();
    refgc_destroy(heap);
}
