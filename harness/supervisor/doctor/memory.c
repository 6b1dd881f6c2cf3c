/* The doctor's programs about how much memory is used. */
#include "supervisor/doctor/programs.h"

enum { MIB = 1 << 20, ENOUGH_GARBAGE = SC_JUDGED_GARBAGE + 8 * MIB, BLOCK_BYTES = 64 << 10 };

/* The first shape with those traits of which there can be any number, or -1. */
static int plentiful_shape(const struct probe *probe, uint32_t traits)
{
    for (unsigned shape = 0; shape < sc_offer_count(probe->offer, SC_SHAPE_NAMES); shape++)
        if (probe_is(probe, shape, traits) && !probe->offer->shapes[shape].max_objects)
            return (int)shape;
    return -1;
}

/* Allocates BLOCK_BYTES in r1. */
static void new_block(struct probe *probe, int shape)
{
    probe_new(probe, 1, (unsigned)shape, 0);
    probe->ops.items[probe->ops.count - 1].amount = BLOCK_BYTES;
}

/* Puts a new node at the head of the list in r0, and returns its size in bytes. */
static size_t extend_list(struct probe *probe, uint32_t elements)
{
    size_t bytes = probe_new(probe, 2, 0, elements) * sizeof(void *);
    int setter = sc_find_setter(probe->offer, 0, 0);
    probe_store(probe, 2, 0, 0, setter);
    probe_store(probe, 2, 1, 1, setter);
    probe_add(probe, "alias r0 r2; drop r2");
    return bytes;
}

void write_buffer_total(struct probe *probe)
{
    if (!probe_is(probe, probe->subject, SC_OWNS_BUFFER))
        return;
    probe_new(probe, 0, probe->subject, 0);
    probe_add(probe, "attach r0 8192 8192; check-buffer-total; attach r0 4096 4096;"
                     "check-buffer-total; drop r0; settle; check-buffer-total; reset");
}

void write_buffer_pressure(struct probe *probe)
{
    int shape = plentiful_shape(probe, SC_OWNS_BUFFER);
    if (shape < 0)
        return;
    probe_add(probe, "automatic on");
    for (int bytes = 0; bytes < ENOUGH_GARBAGE; bytes += BLOCK_BYTES) {
        probe_new(probe, 0, (unsigned)shape, 0);
        probe_add(probe, "attach r0 %d %d", BLOCK_BYTES, BLOCK_BYTES);
    }
    probe_add(probe, "check-peak-memory; reset");
}

void write_automatic(struct probe *probe)
{
    int shape = plentiful_shape(probe, SC_PAYLOAD);
    if (shape < 0)
        return;
    probe_add(probe, "automatic on");
    for (int bytes = 0; bytes < ENOUGH_GARBAGE; bytes += BLOCK_BYTES)
        new_block(probe, shape);
    probe_add(probe, "check-peak-memory; reset");
}

/* Three eighths live at once: more than may be kept, and no more than the cases need room for. */
void write_spike(struct probe *probe)
{
    int shape = plentiful_shape(probe, SC_PAYLOAD);
    if (shape < 0)
        return;
    probe_add(probe, "automatic on");
    for (int bytes = 0; bytes < ENOUGH_GARBAGE; bytes += BLOCK_BYTES) {
        new_block(probe, shape);
        if (bytes >= ENOUGH_GARBAGE / 8 * 5)
            extend_list(probe, 2);
    }
    probe_add(probe, "drop r0; drop r1; check-memory-returned; reset");
}

static void keep_bytes(struct probe *probe, size_t wanted)
{
    for (size_t bytes = 0; bytes < wanted;)
        bytes += extend_list(probe, 256);
    probe_add(probe, "reset");
}

void write_growth(struct probe *probe)
{
    keep_bytes(probe, 4 * MIB);
}

void write_heap_limit(struct probe *probe)
{
    probe_add(probe, "limit-heap %d", MIB);
    keep_bytes(probe, 8 * MIB);
}

/* Several, for a collector that fails only when it takes a new block. */
void write_allocation_failure(struct probe *probe)
{
    probe_add(probe, "fail-allocation 1");
    keep_bytes(probe, MIB);
}
