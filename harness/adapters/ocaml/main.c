/* The OCaml adapter: starts the runtime, and declares what it offers. */
#include "runtime.h"

#include "adapters/support/tunings.h"

#include <caml/version.h>
#include <stdio.h>

static void drop(void *context, unsigned reg)
{
    (void)context;
    registers[reg] = Val_unit;
}

static uint64_t location(void *context, unsigned reg)
{
    (void)context;
    return (uint64_t)registers[reg];
}

/* ---- Finalizers ---- */

value stub_finalized(value id)
{
    sc_finalized((sc_id)Long_val(id));
    return Val_unit;
}

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context;
    caml_callback3(*function_named("", "add finalizer"), registers[reg], Val_long(id),
                   Val_bool(revive));
    collection_catch_up();
}

static sc_id take_revived(void *context, unsigned to)
{
    (void)context;
    registers[to] = caml_callback(*function_named("", "take revived"), Val_unit);
    collection_catch_up();
    return shape_id_of(registers[to]);
}

static void apply_setting(void)
{
    static const struct sc_tuning tunings[] = {
        {{.name = "default"}, ""},
        /* The least. The tables of remembered slots, ephemerons and custom blocks scale with it. */
        {{.name = "tiny-minor-heap"}, "s=4k"},
        {{.name = "low-overhead"}, "o=20"},
        {{.name = "high-overhead"}, "o=200"},
        {{.name = "eager-custom-blocks"}, "M=10,m=10,n=256"},
        /* OCaml 5 has none of the rest. */
        {{.name = OCAML_VERSION_MAJOR == 4 ? "next-fit" : NULL}, "a=0"},
        {{.name = "first-fit"}, "a=1"},
        {{.name = "small-chunks"}, "h=4k,i=4k"},
        {{.name = "smoothed-slices"}, "w=4"},
        {.text = NULL},
    };
    /* OCaml reads the second only if the first is not set. */
    const char *variable = getenv("OCAMLRUNPARAM") ? "OCAMLRUNPARAM" : "CAMLRUNPARAM";
    sc_prepend_to_variable(variable, sc_choose_tuning(tunings)->text);
}

void sc_adapter_main(void)
{
    sc_reads_environment("OCAMLRUNPARAM CAMLRUNPARAM");
    apply_setting();
    caml_startup((char *[]){"ocaml", NULL});
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++) {
        registers[reg] = Val_unit;
        caml_register_global_root(&registers[reg]);
    }
    char version[64];
    snprintf(version, sizeof version, "%s",
             String_val(caml_callback(*function_named("", "version"), Val_unit)));

    struct sc_adapter adapter = {
        .name = "ocaml",
        .version = version,
        .declares = SC_GENERATIONS | SC_STEPS | SC_COMPACTION | SC_MOVING | SC_NEEDS_BARRIER |
                    SC_RECLAMATION | SC_RESURRECTION | SC_COUNTS_BUFFERS | SC_COLLECTS_INSIDE,
        .drop = drop,
        .add_finalizer = add_finalizer,
        .take_revived = take_revived,
        .location = location,
    };
    shape_start(&adapter);
    path_start(&adapter);
    hold_start(&adapter);
    collection_start(&adapter);
    sc_serve(&adapter, NULL);
}
