/* The adapter's calls about objects. Each goes to a function that tiers.js makes on first use. */
#include "engine.h"

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

using namespace v8;

enum kind { MAKER, READER, PATH, BLOCK, LARGE_BLOCK, HOLD, IS_OLD };
enum { NO_TIER = -1 };

template <typename maker>
static Local<Value> function_for(js_engine *engine, kind what, unsigned index, unsigned shape,
                                 int tier, maker make)
{
    uint32_t key = what << 24 | index << 16 | shape << 8 | (tier + 1);
    auto found = engine->functions.find(key);
    if (found != engine->functions.end())
        return found->second.Get(engine->isolate);
    Local<Value> function = make();
    engine->functions[key].Reset(engine->isolate, function.As<Function>());
    return function;
}

static Local<Value> function_of_shape(js_engine *engine, kind what, unsigned shape)
{
    return function_for(engine, what, 0, shape, NO_TIER, [&] {
        return js_call_export(engine, what == MAKER ? "maker" : "reader",
                              {js_string(engine, js_shapes[shape].name)});
    });
}

static Local<Value> call_path(js_engine *engine, unsigned index, unsigned shape, unsigned asked,
                              std::initializer_list<Local<Value>> arguments)
{
    const js_path &entry = js_paths[index];
    int tier = entry.path.flags & SC_IN_EVERY_TIER ? static_cast<int>(asked) : NO_TIER;
    Local<Value> function = function_for(engine, PATH, index, shape, tier, [&] {
        return js_call_export(engine, entry.path.effect == SC_GET ? "loadPath" : "storePath",
                              {js_string(engine, js_shapes[shape].name), js_number(engine, tier),
                               js_string(engine, entry.code)});
    });
    Local<Value> result = js_call(engine, function, arguments);
    if (tier != NO_TIER)
        sc_ran_in(engine->answer[JS_STATUS]);
    return result;
}

/* To make or read a WeakRef keeps its target until the job ends. Each call is a job. */
static void end_job(js_engine *engine, unsigned shape)
{
    if (js_shapes[shape].named[0].strength == SC_WEAK)
        engine->isolate->ClearKeptObjects();
}

static Local<Value> new_payload(js_engine *engine, const sc_allocation *allocation)
{
    if (!allocation->payload_bytes)
        return String::Empty(engine->isolate);
    std::vector<uint8_t> bytes(allocation->payload_bytes);
    sc_payload_fill(bytes.data(), allocation->payload_bytes, allocation->id);
    return String::NewFromOneByte(engine->isolate, bytes.data(), NewStringType::kNormal,
                                  static_cast<int>(bytes.size()))
        .ToLocalChecked();
}

static bool allocate(void *context, const sc_allocation *allocation)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    Local<Value> object =
        js_call(engine, function_of_shape(engine, MAKER, allocation->shape),
                {js_number(engine, allocation->id), js_number(engine, allocation->elements),
                 new_payload(engine, allocation)});
    js_watch(engine, object, allocation->id);
    js_put(engine, allocation->to, object);
    js_run_task(engine);
    return true;
}

static bool store(void *context, const sc_store *store)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    call_path(engine, store->path, store->shape, store->tier,
              {js_get(engine, store->holder), js_number(engine, store->slot),
               js_get(engine, store->value), js_get(engine, store->source),
               js_number(engine, store->from), js_number(engine, store->count)});
    end_job(engine, store->shape);
    return true;
}

static sc_id load(void *context, const sc_load *load)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    Local<Value> holder = js_get(engine, load->holder), slot = js_number(engine, load->slot), value;
    if (load->slot == SC_SELF)
        value = js_call_export(engine, "loaded", {holder});
    else if (load->path == SC_PLAIN_LOAD)
        value = js_call(engine, function_of_shape(engine, READER, load->shape), {holder, slot});
    else
        value = call_path(engine, load->path, load->shape, load->tier, {holder, slot});
    js_put(engine, load->to, value);
    if (load->slot != SC_SELF)
        end_job(engine, load->shape);
    return engine->answer[JS_ID];
}

static void drop(void *context, unsigned reg)
{
    js_empty(static_cast<js_engine *>(context), reg);
}

static void run_block(void *context, const sc_block_call *call)
{
    /* An optimizing compiler allocates a short array itself, and deoptimizes on a long one. */
    enum { MOST_INLINE_ELEMENTS = 16000 };
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    const js_block &entry = js_blocks[call->block];
    bool is_new = strncmp(entry.block.steps, "new", 3) == 0;
    bool is_large = is_new && call->holder.elements > MOST_INLINE_ELEMENTS;
    int tier = static_cast<int>(call->tier);
    Local<Value> function =
        function_for(engine, is_large ? LARGE_BLOCK : BLOCK, call->block, 0, tier, [&] {
            return js_call_export(engine, "block",
                                  {js_string(engine, entry.block.shape), js_number(engine, tier),
                                   js_string(engine, entry.code), js_number(engine, is_large)});
        });
    js_put(engine, call->holder.to,
           js_call(engine, function,
                   {js_number(engine, call->holder.to), js_number(engine, call->value),
                    js_number(engine, is_new ? call->holder.id : 0),
                    js_number(engine, call->holder.elements)}));
}

/* ---- Holds. The places are a handle, and then a frame of each tier. ---- */

static void hold_in_handle(js_engine *engine, const sc_hold *hold)
{
    Local<Value> object = js_get(engine, hold->from);
    js_empty(engine, hold->from);
    int to = sc_continue();
    if (to != SC_DISCARD)
        js_put(engine, to, object);
}

/* A disguised pointer could not follow its object's moves. A weak handle keeps as little. */
static void hold_hidden(js_engine *engine, const sc_hold *hold)
{
    Global<Value> hidden(engine->isolate, engine->registers[hold->from]);
    hidden.SetWeak();
    js_empty(engine, hold->from);
    int to = sc_continue();
    if (to != SC_DISCARD && !hidden.IsEmpty())
        js_put(engine, to, hidden.Get(engine->isolate));
}

static void hold(void *context, const sc_hold *hold)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    if (hold->mask)
        return hold_hidden(engine, hold);
    if (hold->place == 0)
        return hold_in_handle(engine, hold);
    int tier = static_cast<int>(hold->place) - 1;
    Local<Value> function = function_for(engine, HOLD, 0, 0, tier, [&] {
        return js_call_export(engine, "frameHold", {js_number(engine, tier)});
    });
    js_call(engine, function, {js_number(engine, hold->from)});
}

/* ---- Finalizers and buffers ---- */

static void add_finalizer(void *context, unsigned reg, sc_id id, bool)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    js_call_export(engine, "addFinalizer", {js_get(engine, reg), js_number(engine, id)});
}

/* V8 counts an ArrayBuffer's length. Nothing reads its bytes, so that may differ from their number.
 */
static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    Local<Object> owner = js_get(engine, reg).As<Object>();
    Local<String> name = js_string(engine, "buffer");
    Local<Value> earlier = owner->Get(engine->context, name).ToLocalChecked();
    if (earlier->IsArrayBuffer())
#if V8_MAJOR_VERSION >= 11
        earlier.As<ArrayBuffer>()->Detach({}).Check();
#else
        earlier.As<ArrayBuffer>()->Detach();
#endif
    Local<Value> buffer = Null(engine->isolate);
    auto release = [](void *data, size_t, void *) { free(data); };
    if (bytes)
        buffer = ArrayBuffer::New(
            engine->isolate,
            ArrayBuffer::NewBackingStore(sc_buffer_new(bytes), reported, release, nullptr));
    owner->Set(engine->context, name, buffer).Check();
    js_run_task(engine);
}

/* ---- Questions ---- */

static bool is_old(void *context, unsigned reg)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    return js_call_export(engine, "isOld", {js_get(engine, reg)})->IsTrue();
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    Local<Value> payload = js_call_export(engine, "payloadOf", {js_get(engine, reg)});
    if (!payload->IsString() || payload.As<String>()->Length() != static_cast<int>(bytes))
        return false;
    std::vector<uint8_t> copy(bytes + 1);
#if V8_MAJOR_VERSION >= 14
    payload.As<String>()->WriteOneByteV2(engine->isolate, 0, bytes, copy.data());
#else
    payload.As<String>()->WriteOneByte(engine->isolate, copy.data());
#endif
    return sc_payload_matches(copy.data(), bytes, id);
}

static uint64_t identity(void *context, unsigned reg)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    return js_get(engine, reg).As<Object>()->GetIdentityHash();
}

static uint64_t location(void *context, unsigned reg)
{
    auto *engine = static_cast<js_engine *>(context);
    HandleScope scope(engine->isolate);
    return ~js_address(js_get(engine, reg));
}

/* ---- Declarations ---- */

static void declare_tiers(js_engine *engine, sc_adapter *adapter)
{
    static sc_tier tiers[JS_TIERS + 1];
    static sc_place places[JS_TIERS + 2] = {{"handle"}};
    static std::string names[JS_TIERS];
    /* Before V8 12, Maglev is absent or an experiment that compiles little. */
    bool has_maglev = V8_MAJOR_VERSION >= 12 && js_call_export(engine, "hasMaglev", {})->IsTrue();
    if (!has_maglev)
        sc_leave_out("the tier maglev", "this V8 does not use Maglev");
    for (unsigned tier = 0; tier < (has_maglev ? JS_TIERS : JS_MAGLEV); tier++) {
        tiers[tier] = js_tiers[tier];
        names[tier] = std::string(js_tiers[tier].name) + "-frame";
        places[tier + 1].name = names[tier].c_str();
    }
    adapter->tiers = tiers;
    adapter->places = places;
}

void js_start_calls(js_engine *engine, sc_adapter *adapter)
{
    static sc_path paths[SC_MAX_PATHS + 1];
    static sc_block blocks[SC_MAX_PATHS + 1];
    for (size_t i = 0; js_paths[i].path.name; i++)
        paths[i] = js_paths[i].path;
    for (size_t i = 0; js_blocks[i].block.name; i++)
        blocks[i] = js_blocks[i].block;
    declare_tiers(engine, adapter);
    adapter->shapes = js_shapes;
    adapter->paths = paths;
    adapter->blocks = blocks;
    adapter->allocate = allocate;
    adapter->store = store;
    adapter->load = load;
    adapter->drop = drop;
    adapter->run_block = run_block;
    adapter->hold = hold;
    adapter->add_finalizer = add_finalizer;
    adapter->attach = attach;
    adapter->declares |= SC_COUNTS_BUFFERS;
    adapter->is_old = is_old;
    adapter->payload_intact = payload_intact;
    adapter->identity = identity;
    adapter->location = location;
}
