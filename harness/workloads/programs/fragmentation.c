/* Each phase fills the heap with objects of one size and then keeps one in 32, evenly spread. The
 * next phase's objects are twice as large, so a heap that cannot move the survivors or split its
 * blocks has no use for the holes. The size is the MiB that a phase allocates. */
#include "workloads/plans/fragmentation.h"
#include "workloads/heap.h"

struct phase {
    sc_ref table;
    struct sc_form form;
    uint32_t bytes;
};

static void fill(sc_heap heap, struct phase *phase, uint64_t live_bytes)
{
    phase->table = sc_heap_new(heap, phase->form, 0);
    for (uint32_t made = 1; made <= phase->form.slots; made++) {
        sc_heap_put(heap, phase->table, phase->form, made - 1,
                    sc_heap_new_bytes(heap, phase->bytes, made));
        if (made % (phase->form.slots / CHECKPOINTS) == 0)
            sc_checkpoint(live_bytes + sc_form_bytes(phase->form) + (uint64_t)made * phase->bytes);
    }
}

/* Returns the bytes that stay. */
static uint64_t thin(sc_heap heap, const struct phase *phase)
{
    for (uint32_t slot = 0; slot < phase->form.slots; slot++)
        if (slot % KEPT_ONE_IN != 0)
            sc_heap_set(heap, phase->table, phase->form, slot, SC_NO_REF);
    return sc_form_bytes(phase->form) + (uint64_t)phase->form.slots / KEPT_ONE_IN * phase->bytes;
}

static void check_survivors(sc_heap heap, const struct phase *phase)
{
    for (uint32_t slot = 0; slot < phase->form.slots; slot += KEPT_ONE_IN) {
        sc_ref kept = sc_heap_get(heap, phase->table, phase->form, slot);
        sc_verify_answer(kept != SC_NO_REF &&
                             sc_heap_bytes_intact(heap, kept, phase->bytes, slot + 1),
                         "a survivor has changed");
        sc_heap_release(heap, kept);
    }
}

SC_WORKLOAD(fragmentation)
{
    struct phase phases[PHASES] = {0};
    uint64_t live_bytes = 0;
    for (unsigned index = 0; index < PHASES; index++) {
        struct phase *phase = &phases[index];
        phase->bytes = FIRST_BYTES << index;
        phase->form.slots = phase_objects(size, phase->bytes);
        fill(heap, phase, live_bytes);
        live_bytes += thin(heap, phase);
        sc_checkpoint(live_bytes);
    }
    sc_work_done();
    for (unsigned index = 0; index < PHASES; index++)
        check_survivors(heap, &phases[index]);
}
