/* Builds a large heap and drops it. The program then idles as a server does, making short-lived
 * garbage with almost nothing live, and at last asks for full collections. The size is in MiB. */
#include "workloads/plans/spike.h"
#include "workloads/heap.h"

static sc_ref new_row(sc_heap heap, uint32_t number)
{
    sc_ref row = sc_heap_new(heap, row_form, 0);
    for (uint32_t slot = 0; slot < PER_ROW; slot++)
        sc_heap_put(heap, row, row_form, slot, sc_heap_new_bytes(heap, OBJECT_BYTES, number));
    return row;
}

/* Releases the row. */
static void check_row(sc_heap heap, sc_ref row, uint32_t number)
{
    sc_ref last = sc_heap_follow(heap, row, row_form, PER_ROW - 1);
    sc_verify_answer(last != SC_NO_REF && sc_heap_bytes_intact(heap, last, OBJECT_BYTES, number),
                     "an object has changed");
    sc_heap_release(heap, last);
}

SC_WORKLOAD(spike)
{
    struct sc_form table_form = {.slots = spike_rows(size)};
    sc_ref table = sc_heap_new(heap, table_form, 0);
    for (uint32_t row = 0; row < table_form.slots; row++) {
        sc_heap_put(heap, table, table_form, row, new_row(heap, row + 1));
        if (row % (table_form.slots / IDLE_TICKS + 1) == 0 || row + 1 == table_form.slots)
            sc_checkpoint((row + UINT64_C(1)) * ROW_BYTES);
    }
    /* Row by row, so that a stale word can keep only one of them. */
    for (uint32_t row = 0; row < table_form.slots; row++) {
        check_row(heap, sc_heap_get(heap, table, table_form, row), row + 1);
        sc_heap_set(heap, table, table_form, row, SC_NO_REF);
    }
    sc_heap_release(heap, table);

    for (uint32_t tick = 1, made = 0; tick <= IDLE_TICKS; tick++) {
        for (; made < table_form.slots * IDLE_TURNOVERS * tick / IDLE_TICKS; made++)
            check_row(heap, new_row(heap, tick), tick);
        end_idle_tick();
    }
    measure_memory_returned();
    sc_work_done();
}
