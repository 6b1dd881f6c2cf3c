/* When two threads are in GC.WaitForPendingFinalizers, the finalizer thread wakes only one: it
 * signals their condition variable where it should broadcast.
 *
 *     cc second_waiter_for_finalizers_hangs.c $(pkg-config --cflags --libs monosgen-2) && ./a.out
 *
 * It should print "2 of 2 returned". With any argument the second thread starts only when the first
 * has returned, and it does. */
#include <mono/jit/jit.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/threads.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic int returned;

static void call(const char *name, int count, void *argument)
{
    MonoClass *class = mono_class_from_name(mono_get_corlib(), "System", "GC");
    mono_runtime_invoke(mono_class_get_method_from_name(class, name, count), NULL, &argument, NULL);
}

/* A slow finalizer, so that both threads come to wait for it. */
static void on_finalizing(MonoProfiler *profiler, MonoObject *object)
{
    (void)profiler, (void)object;
    usleep(10000);
}

static void *wait_for_finalizers(void *unused)
{
    mono_thread_attach(mono_get_root_domain());
    call("WaitForPendingFinalizers", 0, NULL);
    returned++;
    for (;;)
        pause(); /* its exit would wake the finalizer thread again */
    return unused;
}

int main(int count, char **arguments)
{
    (void)arguments;
    setenv("MONO_THREADS_SUSPEND", "preemptive", 1);
    MonoDomain *domain = mono_jit_init("waiters");
    mono_profiler_set_gc_finalizing_object_callback(mono_profiler_create(NULL), on_finalizing);
    for (int i = 0; i < 50; i++)
        call("ReRegisterForFinalize", 1, mono_object_new(domain, mono_get_object_class()));
    mono_gc_collect(mono_gc_max_generation());
    for (int i = 0; i < 2; i++) {
        pthread_create(&(pthread_t){0}, NULL, wait_for_finalizers, NULL);
        while (count > 1 && returned <= i)
            usleep(1000);
    }
    sleep(3);
    printf("%d of 2 returned\n", returned);
    fflush(stdout);
    _exit(returned != 2);
}
