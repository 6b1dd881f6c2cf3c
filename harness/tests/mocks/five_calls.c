/* The least that an adapter can be: the starter's five calls, with nothing declared. Its option
 * makes it misbehave in a benchmark. */
#define sc_adapter_main starter_main
#include "starter/adapter.c" // NOLINT(bugprone-suspicious-include)
#undef sc_adapter_main

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void sc_adapter_main(void);

enum { NONE, FORGETS, CRASHES, HANGS, CHATTERS, WAITS_FOR_A_CHILD, STARTS_A_DAEMON };
static unsigned flaw;

/* Has another process use 32 MiB and 0.1 s. */
static void delegate(bool is_daemon)
{
    enum { BYTES = 32 << 20 };
    int done[2];
    if (pipe(done) != 0)
        abort();
    pid_t child = fork();
    if (child == 0) {
        if (is_daemon && fork() != 0)
            _exit(0);
        memset(mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
               BYTES);
        while (clock() < CLOCKS_PER_SEC / 10)
            continue;
        if (write(done[1], "", 1) == 1 && is_daemon)
            pause();
        _exit(0);
    }
    if (read(done[0], &(char){0}, 1) != 1 || waitpid(child, NULL, 0) != child)
        abort();
}

static bool store_with_flaw(void *heap, const struct sc_store *request)
{
    static unsigned stores;
    if (flaw == CRASHES)
        abort();
    while (flaw == HANGS)
        pause();
    if (flaw >= WAITS_FOR_A_CHILD && ++stores == 1)
        delegate(flaw == STARTS_A_DAEMON);
    if (flaw == CHATTERS && ++stores == 1)
        puts("{ \xff\x1b[31m not a result");
    return (flaw == FORGETS && request->slot == 0 && ++stores % 7 == 0) || store(heap, request);
}

static void ignore(struct toy_object *object)
{
    (void)object;
}

void sc_adapter_main(void)
{
    flaw = sc_option("flaw", (const char *[]){"none", "forgets", "crashes", "hangs", "chatters",
                                              "waits-for-a-child", "starts-a-daemon", 0});
    struct toy_heap heap = {.roots = registers, .root_count = SC_REGISTERS, .on_free = ignore};
    const struct sc_adapter adapter = {.allocate = allocate,
                                       .store = store_with_flaw,
                                       .load = load,
                                       .drop = drop,
                                       .collect = collect};
    sc_serve(&adapter, &heap);
}
