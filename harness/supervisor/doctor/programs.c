#include "supervisor/doctor/programs.h"

#include "supervisor/system/process.h"

#include <stdarg.h>
#include <string.h>

void probe_add(struct probe *probe, const char *format, ...)
{
    char text[SC_MAX_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *rest = text; rest;) {
        struct sc_op op;
        struct sc_error error;
        if (!sc_op_parse(probe->offer, strsep(&rest, ";"), &op, &error))
            process_fail("the doctor wrote a bad operation in '%s': %s", format, error.text);
        sc_push(&probe->ops, op);
    }
}

uint32_t probe_new(struct probe *probe, unsigned reg, unsigned shape, uint32_t elements)
{
    enum { PAYLOAD_BYTES = 21 };
    const struct sc_offer_shape *limits = &probe->offer->shapes[shape];
    elements = sc_nearest_size(limits, elements);
    probe_add(probe, "new r%u %s %u %d", reg, sc_offer_name(probe->offer, SC_SHAPE_NAMES, shape),
              elements, limits->traits & SC_PAYLOAD ? PAYLOAD_BYTES : 0);
    return elements;
}

static const struct sc_offer_slot *slot_of(const struct probe *probe, unsigned shape, int32_t label)
{
    const struct sc_offer_shape *holder = &probe->offer->shapes[shape];
    return sc_slot_at(holder, (uint32_t)sc_slot_index(holder, label));
}

void probe_new_child(struct probe *probe, unsigned reg, unsigned shape, int32_t label)
{
    probe_new(probe, reg,
              sc_child_shape(probe->offer, slot_of(probe, shape, label)->accepts, false), 0);
}

void probe_new_child_of_old(struct probe *probe, unsigned reg, unsigned shape, int32_t label)
{
    probe_new(probe, reg, sc_child_shape(probe->offer, slot_of(probe, shape, label)->accepts, true),
              0);
}

void probe_store(struct probe *probe, unsigned holder, int32_t label, unsigned value, int path)
{
    sc_push(&probe->ops, (struct sc_op){.kind = SC_OP_STORE,
                                        .reg = (uint8_t)holder,
                                        .slot = label,
                                        .value = (uint8_t)value,
                                        .name = (uint8_t)path});
}

const char *probe_slot(const struct probe *probe, int32_t label)
{
    return label < 0 ? sc_slot_kind(probe->offer, label) : "0";
}

int probe_path(const struct probe *probe, unsigned shape, enum sc_strength strength, unsigned raw)
{
    for (uint32_t index = 0; index < sc_offer_count(probe->offer, SC_PATH_NAMES); index++) {
        const struct sc_offer_path *path = &probe->offer->paths[index];
        if ((path->effect == SC_SET || path->effect == SC_PAIR) && path->shapes >> shape & 1 &&
            (path->flags & (SC_NO_BARRIER | SC_AT_BACK)) == raw &&
            slot_of(probe, shape, path->label)->strength == strength)
            return (int)index;
    }
    return -1;
}
