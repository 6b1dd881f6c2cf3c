/* The adapter's state, and what its files offer each other. */
#pragma once

#include "catalog.h"

#include <v8.h>

#include <initializer_list>
#include <list>
#include <unordered_map>

/* The two registers after the harness's are for training: see tiers.js. */
enum { JS_REGISTERS = SC_REGISTERS + 2, JS_PAD_COUNT = 24 };
enum { JS_STATUS, JS_ID, JS_ANSWERS };

/* An object of the harness's that has not been reclaimed. */
struct js_watched {
    v8::Global<v8::Object> handle; /* weak */
    sc_id id;
    bool has_pad;
    std::list<js_watched>::iterator position;
};

struct js_engine {
    v8::Platform *platform;
    v8::Isolate *isolate;
    v8::Local<v8::Context> context;
    v8::Local<v8::Object> exports; /* of tiers.js */
    v8::Local<v8::ObjectTemplate> wrapper;
    v8::Local<v8::Private> private_key;
    int32_t answer[JS_ANSWERS]; /* JavaScript writes here */

    /* Writing one of these runs no barrier. A cycle marks them at its start and at its end. */
    v8::Global<v8::Value> registers[JS_REGISTERS];
    v8::Global<v8::Value> pads[JS_PAD_COUNT]; /* see collection.cc */
    std::list<js_watched> watches;
    std::unordered_map<uint32_t, v8::Global<v8::Function>> functions;

    bool is_marking, is_automatic;
    unsigned majors;
};

/* engine.cc */
void js_set_flags(const char *flags);
void js_start_isolate(js_engine *engine, const char *flags, bool is_threaded);
void js_enter_context(js_engine *engine);
v8::Local<v8::String> js_string(js_engine *engine, const char *text);
v8::Local<v8::Value> js_call(js_engine *engine, v8::Local<v8::Value> function,
                             std::initializer_list<v8::Local<v8::Value>> arguments);
v8::Local<v8::Value> js_call_export(js_engine *engine, const char *name,
                                    std::initializer_list<v8::Local<v8::Value>> arguments);

static inline js_engine *js_engine_of(v8::Isolate *isolate)
{
    return static_cast<js_engine *>(isolate->GetData(0));
}

static inline v8::Local<v8::Value> js_number(js_engine *engine, int64_t number)
{
    return v8::Integer::New(engine->isolate, static_cast<int32_t>(number));
}

static inline v8::Local<v8::Value> js_get(js_engine *engine, unsigned reg)
{
    return engine->registers[reg].Get(engine->isolate);
}

static inline void js_put(js_engine *engine, unsigned reg, v8::Local<v8::Value> value)
{
    engine->registers[reg].Reset(engine->isolate, value);
}

static inline void js_empty(js_engine *engine, unsigned reg)
{
    js_put(engine, reg, v8::Null(engine->isolate));
}

/* raw.cc */
uintptr_t js_address(v8::Local<v8::Value> value);
void js_store_raw_element(v8::Local<v8::Value> array, uint32_t index, v8::Local<v8::Value> value);
void js_store_raw_first(v8::Local<v8::Value> object, v8::Local<v8::Value> value);

/* collection.cc */
void js_start_collection(js_engine *engine, sc_adapter *adapter);
void js_run_task(js_engine *engine); /* as an event loop would, if collection is automatic */
void js_watch(js_engine *engine, v8::Local<v8::Value> object, sc_id id);

/* natives.cc: runs the scripts, and sets `exports`. */
void js_run_scripts(js_engine *engine);

/* benchmarks/port.cc */
void js_offer_port();

/* calls.cc */
void js_start_calls(js_engine *engine, sc_adapter *adapter);
