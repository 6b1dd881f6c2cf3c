/* Naming a word. A static's type is on record, but that of a block from malloc is not: it has to be
 * inferred from the pointers that the functions around the block declare. */
#include "supervisor/audit/dwarf_parts.h"

#include <stdlib.h>
#include <string.h>

/* A record type that fits the block. */
struct candidate {
    struct way way;
    const void *first_function;
    bool has_exact_size, is_in_two_functions;
    bool is_argument; /* one of the type's own functions takes the block as this */
};

struct inquiry {
    const struct step *step;
    SC_ARRAY(struct candidate) candidates;
    Dwarf_Die function, argument; /* which is being searched, and its first parameter */
    bool takes_block;
};

static bool is_same_expression(const Dwarf_Op *one, const Dwarf_Op *other, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (one[i].atom != other[i].atom || one[i].number != other[i].number)
            return false;
    return count > 0;
}

/* Whether optimized code keeps the two in one register from the variable's start, as it does after
 * `struct parser *parser = argument`. */
static bool is_alias(Dwarf_Die *variable, Dwarf_Die *argument)
{
    Dwarf_Attribute ours, theirs;
    Dwarf_Addr base, start, end;
    Dwarf_Op *our_steps, *their_steps;
    size_t our_count, their_count;
    if (!dwarf_attr(variable, DW_AT_location, &ours) ||
        !dwarf_attr(argument, DW_AT_location, &theirs) ||
        dwarf_getlocations(&ours, 0, &base, &start, &end, &our_steps, &our_count) <= 0)
        return false;
    return dwarf_getlocation_addr(&theirs, start, &their_steps, &their_count, 1) == 1 &&
           our_count == their_count && is_same_expression(our_steps, their_steps, our_count);
}

/* Its tag, or else the typedef that the pointer goes by. */
static const char *name_of_record(Dwarf_Die *record, Dwarf_Die entry)
{
    const char *name = dwarf_diename(record);
    Dwarf_Attribute type;
    for (int depth = 0; !dwarf_diename(record) && depth < DEEPEST_ENTRY &&
                        dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &type), &entry);
         depth++)
        name = dwarf_tag(&entry) == DW_TAG_typedef ? dwarf_diename(&entry) : name;
    return name;
}

static void consider(struct inquiry *inquiry, Dwarf_Die *variable)
{
    const struct step *step = inquiry->step;
    Dwarf_Die pointer, record;
    if (!type_of(variable, &pointer) || dwarf_tag(&pointer) != DW_TAG_pointer_type ||
        !type_of(&pointer, &record) || !type_is_record(&record))
        return;
    const char *name = name_of_record(&record, *variable);
    struct candidate new = {.way.type = record,
                            .first_function = inquiry->function.addr,
                            .has_exact_size = type_bytes(&record) == step->block_bytes};
    new.is_argument = inquiry->takes_block && (variable->addr == inquiry->argument.addr ||
                                               is_alias(variable, &inquiry->argument));
    sc_set_text(new.way.text, "%s", name ? name : "");
    bool fits = new.is_argument || !step->block_bytes || type_fills(&record, step->block_bytes);
    if (!name || !fits || !way_enter(&new.way, step->offset))
        return;
    SC_EACH (old, &inquiry->candidates) {
        if (strcmp(old->way.text, new.way.text) != 0)
            continue;
        old->is_in_two_functions |= old->first_function != new.first_function;
        old->is_argument |= new.is_argument;
        return;
    }
    sc_push(&inquiry->candidates, new);
}

static void consider_scope(struct inquiry *inquiry, Dwarf_Die *scope, int depth)
{
    EACH_CHILD (entry, scope) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            consider(inquiry, &entry);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                 depth < DEEPEST_ENTRY)
            consider_scope(inquiry, &entry, depth + 1);
    }
}

static void consider_function(struct inquiry *inquiry, struct debug *debug, struct address address,
                              bool takes_block)
{
    if (!debug_function_at(debug, address, &inquiry->function))
        return;
    inquiry->takes_block = false;
    EACH_CHILD (entry, &inquiry->function)
        if (takes_block && dwarf_tag(&entry) == DW_TAG_formal_parameter) {
            inquiry->argument = entry;
            inquiry->takes_block = true;
            break;
        }
    consider_scope(inquiry, &inquiry->function, 0);
}

/* The type is certain if a function of the block's own takes it as that; or if it alone has the
 * block's size, and two functions that handle the block agree. One that fits alone is a guess. */
static bool choose(const struct inquiry *inquiry, struct way *way, bool *is_guess)
{
    const struct candidate *chosen = NULL;
    size_t arguments = 0;
    SC_EACH (candidate, &inquiry->candidates)
        if (candidate->is_argument && !arguments++)
            chosen = candidate;
    if (!chosen && inquiry->candidates.count == 1)
        chosen = inquiry->candidates.items;
    if (!chosen)
        return false;
    *way = chosen->way;
    *is_guess = arguments ? arguments > 1 : !chosen->has_exact_size || !chosen->is_in_two_functions;
    return true;
}

static bool infer(struct debug *debug, const struct place *place, unsigned index, struct way *way,
                  bool *is_guess)
{
    struct inquiry inquiry = {.step = &place->steps[index]};
    for (unsigned i = 0; index == 0 && i < place->function_count; i++)
        consider_function(&inquiry, debug, place->functions[i], true);
    struct address call = inquiry.step->allocator;
    call.at--; /* from the return address */
    consider_function(&inquiry, debug, call, false);
    consider_function(&inquiry, debug, place->used_at, false);
    bool is_chosen = choose(&inquiry, way, is_guess);
    /* Methods handle other structs too, so they are asked last, and cannot undo a choice. */
    for (unsigned i = 0; index == 0 && i < place->method_count && (!is_chosen || *is_guess); i++) {
        consider_function(&inquiry, debug, place->methods[i], false);
        is_chosen |= choose(&inquiry, way, is_guess);
    }
    free(inquiry.candidates.items);
    return is_chosen;
}

static bool name_static(struct debug *debug, struct address address, struct way *way)
{
    uint64_t offset;
    if (!debug_variable_at(debug, address, &way->member, &offset) || !dwarf_diename(&way->member))
        return false;
    way->has_member = true;
    sc_set_text(way->text, "%s", dwarf_diename(&way->member));
    return type_of(&way->member, &way->type) && way_enter(way, offset);
}

static void name_by_symbol(struct debug *debug, struct address address, struct place_names *names)
{
    uint64_t offset;
    const char *symbol = debug_symbol_at(debug, address, &offset);
    if (symbol)
        sc_set_text(names->field, offset ? "%s+%lu" : "%s", symbol, offset);
}

static void say_why_unnamed(struct debug *debug, const struct place *place,
                            struct place_names *names)
{
    struct address near = place->static_word.file ? place->static_word
                          : place->function_count ? place->functions[0]
                                                  : place->steps[0].allocator;
    if (near.file && !debug_covers(debug, near))
        sc_set_text(names->why_unnamed, "%s has no debug information", basename(near.file));
}

struct place_names debug_name(struct debug *debug, const struct place *place)
{
    struct place_names names = {0};
    struct way way = {0};
    bool is_named = name_static(debug, place->static_word, &way);
    for (unsigned i = 0; i < place->step_count; i++)
        is_named = (is_named && way_follow(&way, &place->steps[i])) ||
                   infer(debug, place, i, &way, &names.is_guess);
    if (is_named) {
        sc_set_text(names.field, "%s", way.text);
        debug_add_declaration(&way.member, names.declared_at, sizeof names.declared_at);
    } else if (!place->step_count) {
        name_by_symbol(debug, place->static_word, &names);
    }
    if (!*names.field)
        say_why_unnamed(debug, place, &names);
    debug_add_instruction(debug, place->used_at, names.used_at, sizeof names.used_at);
    return names;
}
