/* Calls the workloads in JavaScript. Each program is a global object, whose methods are its steps.
 */
#include "../engine.h"

#include <libplatform/libplatform.h>
#include <sweepcheck/port.h>

#include <utility>

using namespace v8;

extern "C" const char js_benchmarks[];

static Local<Value> property(js_engine *engine, Local<Value> object, const char *name)
{
    if (!object->IsObject())
        return object;
    return object.As<Object>()->Get(engine->context, js_string(engine, name)).ToLocalChecked();
}

/* The handle lasts as long as the process. */
static void *find(void *context, const char *program, const char *step)
{
    auto *engine = static_cast<js_engine *>(context);
    static bool has_run;
    HandleScope scope(engine->isolate);
    if (!std::exchange(has_run, true))
        Script::Compile(engine->context, js_string(engine, js_benchmarks))
            .ToLocalChecked()
            ->Run(engine->context)
            .ToLocalChecked();
    Local<Value> found =
        property(engine, property(engine, engine->context->Global(), program), step);
    return found->IsFunction() ? new Global<Value>(engine->isolate, found) : nullptr;
}

static uint32_t call(void *context, void *step, uint32_t first, uint32_t second)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    Local<Value> answer = js_call(engine, static_cast<Global<Value> *>(step)->Get(engine->isolate),
                                  {js_number(engine, first), js_number(engine, second)});
    /* As an event loop would, between one callback and the next. */
    while (platform::PumpMessageLoop(engine->platform, engine->isolate))
        continue;
    return answer->Uint32Value(engine->context).FromJust();
}

void js_offer_port()
{
    static const sc_port port = {"JavaScript", "V8 API", find, call};
    sc_offer_port(&port);
}
