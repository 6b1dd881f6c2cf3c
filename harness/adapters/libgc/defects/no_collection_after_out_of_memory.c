/* Once an allocation has failed at the heap limit, libgc refuses the next ones without collecting,
 * even when the whole heap has become garbage. It resets its count of retries only when an
 * allocation succeeds.
 *
 * Exits with 1 if the defect is there:
 *     cc no_collection_after_out_of_memory.c -lgc && ./a.out */
#include <gc/gc.h>
#include <stdio.h>

enum { OBJECTS = 1000, BYTES = 8000 };

static void *volatile kept[OBJECTS];

int main(void)
{
    GC_INIT();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_heap_size(3 << 20);
    GC_set_max_retries(2);
    int count = 0;
    while (count < OBJECTS && (kept[count] = GC_MALLOC_ATOMIC(BYTES)))
        count++;
    for (int i = 0; i < count; i++)
        kept[i] = NULL;

    GC_word before = GC_get_gc_no();
    int refused = 0;
    while (refused < OBJECTS && !GC_MALLOC_ATOMIC(BYTES))
        refused++;
    printf("%d objects died, and then %d allocations failed with %lu collections\n", count, refused,
           (unsigned long)(GC_get_gc_no() - before));
    GC_gcollect();
    printf("after GC_gcollect, one %s\n", GC_MALLOC_ATOMIC(BYTES) ? "succeeds" : "fails");
    return refused > 0;
}
