/* A runtime that loads modules, and keeps the latest. Their names are interned in a table of weak
 * references, and each module has a file that a finalizer closes. How many symbols are made again
 * depends on the collector, but the answer does not. The size is the number of modules. */
#include "workloads/programs/app.h"

enum { NEXT, WEAK_SYMBOL };
enum { SPELLING };
enum { NAMES_PER_MODULE = 24, ITS_FILE = NAMES_PER_MODULE, NAME_BITS = 18, LOADS_PER_KEPT = 20 };
enum { CONSERVATIVE_SLACK = 64 };

static const struct sc_form entry_form = {.slots = 2, .is_numbered = true};  /* by name */
static const struct sc_form symbol_form = {.slots = 1, .is_numbered = true}; /* by serial */
static const struct sc_form file_form = {.is_numbered = true};
static const struct sc_form module_form = {.slots = NAMES_PER_MODULE + 1};

struct descriptor {
    struct sc_finalizer finalizer;
    bool is_open;
};

struct runtime {
    struct sc_form table_form;
    sc_ref table;
    uint32_t serial;
    uint32_t *serials, *uses; /* by name: its latest symbol, and how often kept modules use it */
    struct descriptor *descriptors; /* by module */
    uint64_t live_bytes;
};

static uint32_t spelling_bytes(uint32_t name)
{
    return 4 + name % 28;
}

static uint64_t bytes_for_name(uint32_t name)
{
    return sc_form_bytes(entry_form) + sizeof(void *) + sc_form_bytes(symbol_form) +
           spelling_bytes(name);
}

/* Unlinks the dead entries that it passes. */
static sc_ref find_symbol(sc_heap heap, const struct runtime *runtime, uint32_t bucket,
                          uint32_t name)
{
    sc_ref entry = sc_heap_get(heap, runtime->table, runtime->table_form, bucket);
    sc_ref previous = SC_NO_REF, found = SC_NO_REF;
    while (entry != SC_NO_REF && found == SC_NO_REF) {
        sc_ref weak = fetch(heap, entry, entry_form, WEAK_SYMBOL);
        sc_ref symbol = sc_heap_weak_target(heap, weak);
        sc_ref next = sc_heap_get(heap, entry, entry_form, NEXT);
        sc_heap_release(heap, weak);
        if (symbol == SC_NO_REF) {
            if (previous == SC_NO_REF)
                sc_heap_set(heap, runtime->table, runtime->table_form, bucket, next);
            else
                sc_heap_set(heap, previous, entry_form, NEXT, next);
            sc_heap_release(heap, entry);
        } else {
            if (sc_heap_number(heap, entry, entry_form) == name)
                found = symbol;
            else
                sc_heap_release(heap, symbol);
            sc_heap_release(heap, previous);
            previous = entry;
        }
        entry = next;
    }
    sc_heap_release(heap, previous);
    sc_heap_release(heap, entry);
    return found;
}

static sc_ref intern(sc_heap heap, struct runtime *runtime, uint32_t name)
{
    uint32_t bucket = (uint32_t)((sc_mix(name) >> 32) * runtime->table_form.slots >> 32);
    sc_ref symbol = find_symbol(heap, runtime, bucket, name);
    if (symbol != SC_NO_REF) {
        check_text(heap, fetch(heap, symbol, symbol_form, SPELLING), spelling_bytes(name), name);
        return symbol;
    }
    sc_verify_answer(runtime->uses[name] == 0, "the table has lost a symbol that is in use");
    sc_ref spelling = sc_heap_new_bytes(heap, spelling_bytes(name), name);
    symbol = sc_heap_new(heap, symbol_form, runtime->serials[name] = ++runtime->serial);
    give(heap, symbol, symbol_form, SPELLING, spelling);
    sc_ref weak = sc_heap_new_weak(heap, symbol);
    sc_ref next = sc_heap_get(heap, runtime->table, runtime->table_form, bucket);
    sc_heap_put(heap, runtime->table, runtime->table_form, bucket,
                construct(heap, entry_form, name, next, weak));
    return symbol;
}

static void close_descriptor(struct sc_finalizer *finalizer)
{
    struct descriptor *descriptor = (struct descriptor *)finalizer;
    sc_verify_answer(descriptor->is_open, "a file was closed twice");
    descriptor->is_open = false;
}

static sc_ref load(sc_heap heap, struct runtime *runtime, uint32_t number)
{
    sc_ref file = sc_heap_new(heap, file_form, number);
    runtime->descriptors[number] = (struct descriptor){{close_descriptor}, .is_open = true};
    sc_heap_add_finalizer(heap, file, &runtime->descriptors[number].finalizer);
    sc_ref module = sc_heap_new(heap, module_form, 0);
    give(heap, module, module_form, ITS_FILE, file);
    uint64_t source = number;
    for (uint32_t slot = 0; slot < NAMES_PER_MODULE; slot++) {
        uint32_t name = skewed_random(&source, NAME_BITS);
        sc_heap_put(heap, module, module_form, slot, intern(heap, runtime, name));
        runtime->live_bytes += runtime->uses[name]++ == 0 ? bytes_for_name(name) : 0;
    }
    runtime->live_bytes += sc_form_bytes(module_form) + sc_form_bytes(file_form);
    return module;
}

/* Releases the module, and leaves its file to the finalizer. */
static void unload(sc_heap heap, struct runtime *runtime, sc_ref module, uint32_t number)
{
    uint64_t source = number;
    for (uint32_t slot = 0; slot < NAMES_PER_MODULE; slot++) {
        uint32_t name = skewed_random(&source, NAME_BITS);
        sc_ref symbol = fetch(heap, module, module_form, slot);
        sc_verify_answer(sc_heap_take_number(heap, symbol, symbol_form) == runtime->serials[name],
                         "a name has two symbols");
        runtime->live_bytes -= --runtime->uses[name] == 0 ? bytes_for_name(name) : 0;
    }
    sc_ref file = sc_heap_follow(heap, module, module_form, ITS_FILE);
    sc_verify_answer(runtime->descriptors[number].is_open &&
                         sc_heap_take_number(heap, file, file_form) == number,
                     "a file in use was closed");
    runtime->live_bytes -= sc_form_bytes(module_form) + sc_form_bytes(file_form);
}

SC_WORKLOAD(app_symbols)
{
    sc_heap_require_weak();
    sc_heap_require_finalizers();
    struct sc_form kept_form = array_of(size / LOADS_PER_KEPT);
    struct runtime runtime = {.table_form = array_of(kept_form.slots * NAMES_PER_MODULE),
                              .serials = sc_new_numbers(1 << NAME_BITS),
                              .uses = sc_new_numbers(1 << NAME_BITS),
                              .descriptors = calloc(size + 1, sizeof *runtime.descriptors)};
    if (!runtime.descriptors)
        sc_out_of_memory();
    runtime.table = sc_heap_new(heap, runtime.table_form, 0);
    runtime.live_bytes = sc_form_bytes(runtime.table_form) + sc_form_bytes(kept_form);
    sc_ref kept = sc_heap_new(heap, kept_form, 0);
    for (uint32_t number = 1; number <= size; number++) {
        uint32_t slot = number % kept_form.slots;
        sc_ref module = load(heap, &runtime, number);
        if (number > kept_form.slots)
            unload(heap, &runtime, fetch(heap, kept, kept_form, slot), number - kept_form.slots);
        sc_heap_put(heap, kept, kept_form, slot, module);
        if (is_checkpoint(number, size))
            sc_checkpoint(runtime.live_bytes);
    }
    sc_work_done();

    sc_collect_everything();
    sc_heap_run_finalizers(heap);
    uint32_t leaked = 0;
    for (uint32_t number = 1; number <= size; number++)
        if (number + kept_form.slots <= size)
            leaked += runtime.descriptors[number].is_open;
        else
            unload(heap, &runtime, fetch(heap, kept, kept_form, number % kept_form.slots), number);
    sc_verify_answer(leaked <= CONSERVATIVE_SLACK + size / 100, "dropped files were not closed");
    free(runtime.serials);
    free(runtime.uses);
    free(runtime.descriptors);
}
