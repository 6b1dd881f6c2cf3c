/* The classes of native.h's small objects, and a check of the layout that it counts on. */
#include "sgen.h"

MonoVTable *sgen_tuples[SGEN_TUPLE_SLOTS + 1][2];

static MonoVTable *find_tuple(unsigned slots, bool is_numbered)
{
    char name[128], field[16];
    sc_set_text(name, "System.Tuple`%u", slots + is_numbered);
    for (unsigned item = 0; item < slots + is_numbered; item++)
        sc_add_text(name, "%cSystem.%s", item ? ',' : '[', item < slots ? "Object" : "UInt32");
    sc_add_text(name, "]");
    MonoClass *class = sgen_find_class(name);
    MonoVTable *table = mono_class_vtable(mono_domain_get(), class);
    for (unsigned item = 0; item < slots + is_numbered; item++) {
        sc_set_text(field, "m_Item%u", item + 1);
        if (mono_field_get_offset(sgen_find_field(class, field)) !=
            SGEN_OBJECT_HEADER + item * sizeof(void *))
            sc_fatal("this Mono does not lay out %s as " __FILE__ " expects", name);
    }
    return table;
}

void sgen_start_tuples(void)
{
    for (unsigned slots = 0; slots <= SGEN_TUPLE_SLOTS; slots++)
        for (unsigned is_numbered = slots == 0; is_numbered < 2; is_numbered++)
            sgen_tuples[slots][is_numbered] = find_tuple(slots, is_numbered);
    MonoArray *array = mono_array_new(mono_domain_get(), mono_get_byte_class(), 1);
    if (mono_array_addr_with_size(array, 1, 0) != (char *)array + SGEN_ARRAY_HEADER)
        sc_fatal("this Mono does not lay out arrays as " __FILE__ " expects");
}
