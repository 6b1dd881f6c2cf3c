/* Starts V8, and calls JavaScript. */
#include "engine.h"

#include <libplatform/libplatform.h>

#include <cstdio>
#include <cstdlib>

using namespace v8;

void js_set_flags(const char *flags)
{
    V8::SetFlagsFromString(flags);
}

void js_start_isolate(js_engine *engine, const char *flags, bool is_threaded)
{
    js_set_flags(flags);
    engine->platform = (is_threaded ? platform::NewDefaultPlatform()
                                    : platform::NewSingleThreadedDefaultPlatform())
                           .release();
    V8::InitializePlatform(engine->platform);
    V8::Initialize();
    Isolate::CreateParams parameters;
    parameters.array_buffer_allocator = ArrayBuffer::Allocator::NewDefaultAllocator();
    engine->isolate = Isolate::New(parameters);
    engine->isolate->Enter();
    engine->isolate->SetData(0, engine);
    engine->isolate->SetMicrotasksPolicy(MicrotasksPolicy::kExplicit);
}

void js_enter_context(js_engine *engine)
{
    engine->context = Context::New(engine->isolate);
    engine->context->Enter();
    for (unsigned reg = 0; reg < JS_REGISTERS; reg++)
        js_empty(engine, reg);
}

Local<String> js_string(js_engine *engine, const char *text)
{
    return String::NewFromUtf8(engine->isolate, text).ToLocalChecked();
}

Local<Value> js_call(js_engine *engine, Local<Value> function,
                     std::initializer_list<Local<Value>> arguments)
{
    TryCatch thrown(engine->isolate);
    Local<Value> result;
    if (function.As<Function>()
            ->Call(engine->context, Undefined(engine->isolate), static_cast<int>(arguments.size()),
                   const_cast<Local<Value> *>(arguments.begin()))
            .ToLocal(&result))
        return result;
    /* The scripts throw only when an object is not what it was, so this counts as a crash. */
    String::Utf8Value text(engine->isolate,
                           thrown.StackTrace(engine->context).FromMaybe(thrown.Exception()));
    fprintf(stderr, "uncaught exception: %s\n", *text);
    abort();
}

Local<Value> js_call_export(js_engine *engine, const char *name,
                            std::initializer_list<Local<Value>> arguments)
{
    Local<Value> function =
        engine->exports->Get(engine->context, js_string(engine, name)).ToLocalChecked();
    return js_call(engine, function, arguments);
}
