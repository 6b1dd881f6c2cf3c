/* heap.h for any adapter: a reference is one of its root registers. registers.c defines
 * the calls of heap.h, and these more for workloads that choose their own shapes. */
#pragma once

#include "workloads/handles.h"
#include "workloads/workload.h"

typedef void *sc_heap;

/* The number is the allocation's id. */
sc_ref sc_register_allocate(unsigned shape, uint32_t elements, uint32_t bytes, uint32_t number);
uint32_t sc_register_id(sc_ref object, unsigned shape);

/* The first shape that has all the wanted traits and none of the unwanted, or -1. */
int sc_first_shape(uint32_t wanted, uint32_t unwanted);
/* One of that shape, with as few elements as it takes. */
sc_ref sc_register_new_shaped(unsigned shape, uint32_t number);
