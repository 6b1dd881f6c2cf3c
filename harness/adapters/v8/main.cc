/* Chooses V8's flags, and starts the adapter. */
#include "engine.h"

#include <string>

/* For RequestGarbageCollectionForTesting, and the scripts' calls that begin with %. */
static const char always[] = "--expose-gc --allow-natives-syntax"
#if V8_MAJOR_VERSION >= 11
                             " --no-freeze-flags-after-init"
#endif
    ;

static const char for_tests[] =
    /* A function reaches no tier but the one in its name, and stays there. */
    " --sparkplug --sparkplug-filter=sparkplug* --turbo-filter=turbofan*"
    " --no-lazy-feedback-allocation --no-flush-bytecode --no-use-osr"
    " --no-concurrent-recompilation"
    /* Objects are born young, and V8 starts no collection from a timer or an idle task. */
    " --no-allocation-site-pretenuring --no-memory-reducer"
#if V8_MAJOR_VERSION >= 12
    " --maglev-filter=maglev* --no-minor-gc-task"
#else
    " --no-scavenge-task"
#endif
    ;

enum { DEFAULT, THREADS, SMALL_NURSERY };
static const struct sc_setting settings[] = {
    {"default"},
    {"threads"},
    {"small-nursery"},
    {},
};
static const char *const setting_flags[] = {
    " --predictable --single-threaded --min-semi-space-size=2 --max-semi-space-size=2",
    " --min-semi-space-size=4",
    " --predictable --single-threaded --max-semi-space-size=1",
};

/* V8 divides the size between its generations. It takes 0 for its default. */
static std::string fixed_heap_flags(size_t bytes)
{
    if (bytes >> 20 == 0)
        sc_out_of_memory();
    std::string mib = std::to_string(bytes >> 20);
    return " --initial-heap-size=" + mib + " --max-heap-size=" + mib;
}

void sc_adapter_main(void)
{
    static js_engine engine;
    static sc_adapter adapter = {.name = "v8", .version = v8::V8::GetVersion()};
    unsigned setting = sc_setting(settings);
    std::string flags = always;
    if (!sc_is_benchmark())
        flags = flags + for_tests + setting_flags[setting];
    if (size_t bytes = sc_fixed_heap_bytes())
        flags += fixed_heap_flags(bytes);
    js_start_isolate(&engine, flags.c_str(), sc_is_benchmark() || setting == THREADS);
    v8::HandleScope scope(engine.isolate);
    js_start_collection(&engine, &adapter);
    js_enter_context(&engine);
    js_run_scripts(&engine);
    js_start_calls(&engine, &adapter);
    js_offer_port();
    sc_serve(&adapter, &engine);
}
