/* Builds a large heap and drops it. The program then idles as a server does, making short-lived
 * garbage with almost nothing live, and at last asks for full collections. The size is in MiB. */
#include "base/rss.h"
#include "workloads/heap.h"

#include <time.h>

enum { OBJECT_BYTES = 256, PER_ROW = 256, IDLE_TICKS = 64, IDLE_TURNOVERS = 4 };

static const struct sc_form row_form = {.slots = PER_ROW};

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
    uint64_t row_bytes = sc_form_bytes(row_form) + PER_ROW * OBJECT_BYTES;
    struct sc_form table_form = {.slots = (uint32_t)(((uint64_t)size << 20) / row_bytes)};
    sc_ref table = sc_heap_new(heap, table_form, 0);
    for (uint32_t row = 0; row < table_form.slots; row++) {
        sc_heap_put(heap, table, table_form, row, new_row(heap, row + 1));
        if (row % (table_form.slots / IDLE_TICKS + 1) == 0 || row + 1 == table_form.slots)
            sc_checkpoint((row + 1) * row_bytes);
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
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        sc_checkpoint(row_bytes);
    }
    sc_measure("idle_rss_bytes", (double)sc_present_rss());
    sc_collect_everything();
    sc_collect_everything();
    sc_checkpoint(row_bytes);
    sc_measure("collected_rss_bytes", (double)sc_present_rss());
    sc_work_done();
}
