/* Conservative roots and coroutines. An object that must die is named by its disguised address. */
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static void create_scanning_heap(void)
{
    create_exact_heap();
    SET_OPTION(scan_stacks, true);
}

TestSuite(stacks, .init = create_scanning_heap, .fini = destroy_heap, .timeout = 60);

enum { STACK_BYTES = 256 << 10 };

struct coroutine {
    ucontext_t context;
    struct refgc_stack *stack;
    struct coroutine *resumer;
    uintptr_t held;
};

static struct coroutine main_coroutine, *current = &main_coroutine;

static NOINLINE uintptr_t new_disguised(size_t slots)
{
    return ~(uintptr_t)new_object(slots);
}

static NOINLINE bool is_disguised_alive(uintptr_t disguised)
{
    return is_alive((void *)~disguised);
}

static NOINLINE __attribute__((no_sanitize_address)) void wipe_stack(void)
{
    char frames[8 * KIB];
    explicit_bzero(frames, sizeof frames);
}

static void jump(void *target)
{
    struct coroutine *from = current;
    current = target;
    swapcontext(&from->context, &current->context);
    current = from;
}

static void resume(struct coroutine *coroutine)
{
    coroutine->resumer = current;
    refgc_stack_switch(heap, coroutine->stack, jump, coroutine);
}

static void yield(void)
{
    struct refgc_stack *stack = current->resumer->stack;
    refgc_stack_switch(heap, stack ? stack : refgc_main_stack(heap), jump, current->resumer);
}

static void prepare(struct coroutine *coroutine, void *memory, size_t bytes, void (*body)(void))
{
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = memory, .ss_size = bytes};
    coroutine->context.uc_link = &main_coroutine.context;
    makecontext(&coroutine->context, body, 0);
}

static struct coroutine *spawn_with(void (*body)(void), size_t bytes, void *owner)
{
    char *memory = mmap(NULL, sizeof(struct coroutine) + bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct coroutine *coroutine = (struct coroutine *)(memory + bytes);
    coroutine->stack = refgc_stack_register(heap, memory, bytes, owner);
    prepare(coroutine, memory, bytes, body);
    return coroutine;
}

static struct coroutine *spawn(void (*body)(void))
{
    return spawn_with(body, STACK_BYTES, NULL);
}

/* Each turn holds a new object in its frame; the third ends the coroutine. */
static void hold_new_objects(void)
{
    for (int turn = 0; turn < 2; turn++) {
        void *volatile object = new_object(2);
        current->held = ~(uintptr_t)object;
        yield();
        (void)object;
    }
}

static void collect_and_end(void)
{
    refgc_collect_major(heap);
}

static NOINLINE bool survives_in_frame(size_t slots, size_t offset)
{
    uintptr_t disguised = new_disguised(slots);
    volatile uintptr_t local = ~disguised + offset;
    wipe_stack();
    refgc_collect_major(heap);
    return is_disguised_alive(disguised) && local;
}

Test(stacks, a_local_keeps_the_object_that_it_points_into)
{
    cr_assert(survives_in_frame(3, 0));
    cr_assert(survives_in_frame(3, 23));
    cr_assert(survives_in_frame(LARGE_SLOTS, LARGE_SLOTS * sizeof(void *) - 1));
    SET_OPTION(scan_stacks, false);
    cr_assert_not(survives_in_frame(3, 0));
}

Test(stacks, a_pointer_into_a_free_cell_revives_nothing)
{
    roots[0] = new_object(2);
    volatile uintptr_t disguised = new_disguised(2);
    wipe_stack();
    refgc_collect_major(heap);
    void *volatile stale = (void *)~disguised;
    refgc_collect_major(heap);
    cr_assert_not(is_alive(stale));
}

#if defined(__x86_64__)
#define CALLEE_SAVED(TEST) TEST(rbx) TEST(r12) TEST(r13) TEST(r14) TEST(r15)
#define REVEAL "not %0"
#else
#define CALLEE_SAVED(TEST) TEST(x19) TEST(x20) TEST(x23) TEST(x26) TEST(x28)
#define REVEAL "mvn %0, %0"
#endif

#define TEST_REGISTER(name)                                                                        \
    Test(stacks, a_pointer_only_in_##name##_is_a_root)                                             \
    {                                                                                              \
        uintptr_t disguised = new_disguised(2);                                                    \
        wipe_stack();                                                                              \
        register uintptr_t pointer __asm__(#name) = disguised;                                     \
        __asm__ volatile(REVEAL : "+r"(pointer));                                                  \
        refgc_collect_major(heap);                                                                 \
        __asm__ volatile(REVEAL : "+r"(pointer));                                                  \
        cr_assert(is_disguised_alive(disguised));                                                  \
    }
CALLEE_SAVED(TEST_REGISTER)

Test(stacks, a_suspended_coroutine_keeps_objects_until_it_ends)
{
    SET_OPTION(promotion_age, 3);
    struct coroutine *coroutine = spawn(hold_new_objects);
    for (int turn = 0; turn < 2; turn++) {
        resume(coroutine);
        for (int minors = 0; minors < 5; minors++)
            refgc_collect_minor(heap);
        refgc_collect_major(heap);
        cr_assert(is_disguised_alive(coroutine->held));
    }
    resume(coroutine);
    wipe_stack();
    refgc_collect_major(heap);
    cr_assert_not(is_disguised_alive(coroutine->held));
}

Test(stacks, the_main_stack_is_scanned_while_a_coroutine_collects)
{
    void *volatile local = new_object(2);
    resume(spawn(collect_and_end));
    cr_assert(stats().majors == 1 && is_alive(local));
}

Test(stacks, a_reset_stack_keeps_nothing)
{
    struct coroutine *coroutine = spawn(hold_new_objects);
    resume(coroutine);
    refgc_stack_reset(heap, coroutine->stack);
    refgc_collect_major(heap);
    cr_assert_not(is_disguised_alive(coroutine->held));
    refgc_stack_unregister(heap, coroutine->stack);
    refgc_collect_major(heap);
}

static void hold_the_first_root(void)
{
    void *volatile local = roots[0];
    yield();
    (void)local;
}

static NOINLINE struct coroutine *spawn_owned_by_root(size_t root, void (*body)(void))
{
    return spawn_with(body, STACK_BYTES, roots[root] = new_object(2));
}

Test(stacks, a_stack_lives_and_dies_with_its_owner)
{
    struct coroutine *inner = spawn_owned_by_root(0, hold_new_objects);
    struct coroutine *outer = spawn_owned_by_root(1, hold_the_first_root);
    resume(inner);
    resume(outer);
    roots[0] = NULL;
    wipe_stack();
    refgc_collect_major(heap);
    cr_assert(is_disguised_alive(inner->held));
    roots[1] = NULL;
    wipe_stack();
    refgc_collect_major(heap);
    cr_assert_eq(stats().live_bytes, 0);
}

Test(stacks, a_cycle_through_an_owned_stack_dies)
{
    resume(spawn_owned_by_root(0, hold_the_first_root));
    roots[0] = NULL;
    wipe_stack();
    refgc_collect_major(heap);
    cr_assert_eq(stats().live_bytes, 0);
}

Test(stacks, a_coroutine_that_runs_during_marking_is_scanned_again)
{
    struct coroutine *coroutine = spawn_owned_by_root(0, hold_new_objects);
    resume(coroutine);
    refgc_start_major(heap);
    resume(coroutine);
    step_until(REFGC_IDLE);
    cr_assert(is_disguised_alive(coroutine->held));
}

Test(stacks, a_minor_skips_ten_thousand_parked_coroutines)
{
    require_barrier();
    SET_OPTION(promotion_age, 1);
    struct coroutine *last = NULL;
    for (int i = 0; i < 10000; i++)
        resume(last = spawn_with(hold_new_objects, 32 * KIB, NULL));
    refgc_collect_minor(heap);
    cr_assert_eq(stats().scanned_stacks, 10001);
    resume(last);
    refgc_collect_minor(heap);
    cr_assert_eq(stats().scanned_stacks, 10001 + 2);
    cr_assert(is_disguised_alive(last->held));
}

static void wait_for_a_value(void)
{
    void *volatile mailbox = NULL;
    current->held = (uintptr_t)&mailbox;
    yield();
    current->held = 0;
}

static NOINLINE uintptr_t send_new_object(struct coroutine *receiver)
{
    uintptr_t disguised = new_disguised(2);
    *(uintptr_t *)receiver->held = ~disguised;
    refgc_stack_barrier(heap, receiver->stack);
    return disguised;
}

Test(stacks, a_write_into_a_parked_frame_has_a_barrier)
{
    struct coroutine *receiver = spawn(wait_for_a_value);
    resume(receiver);
    refgc_collect_minor(heap);
    uintptr_t disguised = send_new_object(receiver);
    wipe_stack();
    refgc_collect_minor(heap);
    cr_assert(is_disguised_alive(disguised));
}

Test(stacks, carved_stacks_and_their_guard_pages_are_left_out_of_their_host)
{
    static struct coroutine holder, collector;
    struct coroutine *both[] = {&holder, &collector};
    size_t page = (size_t)getpagesize();
    char frame[3 * STACK_BYTES] = "", *start = frame + -(uintptr_t)frame % page;
    for (size_t i = 0; i < 2; i++) {
        char *memory = start + i * STACK_BYTES;
        both[i]->stack = refgc_stack_register(heap, memory, STACK_BYTES, NULL);
        prepare(both[i], memory + page, STACK_BYTES - page, i ? collect_and_end : hold_new_objects);
        cr_assert_eq(mprotect(memory, page, PROT_NONE), 0);
    }
    void *volatile local = new_object(2);
    resume(&holder);
    resume(&collector);
    cr_assert(is_alive(local) && is_disguised_alive(holder.held));
    refgc_stack_reset(heap, holder.stack);
    wipe_stack();
    refgc_collect_major(heap);
    cr_assert_not(is_disguised_alive(holder.held));
    mprotect(start, (size_t)2 * STACK_BYTES, PROT_READ | PROT_WRITE);
}

static void collect_on_an_unregistered_stack(void)
{
    static struct coroutine coroutine;
    static char memory[STACK_BYTES];
    prepare(&coroutine, memory, sizeof memory, collect_and_end);
    jump(&coroutine);
}

static void collect_without_announcing_the_switch(void)
{
    jump(spawn(collect_and_end));
}

Test(stacks, collecting_on_an_unknown_stack_is_named)
{
    assert_misuse(collect_on_an_unregistered_stack, "collecting on an unregistered stack");
    assert_misuse(collect_without_announcing_the_switch, "without refgc_stack_switch");
}
