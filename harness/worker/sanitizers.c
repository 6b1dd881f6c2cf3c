/* Makes violations of what the sanitizers find. The supervisor takes the text from the output. */
#include "worker/worker.h"

__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);
__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);

/* ASan's fake stack would hide locals from a conservative scan, and its quarantine would count as
 * the collector's RSS. Leaks are looked for below, when the heap is empty, and not at an exit. */
const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=0:quarantine_size_mb=8:leak_check_at_exit=0";
}

/* UBSan prints its report and goes on. This ends the trace at the call that it was about. */
void __ubsan_on_report(void)
{
    struct sc_engine *engine = sc_process_engine();
    engine->has_events = engine->has_undefined_behaviour = true;
}

/* What a runtime allocates as it starts is often known only to a heap that LSan does not scan. */
void sc_count_leaks(bool on)
{
    if (__lsan_enable)
        (on ? __lsan_enable : __lsan_disable)();
}

void sc_check_leaks(struct sc_engine *engine)
{
    const struct sc_progress *progress = &engine->channel->progress;
    /* LSan does not scan an object that is still in the heap, or work under a debugger. */
    if (!__lsan_do_recoverable_leak_check || engine->is_alone || !progress->started ||
        progress->program_start != progress->started || engine->model.history.leftovers.count ||
        progress->broke_earlier)
        return;
    sc_enforce(engine, sc_judge_native_memory(&engine->model, __lsan_do_recoverable_leak_check()));
}
