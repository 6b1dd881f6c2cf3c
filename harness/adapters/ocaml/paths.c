/* The ways to write a reference. Those of the C API are here, and the rest in holders.ml. */
#include "runtime.h"

#define BLOCKS "block major-block"

enum { PATH_MODIFY, PATH_INITIALIZE, PATH_RAW, PATH_FIRST_IN_OCAML };

static const struct sc_path paths[] = {
    [PATH_MODIFY] = {"caml_modify", SC_SET, .shapes = BLOCKS " record"},
    /* It has no deletion barrier, so it is right only where there is nothing to delete. */
    [PATH_INITIALIZE] = {"caml_initialize", SC_SET, "major-block", .flags = SC_ONCE},
    [PATH_RAW] = {"raw", SC_SET, BLOCKS, .flags = SC_NO_BARRIER},
    {"array.set", SC_SET, .shapes = BLOCKS},
    {"obj.set_field", SC_SET, .shapes = BLOCKS},
    {"array.fill", SC_FILL, .shapes = BLOCKS},
    {"array.blit", SC_COPY, .shapes = BLOCKS},
    {"set-field", SC_SET, .shapes = "record"},
    {"assign", SC_SET, "ref", .slot = "contents"},
    {"atomic.set", SC_SET, "atomic", .slot = "contents"},
    {"atomic.compare_and_set", SC_SET, "atomic", .slot = "contents"},
    {"assign-captured", SC_SET, .shapes = "closure"},
    {"lazy.force", SC_SET, .slot = "result", .flags = SC_ONCE | SC_NEEDS_VALUE},
    {"hashtbl.replace", SC_SET, .shapes = "hashtbl"},
    {"hashtbl.add", SC_APPEND, .shapes = "hashtbl"},
    {"hashtbl.remove", SC_REMOVE, "hashtbl", .flags = SC_AT_BACK},
    {"hashtbl.filter_map_inplace", SC_FILL, .shapes = "hashtbl"},
    {"calling-hashtbl.replace", SC_SET, .shapes = "calling-hashtbl"},
    {"calling-hashtbl.add", SC_APPEND, .shapes = "calling-hashtbl"},
    {"calling-hashtbl.remove", SC_REMOVE, "calling-hashtbl", .flags = SC_AT_BACK},
    {"array.init", SC_SET, .shapes = "initialized-array"},
    {"array.mapi", SC_FILL, .shapes = "initialized-array"},
    {"queue.add", SC_APPEND, .shapes = "queue"},
    {"queue.transfer", SC_APPEND, .shapes = "queue"},
    {"queue.take", SC_REMOVE, "queue", .flags = SC_AT_FRONT},
    {"weak.set", SC_SET, .shapes = "weak"},
    {"weak.set.for-get_copy", SC_SET, .shapes = "weak-copy"},
    {"weak.blit", SC_SET, .shapes = "weak"},
    {"weak.fill", SC_FILL, .shapes = "weak"},
    {"ephemeron.set", SC_PAIR, "ephemeron", .slot = "key"},
    {"ephemeron.blit", SC_PAIR, "ephemeron", .slot = "key"},
    {"weak-set.add", SC_SET, .slot = "member"},
    {"weak-set.merge", SC_SET, .slot = "member"},
    {"ephemeron-table.replace", SC_PAIR, "ephemeron-table", .slot = "key"},
    {.name = NULL},
};
enum { PATH_COUNT = SC_COUNT(paths) - 1 };

static const value *writers[PATH_COUNT];

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    value holder = registers[store->holder];
    value child = registers[store->value];
    if (store->path == PATH_MODIFY) {
        caml_modify(&Field(holder, store->slot + 1), child);
    } else if (store->path == PATH_INITIALIZE) {
        caml_initialize(&Field(holder, store->slot + 1), child);
    } else if (store->path == PATH_RAW) {
        Field(holder, store->slot + 1) = child;
    } else {
        value arguments[] = {holder,
                             Val_long(store->slot),
                             child,
                             registers[store->source],
                             Val_long(store->from),
                             Val_long(store->count)};
        caml_callbackN(*writers[store->path], SC_COUNT(arguments), arguments);
    }
    collection_catch_up();
    return true;
}

void path_start(struct sc_adapter *adapter)
{
    for (unsigned path = PATH_FIRST_IN_OCAML; path < PATH_COUNT; path++)
        writers[path] = function_named("", paths[path].name);
    adapter->paths = paths;
    adapter->store = store;
}
