/* The C++ functions that the scripts call. */
#include "engine.h"

#include <vector>

using namespace v8;

namespace
{
struct call {
    js_engine *engine;
    const FunctionCallbackInfo<Value> &info;

    Local<Value> operator[](int index) const
    {
        return info[index];
    }
    Local<Object> holder() const
    {
        return info[0].As<Object>();
    }
    int32_t number(int index) const
    {
        return info[index].As<Int32>()->Value();
    }
    void give(Local<Value> value) const
    {
        info.GetReturnValue().Set(value);
    }
};
} // namespace

/* ---- Stores and loads through the C++ API, and behind its back ---- */

static void api_set(call c)
{
    c.holder()->Set(c.engine->context, c[1], c[2]).Check();
}

static void api_define(call c)
{
    c.holder()->CreateDataProperty(c.engine->context, c[1].As<Name>(), c[2]).Check();
}

static void api_get(call c)
{
    c.give(c.holder()->Get(c.engine->context, c[1]).ToLocalChecked());
}

static void api_map_set(call c)
{
    c[0].As<Map>()->Set(c.engine->context, c[1], c[2]).ToLocalChecked();
}

static void api_new_wrapper(call c)
{
    c.give(c.engine->wrapper->NewInstance(c.engine->context).ToLocalChecked());
}

static void api_set_internal(call c)
{
    c.holder()->SetInternalField(0, c[1]);
}

static void api_get_internal(call c)
{
    c.give(c.holder()->GetInternalField(0).As<Value>());
}

static void api_set_private(call c)
{
    c.holder()->SetPrivate(c.engine->context, c.engine->private_key, c[1]).Check();
}

static void api_get_private(call c)
{
    c.give(c.holder()->GetPrivate(c.engine->context, c.engine->private_key).ToLocalChecked());
}

/* The one key of a WeakMap, or null. JavaScript cannot list them. */
static void api_weak_key(call c)
{
    bool has_values;
    Local<Array> entries = c.holder()->PreviewEntries(&has_values).ToLocalChecked();
    c.give(entries->Length() ? entries->Get(c.engine->context, 0).ToLocalChecked()
                             : Null(c.engine->isolate).As<Value>());
}

static void raw_element(call c)
{
    js_store_raw_element(c[0], c.number(1), c[2]);
}

static void raw_first(call c)
{
    js_store_raw_first(c[0], c[1]);
}

/* ---- For blocks and holds. A first argument of false stands for a call in training. ---- */

static void peek(call c)
{
    c.give(js_get(c.engine, c.number(0)));
}

static void take(call c)
{
    peek(c);
    js_empty(c.engine, c.number(0));
}

static void put(call c)
{
    if (c.number(0) != SC_DISCARD)
        js_put(c.engine, c.number(0), c[1]);
}

static void watch(call c)
{
    if (c.number(1))
        js_watch(c.engine, c[0], c.number(1));
}

static void finalized(call c)
{
    sc_finalized(c.number(0));
}

static void ran_in(call c)
{
    sc_ran_in(c.number(0));
}

static void gap(call c)
{
    c.give(js_get(c.engine, c[0]->IsTrue() ? sc_gap() : JS_REGISTERS - 1));
}

static void proceed(call c)
{
    if (!c[0]->IsTrue())
        return c.give(js_number(c.engine, SC_REGISTERS));
    if (c.number(1) != c.number(2))
        sc_fatal("a frame that should be %s's is not", js_tiers[c.number(1)].name);
    c.give(js_number(c.engine, sc_continue()));
}

template <void (*body)(call)> static void native(const FunctionCallbackInfo<Value> &info)
{
    body({js_engine_of(info.GetIsolate()), info});
}

static const struct {
    const char *name;
    FunctionCallback function;
} natives[] = {
    {"apiSet", native<api_set>},
    {"apiDefine", native<api_define>},
    {"apiGet", native<api_get>},
    {"apiMapSet", native<api_map_set>},
    {"apiNewWrapper", native<api_new_wrapper>},
    {"apiSetInternal", native<api_set_internal>},
    {"apiGetInternal", native<api_get_internal>},
    {"apiSetPrivate", native<api_set_private>},
    {"apiGetPrivate", native<api_get_private>},
    {"apiWeakKey", native<api_weak_key>},
    {"rawElement", native<raw_element>},
    {"rawFirst", native<raw_first>},
    {"peek", native<peek>},
    {"take", native<take>},
    {"put", native<put>},
    {"watch", native<watch>},
    {"finalized", native<finalized>},
    {"ranIn", native<ran_in>},
    {"gap", native<gap>},
    {"proceed", native<proceed>},
};

static Local<Value> share_answer(js_engine *engine)
{
    Local<ArrayBuffer> buffer = ArrayBuffer::New(
        engine->isolate, ArrayBuffer::NewBackingStore(engine->answer, sizeof engine->answer,
                                                      BackingStore::EmptyDeleter, nullptr));
    return Int32Array::New(buffer, 0, JS_ANSWERS);
}

void js_run_scripts(js_engine *engine)
{
    engine->wrapper = ObjectTemplate::New(engine->isolate);
    engine->wrapper->SetInternalFieldCount(1);
    engine->private_key = Private::New(engine->isolate);
    std::vector<Local<String>> names = {js_string(engine, "answer")};
    std::vector<Local<Value>> values = {share_answer(engine)};
    for (const auto &entry : natives) {
        names.push_back(js_string(engine, entry.name));
        values.push_back(Function::New(engine->context, entry.function).ToLocalChecked());
    }
    ScriptCompiler::Source source(js_string(engine, js_source));
    Local<Function> scripts;
    Local<Value> exports;
    if (!ScriptCompiler::CompileFunction(engine->context, &source, names.size(), names.data())
             .ToLocal(&scripts) ||
        !scripts->Call(engine->context, scripts, static_cast<int>(values.size()), values.data())
             .ToLocal(&exports))
        sc_fatal("the adapter's JavaScript does not run on V8 %s", V8::GetVersion());
    engine->exports = exports.As<Object>();
}
