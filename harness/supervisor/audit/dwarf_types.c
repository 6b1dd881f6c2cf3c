/* From a type and an offset to the name of a word. */
#include "supervisor/audit/dwarf_parts.h"

enum { WORD_BYTES = sizeof(void *) };

bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

bool type_is_record(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

uint64_t type_bytes(Dwarf_Die *type)
{
    Dwarf_Word bytes;
    return dwarf_aggregate_size(type, &bytes) == 0 ? bytes : 0;
}

/* A member or a base class that takes room, with its type and offset. */
static bool read_member(Dwarf_Die *member, Dwarf_Die *type, Dwarf_Word *start)
{
    Dwarf_Attribute location;
    *start = 0;
    return (dwarf_tag(member) == DW_TAG_member || dwarf_tag(member) == DW_TAG_inheritance) &&
           !dwarf_hasattr(member, DW_AT_declaration) && !dwarf_hasattr(member, DW_AT_bit_size) &&
           type_of(member, type) &&
           (!dwarf_attr(member, DW_AT_data_member_location, &location) ||
            dwarf_formudata(&location, start) == 0);
}

static bool is_open_array(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_array_type && !type_bytes(type);
}

bool type_fills(Dwarf_Die *type, uint64_t block_bytes)
{
    bool is_open = false;
    Dwarf_Die member_type;
    Dwarf_Word start;
    EACH_CHILD (member, type)
        if (read_member(&member, &member_type, &start))
            is_open = is_open_array(&member_type);
    return is_open ? type_bytes(type) <= block_bytes : type_bytes(type) == block_bytes;
}

static bool enter(struct way *way, uint64_t offset, int depth);

/* Without the index, so that one mistake in many elements has one name. */
static bool enter_element(struct way *way, uint64_t offset, int depth)
{
    Dwarf_Die outer = way->type;
    uint64_t bytes = type_of(&outer, &way->type) ? type_bytes(&way->type) : 0;
    sc_add_text(way->text, "[]");
    return bytes && enter(way, offset % bytes, depth + 1);
}

static bool enter_member(struct way *way, Dwarf_Die *member, uint64_t offset, int depth)
{
    Dwarf_Word start;
    if (!read_member(member, &way->type, &start) || offset < start ||
        (offset - start >= type_bytes(&way->type) && !is_open_array(&way->type)))
        return false;
    if (dwarf_diename(member)) {
        sc_add_text(way->text, "%s%s", way->is_through_pointer ? "->" : ".", dwarf_diename(member));
        way->member = *member;
        way->has_member = true;
        way->is_through_pointer = false;
    }
    return enter(way, offset - start, depth + 1);
}

/* Nothing says which member of a union is in use, so if several fit, the way ends at the union. */
static bool enter_record(struct way *way, uint64_t offset, int depth)
{
    struct way outer = *way;
    unsigned fits = 0;
    EACH_CHILD (member, &outer.type) {
        struct way inner = outer;
        if (enter_member(&inner, &member, offset, depth))
            *way = fits++ ? outer : inner;
    }
    /* A union with no name of its own is no end. */
    Dwarf_Die named;
    return fits == 1 || (fits > 1 && outer.has_member && type_of(&outer.member, &named) &&
                         named.addr == outer.type.addr);
}

static bool enter(struct way *way, uint64_t offset, int depth)
{
    if (depth > DEEPEST_ENTRY)
        return false;
    if (dwarf_tag(&way->type) == DW_TAG_array_type)
        return enter_element(way, offset, depth);
    if (type_is_record(&way->type) || dwarf_tag(&way->type) == DW_TAG_union_type)
        return enter_record(way, offset, depth);
    return offset == 0 && type_bytes(&way->type) == WORD_BYTES;
}

bool way_enter(struct way *way, uint64_t offset)
{
    return enter(way, offset, 0);
}

bool way_follow(struct way *way, const struct step *step)
{
    Dwarf_Die target;
    if (dwarf_tag(&way->type) != DW_TAG_pointer_type || !type_of(&way->type, &target))
        return false;
    uint64_t bytes = type_bytes(&target);
    if (type_is_record(&target) &&
        (step->block_bytes ? type_fills(&target, step->block_bytes) : step->offset < bytes)) {
        way->type = target;
        way->is_through_pointer = true;
        return enter(way, step->offset, 0);
    }
    return bytes && step->block_bytes % bytes == 0 && enter_element(way, step->offset, 0);
}
