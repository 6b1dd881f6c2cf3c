/* refgc-faulty. It contains a faulty refgc for each barrier, and serves the one that its fault
 * needs. CMakeLists.txt keeps their names apart. */
#include "adapter.h"
#include "refgc/faults.h"

#include <stdio.h>
#include <stdlib.h>

__typeof__(refgc_select_fault) card_refgc_select_fault, field_refgc_select_fault;
__typeof__(sc_refgc_serve) card_sc_refgc_serve, field_sc_refgc_serve;

static const char *const barrier_names[] = {"auto the fault's own, or else object", "object",
                                            "card", "field", NULL};
static const char *const check_names[] = {"off", "on refgc aborts at a broken invariant", NULL};
static const struct {
    bool (*select_fault)(const char *name);
    void (*serve)(const char *name, struct refgc_options defaults);
} barriers[] = {
    {refgc_select_fault, sc_refgc_serve},
    {card_refgc_select_fault, card_sc_refgc_serve},
    {field_refgc_select_fault, field_sc_refgc_serve},
};

static const struct refgc_fault *choose_fault(void)
{
    static char **values;
    size_t count = 0;
    while (refgc_fault_at(count))
        count++;
    values = calloc(count + 2, sizeof *values);
    if (!values)
        sc_fatal("no memory to list the faults");
    values[0] = "none No fault";
    for (size_t i = 0; i < count; i++)
        if (asprintf(&values[i + 1], "%s %s", refgc_fault_at(i)->name,
                     refgc_fault_at(i)->description) < 0)
            sc_fatal("no memory to list the faults");
    unsigned chosen = sc_option("fault", (const char *const *)values);
    return chosen ? refgc_fault_at(chosen - 1) : NULL;
}

void sc_adapter_main(void)
{
    const struct refgc_fault *fault = choose_fault();
    unsigned chosen = sc_option("barrier", barrier_names);
    struct refgc_options defaults = refgc_default_options();
    defaults.check_invariants = defaults.check_every_pause = sc_option("check", check_names);
    for (unsigned i = 0; i < sizeof barriers / sizeof *barriers; i++)
        if ((!chosen || chosen == i + 1) && barriers[i].select_fault(fault ? fault->name : NULL))
            barriers[i].serve("refgc-faulty", defaults);
    if (fault)
        sc_fatal("the fault '%s' needs barrier=%s", fault->name, fault->barrier);
}
