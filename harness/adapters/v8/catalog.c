#include "catalog.h"

const struct sc_tier js_tiers[] = {
    [JS_IGNITION] = {"ignition"}, [JS_SPARKPLUG] = {"sparkplug"},
    [JS_TURBOFAN] = {"turbofan"}, [JS_MAGLEV] = {"maglev"},
    [JS_TIERS] = {NULL},
};

enum {
    TIERED = SC_IN_EVERY_TIER,
    OPTIMIZED = SC_IN_TIER(JS_TURBOFAN) | SC_IN_TIER(JS_MAGLEV),
    LARGE = 1 << 20,
    MODEST = 1 << 10,
};

const struct sc_shape js_shapes[] = {
    {"array", .max_elements = LARGE, .flags = SC_FINALIZABLE},
    {"packed-array", .max_elements = MODEST},
    {"smi-array", .max_elements = MODEST, .min_elements = 1},
    {"double-array", .max_elements = MODEST, .min_elements = 1},
    {"sparse-array", .max_elements = MODEST},
    {"boxed-array", .max_elements = MODEST},
    {"object", .flags = SC_FINALIZABLE, .named = {{"first"}, {"second"}, {"outer"}}},
    {"growing-object", .named = {{"added"}}},
    {"dictionary", .named = {{"entry"}}},
    {"wrapper", .named = {{"internal"}, {"private"}}},
    {"closure", .named = {{"captured"}}},
    {"generator", .named = {{"local"}}},
    {"map", .max_elements = MODEST},
    {"set", .named = {{"member"}}},
    {"weak-map", .named = {{"key", SC_EPHEMERON_KEY}, {"value", SC_EPHEMERON_VALUE}}},
    {"weak-ref", .named = {{"target", SC_WEAK}}},
    {"bytes", .flags = SC_PAYLOAD},
    {"buffer-owner", .flags = SC_OWNS_BUFFER},
    {0},
};

#define PLAIN_ARRAYS "array packed-array"
#define ARRAYS PLAIN_ARRAYS " smi-array double-array"
#define PATH(...) .path = {__VA_ARGS__}

const struct js_path js_paths[] = {
    /* The C++ API. It comes first since it needs no compiling. */
    {PATH("api-element", SC_SET, ARRAYS " sparse-array"), "apiSet(h, slot, v)"},
    {PATH("api-property", SC_SET, "object", "first"), "apiSet(h, 'first', v)"},
    {PATH("api-define", SC_SET, "object", "outer"), "apiDefine(h, 'outer', v)"},
    {PATH("api-internal", SC_SET, "wrapper", "internal"), "apiSetInternal(h, v)"},
    {PATH("api-private", SC_SET, "wrapper", "private"), "apiSetPrivate(h, v)"},
    {PATH("api-map-set", SC_SET, "map"), "apiMapSet(h, slot, v)"},

    {PATH("raw-element", SC_SET, "array", NULL, SC_NO_BARRIER), "rawElement(h, slot, v)"},
    {PATH("raw-property", SC_SET, "object", "first", SC_NO_BARRIER), "rawFirst(h, v)"},

    {PATH("element", SC_SET, ARRAYS " sparse-array", NULL, TIERED), "h[slot] = v"},
    {PATH("property", SC_SET, "object", "first", TIERED), "h.first = v"},
    {PATH("tagged-property", SC_SET, "object", "second", TIERED), "h.second = v"},
    {PATH("outer-property", SC_SET, "object", "outer", TIERED), "h.outer = v"},
    {PATH("add-property", SC_SET, "growing-object", "added", TIERED), "h.added = v"},
    {PATH("dictionary-property", SC_SET, "dictionary", "entry", TIERED), "h.entry = v"},
    {PATH("capture", SC_SET, "closure", "captured", TIERED), "h(tier)(v)"},
    {PATH("yield", SC_SET, "generator", "local", TIERED),
     "h.frames[h.last].next(null); h.last = tier; h.frames[tier].next(v)"},
    {PATH("map-set", SC_SET, "map", NULL, TIERED), "h.set(slot, v)"},
    {PATH("set-add", SC_SET, "set", "member", TIERED), "h.add(v); keepOnly(h, v)"},
    {PATH("weak-map-set", SC_PAIR, "weak-map", "key", TIERED),
     "emptyWeakMap(h); if (source !== null) h.set(source, v)"},
    {PATH("new-weak-ref", SC_SET, "weak-ref", "target", TIERED),
     "h.ref = v === null ? null : new WeakRef(v)"},

    {PATH("append", SC_APPEND, PLAIN_ARRAYS, NULL, TIERED), "h[h.length] = v"},
    {PATH("push", SC_APPEND, ARRAYS, NULL, TIERED), "h.push(v)"},
    {PATH("pop", SC_REMOVE, PLAIN_ARRAYS, NULL, TIERED | SC_AT_BACK), "h.pop()"},
    {PATH("shift", SC_REMOVE, PLAIN_ARRAYS, NULL, TIERED | SC_AT_FRONT), "h.shift()"},
    {PATH("unshift", SC_INSERT, PLAIN_ARRAYS, NULL, TIERED | SC_AT_FRONT), "h.unshift(v)"},
    {PATH("splice-in", SC_INSERT, PLAIN_ARRAYS, NULL, TIERED), "h.splice(slot, 0, v)"},
    {PATH("splice-out", SC_REMOVE, PLAIN_ARRAYS, NULL, TIERED), "h.splice(slot, 1)"},
    {PATH("splice-over", SC_COPY, "packed-array", NULL, TIERED),
     "h.splice(slot, count, ...source.slice(from, from + count))"},
    {PATH("copy-within", SC_COPY, "array", NULL, TIERED | SC_WITHIN),
     "h.copyWithin(slot, from, from + count)"},
    {PATH("fill", SC_FILL, "array double-array", NULL, TIERED), "h.fill(v, slot, slot + count)"},
    {PATH("length", SC_RESIZE, "array", NULL, TIERED),
     "const size = h.length; h.length = count; h.fill(null, size)"},
    {PATH("push-all", SC_CONCAT, "packed-array", NULL, TIERED), "h.push(...source)"},
    /* These make a new array, which takes the old one's place in the box. */
    {PATH("boxed-element", SC_SET, "boxed-array"), "h.items[slot] = v"},
    {PATH("concat", SC_CONCAT, "boxed-array", NULL, TIERED),
     "h.items = h.items.concat(source.items)"},
    {PATH("slice", SC_REPLACE, "boxed-array", NULL, TIERED), "h.items = source.items.slice()"},

    {PATH("get-element", SC_GET, PLAIN_ARRAYS, NULL, TIERED), "v = h[slot]"},
    {PATH("get-property", SC_GET, "object", "first", TIERED), "v = h.first"},
    {PATH("deref", SC_GET, "weak-ref", "target", TIERED), "v = h.ref?.deref()"},
    {PATH("api-get", SC_GET, "array"), "v = apiGet(h, slot)"},
    {PATH(0), 0},
};

#define BLOCK(...) .block = {__VA_ARGS__}
#define NEW_OBJECT "h = new Plain(id);"
#define NEW_ARRAY "h = new Array(size); h.id = id; h.pad = null;"
#define TAKE "h = take(to);"

const struct js_block js_blocks[] = {
    {BLOCK("new-store", "object", "new first", TIERED), NEW_OBJECT "h.first = v"},
    {BLOCK("new-array-store", "array", "new 0", TIERED), NEW_ARRAY "h[0] = v"},
    {BLOCK("new-gap-store", "object", "new gap first", TIERED), NEW_OBJECT "GAP; h.first = v"},
    {BLOCK("new-array-gap-store", "array", "new gap 0", TIERED), NEW_ARRAY "GAP; h[0] = v"},
    {BLOCK("new-store-gap", "object", "new first gap", TIERED), NEW_OBJECT "h.first = v; GAP"},
    {BLOCK("same-slot", "object", "take first gap first", TIERED),
     TAKE "h.first = v; GAP; h.first = v"},
    {BLOCK("other-slot", "object", "take first gap second gap", TIERED),
     TAKE "h.first = v; GAP; h.second = v; GAP"},
    {BLOCK("loop", "array", "new gap 0 gap 1 gap 2", TIERED),
     NEW_ARRAY "for (let i = 0; i < 3; i++) { GAP; h[i] = v }"},
    {BLOCK("deoptimize", "object", "new first second", OPTIMIZED),
     NEW_OBJECT "h.first = v; DEOPTIMIZE; h.second = v"},
    {BLOCK("gap-deoptimize", "object", "new gap first", OPTIMIZED),
     NEW_OBJECT "GAP; DEOPTIMIZE; h.first = v"},
    {BLOCK("raw-store", "object", "new gap first", TIERED | SC_NO_BARRIER),
     NEW_OBJECT "GAP; rawFirst(h, v)"},
    {BLOCK("raw-same-slot", "object", "take first gap first", TIERED | SC_NO_BARRIER),
     TAKE "rawFirst(h, v); GAP; rawFirst(h, v)"},
    {BLOCK(0), 0},
};
