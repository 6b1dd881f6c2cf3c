/* A second thread, the *guest*, runs one function at a time for the first, and waits in between. */
#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <ucontext.h>
#include <unistd.h>

SUITE(threads);

enum wait { BLOCKED, POLLING };

static struct {
    pthread_t thread;
    struct refgc_heap *heap;
    enum wait wait;
    void (*task)(void); /* NULL to detach */
    sem_t has_task, is_done;
} guest;

static uintptr_t disguised;

static void wait_for(void *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* A task may call this too, to wait with its frame in place. */
static void guest_waits(void)
{
    sem_post(&guest.is_done);
    if (guest.wait == BLOCKED)
        refgc_block(guest.heap, wait_for, &guest.has_task);
    while (guest.wait == POLLING && sem_trywait(&guest.has_task) != 0) {
        refgc_poll(guest.heap);
        usleep(20);
    }
}

static void *live(void *unused)
{
    guest.heap = refgc_attach(heap, NULL);
    for (guest_waits(); guest.task; guest_waits())
        guest.task();
    refgc_detach(guest.heap);
    return unused;
}

static void start_guest(enum wait wait)
{
    guest.wait = wait;
    sem_init(&guest.has_task, 0, 0);
    sem_init(&guest.is_done, 0, 0);
    cr_assert_eq(pthread_create(&guest.thread, NULL, live, NULL), 0);
    refgc_block(heap, wait_for, &guest.is_done);
}

static void on_guest(void (*task)(void))
{
    guest.task = task;
    sem_post(&guest.has_task);
    refgc_block(heap, wait_for, &guest.is_done);
}

static void wait_for_exit(void *unused)
{
    (void)unused;
    pthread_join(guest.thread, NULL);
}

static void end_guest(void)
{
    guest.task = NULL;
    sem_post(&guest.has_task);
    refgc_block(heap, wait_for_exit, NULL);
}

static void collect_on_guest(void)
{
    refgc_collect_major(guest.heap);
}

static void *new_on_guest(void)
{
    return refgc_alloc(guest.heap, 2 * sizeof(void *));
}

static NOINLINE bool is_disguised_alive(void)
{
    return is_alive((void *)~disguised);
}

/* ---- Barriers ------------------------------------------------------------------------------- */

static void give_each_node_a_child(void)
{
    for (void **node = roots[0]; node; node = node[0])
        refgc_store(guest.heap, node, &node[1], new_on_guest());
}

static size_t count_live_children(void)
{
    size_t count = 0;
    for (void **node = roots[0]; node; node = node[0])
        count += is_alive(node[1]);
    return count;
}

Test(threads, stores_count_whether_the_thread_blocks_polls_or_detaches)
{
    enum { NODES = 20000 }; /* enough to fill the buffer of any barrier */
    new_list(0, NODES);
    refgc_collect_minor(heap);
    for (int way = 0; way < 3; way++) {
        start_guest(way == 1 ? POLLING : BLOCKED);
        on_guest(give_each_node_a_child);
        if (way == 2)
            end_guest();
        refgc_collect_minor(heap);
        cr_assert_eq(count_live_children(), NODES);
        if (way < 2)
            end_guest();
    }
}

Test(threads, one_that_attaches_in_mid_cycle_has_the_marking_barrier)
{
    require_barrier();
    new_list(0, 3);
    new_list(1, 100);
    void *swapped = roots[0]; /* the last root is scanned first */
    roots[0] = roots[1], roots[1] = swapped;
    refgc_start_major(heap);
    refgc_step(heap, 50);
    roots[0] = swapped;
    start_guest(BLOCKED);
    on_guest(give_each_node_a_child);
    end_guest();
    step_until(REFGC_IDLE);
    cr_assert_eq(count_live_children(), 3);
}

static void store_raw(void)
{
    ((void **)roots[0])[1] = new_on_guest();
}

static void initialize_and_publish(void)
{
    void **object = roots[1] = new_on_guest();
    object[0] = roots[0];
}

Test(threads, verify_mode_finds_a_missed_barrier_and_allows_an_initializing_store)
{
    require_barrier();
    struct refgc_missed_barrier finding;
    new_list(0, 2);
    start_guest(BLOCKED);
    SET_OPTION(verify, REFGC_VERIFY_ON);
    on_guest(give_each_node_a_child);
    on_guest(initialize_and_publish);
    end_guest();
    cr_assert_not(refgc_verify(heap, &finding));
    start_guest(POLLING);
    on_guest(store_raw);
    cr_assert(refgc_verify(heap, &finding) && finding.holder == roots[0]);
    end_guest();
}

/* ---- Stacks --------------------------------------------------------------------------------- */

static void hold_and_wait(void)
{
    void *volatile object = new_on_guest();
    disguised = ~(uintptr_t)object;
    guest_waits();
    object = NULL;
}

Test(threads, a_waiting_stack_is_scanned_by_every_collection_until_it_detaches)
{
    SET_OPTION(scan_stacks, true);
    SET_OPTION(promotion_age, 3);
    for (enum wait wait = BLOCKED; wait <= POLLING; wait++) {
        refgc_start_major(heap);
        start_guest(wait);
        on_guest(hold_and_wait);
        refgc_collect_minor(heap);
        refgc_collect_minor(heap);
        refgc_collect_major(heap);
        cr_assert_eq(stats().live_bytes, 2 * sizeof(void *));
        on_guest(collect_on_guest); /* which only ends the wait */
        end_guest();
        refgc_collect_major(heap);
        cr_assert_eq(stats().live_bytes, 0);
    }
}

Test(threads, the_first_stack_is_scanned_when_another_thread_collects)
{
    SET_OPTION(scan_stacks, true);
    void *volatile local = new_object(2);
    start_guest(BLOCKED);
    on_guest(collect_on_guest);
    end_guest();
    cr_assert(stats().majors == 1 && is_alive(local));
}

static struct {
    ucontext_t inside, outside;
    struct refgc_stack *stack;
    struct refgc_heap *handles[2];
    char memory[256 * KIB];
} coroutine;

static void jump_in(void *unused)
{
    (void)unused;
    swapcontext(&coroutine.outside, &coroutine.inside);
}

static void jump_out(void *unused)
{
    (void)unused;
    swapcontext(&coroutine.inside, &coroutine.outside);
}

/* Starts on the guest, and ends on the first thread. */
static void move_between_threads(void)
{
    void *volatile object = new_on_guest();
    disguised = ~(uintptr_t)object;
    struct refgc_heap *own =
        refgc_stack_switch(guest.heap, refgc_main_stack(guest.heap), jump_out, NULL);
    coroutine.handles[0] = own;
    refgc_collect_major(own);
    coroutine.handles[1] = is_alive(object) ? own : NULL;
}

static void resume_on_guest(void)
{
    refgc_stack_switch(guest.heap, coroutine.stack, jump_in, NULL);
}

Test(threads, a_coroutine_moves_and_learns_its_new_handle)
{
    SET_OPTION(scan_stacks, true);
    coroutine.stack = refgc_stack_register(heap, coroutine.memory, sizeof coroutine.memory, NULL);
    getcontext(&coroutine.inside);
    coroutine.inside.uc_stack =
        (stack_t){.ss_sp = coroutine.memory, .ss_size = sizeof coroutine.memory};
    coroutine.inside.uc_link = &coroutine.outside;
    makecontext(&coroutine.inside, move_between_threads, 0);
    start_guest(BLOCKED);
    on_guest(resume_on_guest);
    end_guest();
    refgc_collect_major(heap);
    cr_assert(is_disguised_alive());
    cr_assert_eq(refgc_stack_switch(heap, coroutine.stack, jump_in, NULL), heap);
    cr_assert(coroutine.handles[0] == heap && coroutine.handles[1] == heap);
}

/* ---- Allocation ----------------------------------------------------------------------------- */

static void push_a_node(void)
{
    void **node = new_on_guest();
    node[0] = roots[0];
    roots[0] = node;
}

Test(threads, short_lived_threads_share_one_block)
{
    for (int i = 0; i < 100; i++) {
        start_guest(BLOCKED);
        on_guest(push_a_node);
        end_guest();
    }
    cr_assert_eq(stats().heap_bytes, 4 * KIB);
    cr_assert_eq(stats().allocated_bytes, 100 * 16);
    refgc_collect_major(heap);
    cr_assert_eq(stats().live_bytes, 100 * 16);
    cr_assert_eq(stats().threads, 1);
}

static struct refgc_type *late_type;

static void allocate_typed(void)
{
    roots[0] = refgc_alloc_typed(guest.heap, late_type);
}

Test(threads, a_type_and_a_planned_failure_reach_a_thread_that_is_attached_already)
{
    start_guest(BLOCKED);
    late_type = refgc_define_type(heap, &(struct refgc_layout){.bytes = 40});
    on_guest(allocate_typed);
    cr_assert(is_alive(roots[0]));
    refgc_fail_allocation(heap, 2);
    new_object(2);
    on_guest(allocate_typed);
    cr_assert_null(roots[0]);
    end_guest();
}

Test(threads, types_run_out_with_an_error)
{
    size_t count = 0;
    while (refgc_define_type(heap, &(struct refgc_layout){.bytes = 16}))
        count++;
    cr_assert(errno == ENOMEM && count > 260000);
}

/* ---- Finalizers and pauses ------------------------------------------------------------------ */

static void wait_in_finalizer(struct refgc_heap *own, void *object, void *data)
{
    *(struct refgc_heap **)data = own;
    disguised = ~(uintptr_t)object;
    guest_waits();
}

static void finalize_on_guest(void)
{
    refgc_run_finalizers(guest.heap);
}

Test(threads, a_finalizer_that_runs_on_another_thread_keeps_its_object)
{
    static struct refgc_heap *given;
    SET_OPTION(run_finalizers, false);
    refgc_add_finalizer(heap, new_object(2), wait_in_finalizer, &given);
    refgc_collect_major(heap);
    start_guest(BLOCKED);
    on_guest(finalize_on_guest);
    refgc_collect_major(heap);
    cr_assert(given == guest.heap && is_disguised_alive() && stats().pending_finalizers == 1);
    on_guest(finalize_on_guest);
    end_guest();
    refgc_collect_major(heap);
    cr_assert(stats().finalized_objects == 1 && !is_disguised_alive());
}

/* It dawdles only once it has been asked to stop, which takes a look inside the handle. */
static void dawdle(void)
{
    sem_post(&guest.is_done);
    while (!__atomic_load_n(&guest.heap->must_stop, __ATOMIC_RELAXED))
        usleep(20);
    usleep(5000);
    refgc_poll(guest.heap);
}

static void note_wait(const struct refgc_heap *own, enum refgc_event event,
                      enum refgc_collection collection, void *data)
{
    (void)collection;
    if (event == REFGC_PAUSE_START)
        *(uint64_t *)data = refgc_get_stats(own).time_to_safepoint_ns;
}

Test(threads, the_time_to_safepoint_is_reported)
{
    uint64_t heard = 1;
    refgc_set_listener(heap, note_wait, &heard);
    refgc_collect_major(heap);
    cr_assert_eq(heard, 0);
    start_guest(BLOCKED);
    on_guest(dawdle);
    refgc_collect_major(heap);
    cr_assert_geq(heard, 5000000);
    cr_assert(stats().max_time_to_safepoint_ns == heard &&
              stats().total_time_to_safepoint_ns == heard);
    refgc_block(heap, wait_for, &guest.is_done);
    end_guest();
}

/* ---- Lives and mistakes --------------------------------------------------------------------- */

static void *collect_alone(void *unused)
{
    struct refgc_heap *own = refgc_attach(heap, NULL);
    refgc_collect_major(own);
    refgc_detach(own);
    return unused;
}

Test(threads, the_creator_may_detach_and_its_handle_still_names_the_heap)
{
    refgc_detach(heap);
    pthread_create(&guest.thread, NULL, collect_alone, NULL);
    pthread_join(guest.thread, NULL);
    heap = refgc_attach(heap, NULL);
    cr_assert(stats().majors == 1 && stats().threads == 1);
}

static void attach_twice(void)
{
    refgc_attach(heap, NULL);
}

static void collect(void *unused)
{
    (void)unused;
    refgc_collect_major(heap);
}

static void collect_while_blocked(void)
{
    refgc_block(heap, collect, NULL);
}

static void detach(struct refgc_heap *own, void *object, void *data)
{
    (void)object, (void)data;
    refgc_detach(own);
}

static void detach_in_a_finalizer(void)
{
    refgc_add_finalizer(heap, new_object(2), detach, NULL);
    refgc_collect_major(heap);
}

Test(threads, mistakes_are_named)
{
    assert_misuse(attach_twice, "attached already");
    assert_misuse(collect_while_blocked, "inside refgc_block");
    assert_misuse(detach_in_a_finalizer, "in a coroutine or a finalizer");
    start_guest(BLOCKED);
    assert_misuse(destroy_heap, "still attached");
    end_guest();
}
