/* Collections, steps of marking, and the deaths of objects. */
#include "engine.h"

#include <libplatform/libplatform.h>

#include <string>
#include <vector>

using namespace v8;

/* ---- Reclamation ---- */

static void report_death(const WeakCallbackInfo<js_watched> &info)
{
    sc_reclaimed(info.GetParameter()->id);
    js_engine_of(info.GetIsolate())->watches.erase(info.GetParameter()->position);
}

void js_watch(js_engine *engine, Local<Value> object, sc_id id)
{
    if (!sc_is_watching())
        return;
    auto position = engine->watches.emplace(engine->watches.end());
    position->position = position;
    position->id = id;
    position->handle.Reset(engine->isolate, object.As<Object>());
    position->handle.SetWeak(&*position, report_death, WeakCallbackType::kParameter);
}

static void before_marking(Isolate *, GCType, GCCallbackFlags, void *context)
{
    static_cast<js_engine *>(context)->is_marking = true;
}

static void after_collection(Isolate *, GCType type, GCCallbackFlags, void *context)
{
    auto *engine = static_cast<js_engine *>(context);
    if (type != kGCTypeMarkSweepCompact) {
        sc_collected(SC_RAN_MINOR);
        return;
    }
    sc_collected(engine->is_marking ? SC_RAN_CYCLE_END : SC_RAN_MAJOR);
    engine->is_marking = false;
    engine->majors++;
}

/* ---- Steps ----
 * A step is one of V8's own marking tasks, which marks at least 64 KiB: more than a whole test
 * heap. So before a cycle each object is lent a pad, a string that is larger than that, and a step
 * ends soon after each object. In a larger heap the pads are spread evenly. */

enum { PAD_BYTES = 132 * 1024 }; /* a large object, which V8 never copies */

static void make_pads(js_engine *engine)
{
    HandleScope scope(engine->isolate);
    std::string bytes(PAD_BYTES, 'p');
    for (auto &pad : engine->pads)
        pad.Reset(engine->isolate, js_string(engine, bytes.c_str()));
    /* To lend a young pad would touch the remembered set. A minor would promote them too, but V8
     * would take so high a rate of survival as a reason to put its first major off. */
    engine->isolate->RequestGarbageCollectionForTesting(Isolate::kFullGarbageCollection);
}

static void lend_pads(js_engine *engine)
{
    HandleScope scope(engine->isolate);
    /* Listed first, since to set a property may collect, and so change the watches. */
    std::vector<std::pair<Local<Object>, Local<Value>>> changes;
    size_t stride = engine->watches.size() / JS_PAD_COUNT + 1, index = 0;
    for (js_watched &watched : engine->watches) {
        bool gets_pad = index % stride == 0;
        if (gets_pad || watched.has_pad)
            changes.emplace_back(watched.handle.Get(engine->isolate),
                                 gets_pad ? engine->pads[index / stride].Get(engine->isolate)
                                          : Null(engine->isolate).As<Value>());
        watched.has_pad = gets_pad;
        index++;
    }
    Local<String> name = js_string(engine, "pad");
    for (auto [object, pad] : changes)
        object->Set(engine->context, name, pad).Check();
}

/* The pads are weak for the moment in which the roots are marked, so the marker meets them only in
 * the objects. */
static void start_marking(js_engine *engine)
{
    for (auto &pad : engine->pads)
        if (!pad.IsEmpty())
            pad.SetWeak();
    engine->isolate->MemoryPressureNotification(MemoryPressureLevel::kModerate);
    engine->isolate->MemoryPressureNotification(MemoryPressureLevel::kNone);
    for (auto &pad : engine->pads)
        if (!pad.IsEmpty())
            pad.ClearWeak();
    if (!engine->is_marking)
        sc_fatal("V8 did not start marking under memory pressure");
}

static sc_collection step(js_engine *engine)
{
    unsigned majors = engine->majors;
    if (!engine->is_marking) {
        if (!sc_is_benchmark())
            lend_pads(engine);
        start_marking(engine);
    } else if (!platform::PumpMessageLoop(engine->platform, engine->isolate)) {
        sc_fatal("V8 is marking, but has posted no task to go on with it");
    }
    return engine->majors == majors ? SC_RAN_MARKING : SC_RAN_CYCLE_END;
}

/* ---- Whole collections ---- */

static sc_collection collect_at_once(js_engine *engine, sc_request request)
{
    unsigned majors = engine->majors;
    bool was_marking = engine->is_marking;
    if (request == SC_COLLECT_COMPACT)
        js_set_flags("--compact-on-every-full-gc");
    engine->isolate->RequestGarbageCollectionForTesting(request == SC_COLLECT_MINOR
                                                            ? Isolate::kMinorGarbageCollection
                                                            : Isolate::kFullGarbageCollection);
    if (request == SC_COLLECT_COMPACT)
        js_set_flags("--no-compact-on-every-full-gc");
    if (engine->majors == majors)
        return SC_RAN_MINOR;
    return was_marking && engine->majors == majors + 1 ? SC_RAN_CYCLE_END : SC_RAN_MAJOR;
}

/* A FinalizationRegistry is cleaned up in a task. During a cycle, the tasks are the steps' to run.
 */
static void run_finalizers(void *context)
{
    auto *engine = static_cast<js_engine *>(context);
    while (!engine->is_marking && platform::PumpMessageLoop(engine->platform, engine->isolate))
        continue;
}

static sc_collection collect(void *context, sc_request request)
{
    auto *engine = static_cast<js_engine *>(context);
    sc_collection ran =
        request == SC_COLLECT_STEP ? step(engine) : collect_at_once(engine, request);
    run_finalizers(engine);
    return ran;
}

/* V8 collects whenever a space is full. All that can be held back is its tasks. */
static void set_automatic(void *context, bool on)
{
    static_cast<js_engine *>(context)->is_automatic = on;
}

void js_run_task(js_engine *engine)
{
    if (engine->is_automatic)
        platform::PumpMessageLoop(engine->platform, engine->isolate);
}

void js_start_collection(js_engine *engine, sc_adapter *adapter)
{
    if (!sc_is_benchmark())
        make_pads(engine);
    auto pauses =
        static_cast<GCType>(kGCTypeAll & ~kGCTypeIncrementalMarking & ~kGCTypeProcessWeakCallbacks);
    engine->isolate->AddGCPrologueCallback(before_marking, engine, kGCTypeIncrementalMarking);
    engine->isolate->AddGCEpilogueCallback(after_collection, engine, pauses);
    adapter->declares |= SC_GENERATIONS | SC_STEPS | SC_COMPACTION | SC_MOVING | SC_NEEDS_BARRIER |
                         SC_RECLAMATION | SC_SLOW_MAJORS | SC_SLOW_STEPS;
    adapter->minors_to_promote = 2;
    adapter->major_microseconds = 1000;
    adapter->collect = collect;
    adapter->run_finalizers = run_finalizers;
    adapter->set_automatic = set_automatic;
}
