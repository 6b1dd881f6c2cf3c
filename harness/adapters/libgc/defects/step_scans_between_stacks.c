/* A step scans each other thread from the stack pointer of its last stop up to its present bottom.
 * After GC_set_stackbottom those are on different stacks, and the scan runs into what lies between.
 *
 *     cc step_scans_between_stacks.c -lgc -pthread && ./a.out
 *
 * It should print "survived", and crashes. With any argument the coroutine first blocks for a
 * moment, which avoids that. */
#define GC_THREADS
#include <gc/gc.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { BYTES = 1 << 20 };
static char *memory; /* the thread's stack, a guard, and the coroutine's stack */
static sem_t ready, may_switch;
static int blocks;

static void *do_nothing(void *unused)
{
    return unused;
}

static void *set_bottom(void *bottom)
{
    GC_set_stackbottom(NULL, &(struct GC_stack_base){.mem_base = bottom});
    return NULL;
}

static void coroutine(void)
{
    GC_call_with_alloc_lock(set_bottom, memory + 3 * BYTES);
    if (blocks)
        GC_do_blocking(do_nothing, NULL);
    sem_post(&ready);
    for (;;)
        pause();
}

static void *thread(void *unused)
{
    sem_post(&ready);
    while (sem_wait(&may_switch) != 0)
        continue;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = memory + 2 * BYTES, .ss_size = BYTES};
    makecontext(&context, coroutine, 0);
    setcontext(&context);
    return unused;
}

static int stop_at_once(void)
{
    return 1;
}

int main(int count, char **arguments)
{
    (void)arguments;
    blocks = count > 1;
    GC_INIT();
    GC_enable_incremental();
    GC_allow_register_threads();

    memory = mmap(NULL, 3 * BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + BYTES, BYTES, PROT_NONE);
    sem_init(&ready, 0, 0);
    sem_init(&may_switch, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory, BYTES);
    pthread_create(&(pthread_t){0}, &attributes, thread, NULL);
    sem_wait(&ready);

    GC_set_time_limit(1);
    GC_set_stop_func(stop_at_once); /* as if the first pause had run out of time */
    GC_start_incremental_collection();
    sem_post(&may_switch);
    sem_wait(&ready);

    while (GC_collect_a_little())
        continue;
    puts("survived");
    return 0;
}
