/* Tiny objects that each own an image outside the heap, and die at once. Only a collector that
 * counts those bytes has any reason to run. The size is the number of images. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

enum { IMAGE_BYTES = 600 * 600 * 4 };

static void make_images(sc_heap heap, uint32_t count, size_t reported)
{
    int shape = sc_first_shape(SC_OWNS_BUFFER, 0);
    if (shape < 0)
        sc_skip_workload("needs objects that own external memory");
    for (uint32_t number = 1; number <= count; number++) {
        sc_ref image = sc_register_new_shaped((unsigned)shape, number);
        sc_benchmark.adapter->attach(heap, image, IMAGE_BYTES, reported);
        sc_verify_answer(sc_register_id(image, (unsigned)shape) == number, "an image has changed");
        sc_checkpoint(IMAGE_BYTES);
        sc_heap_release(heap, image);
    }
    sc_work_done();
}

SC_WORKLOAD(external_images)
{
    make_images(heap, size, IMAGE_BYTES);
}

SC_WORKLOAD(external_images_unreported)
{
    make_images(heap, size, 0);
}
