/* Checks what an adapter declares, and turns it into an offer. */
#include "worker/worker.h"

#include <string.h>
#include <sys/param.h>

static void require(bool condition, const char *subject, const char *complaint)
{
    if (!condition)
        sc_fatal("the adapter's declaration is wrong: '%s' %s", subject, complaint);
}

unsigned sc_declare_name(struct sc_offer *offer, enum sc_name_kind kind, const char *name,
                         unsigned limit)
{
    struct sc_names *names = &offer->names[kind];
    require(*name >= 'a' && strlen(name) <= SC_MAX_NAME &&
                !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")],
            name, "is not a name: use a-z, then up to 38 of a-z, 0-9 and -_.");
    require(sc_offer_find(offer, kind, name) < 0, name, "is listed twice");
    require(names->count < limit, name, "is past its list's limit in adapter.h");
    sc_set_text(names->items[names->count], "%s", name);
    return names->count++;
}

static unsigned look_up(struct sc_offer *offer, enum sc_name_kind kind, const char *name,
                        const char *user)
{
    unsigned index;
    struct sc_error error;
    if (!sc_offer_lookup(offer, kind, name, &index, &error))
        sc_fatal("the adapter's declaration is wrong: '%s' names an %s", user, error.text);
    return index;
}

static uint64_t shapes_named(struct sc_offer *offer, const char *list, const char *user)
{
    if (!list)
        return UINT64_MAX;
    uint64_t shapes = 0;
    while (*(list += strspn(list, " "))) {
        char name[2 * sizeof(sc_name)]; /* so that one which is too long matches none */
        int length = (int)strcspn(list, " ");
        sc_set_text(name, "%.*s", length, list);
        shapes |= UINT64_C(1) << look_up(offer, SC_SHAPE_NAMES, name, user);
        list += length;
    }
    return shapes;
}

static void read_named_slots(struct sc_offer *offer, const struct sc_shape *shape,
                             struct sc_offer_shape *out)
{
    bool follows_key = false;
    for (const struct sc_named_slot *slot = shape->named;
         slot < shape->named + SC_MAX_NAMED_SLOTS && slot->name; slot++) {
        int name = sc_offer_find(offer, SC_SLOT_NAMES, slot->name);
        if (name < 0)
            name = (int)sc_declare_name(offer, SC_SLOT_NAMES, slot->name, SC_MAX_SLOT_NAMES);
        require(follows_key == (slot->strength == SC_EPHEMERON_VALUE), shape->name,
                "must have each ephemeron value right after its key");
        follows_key = slot->strength == SC_EPHEMERON_KEY;
        out->named[out->named_count++] = (struct sc_offer_slot){
            shapes_named(offer, slot->accepts, shape->name), SC_NAMED_SLOT(name), slot->strength};
    }
    require(!follows_key, shape->name, "has an ephemeron key without a value");
}

static void read_shape(struct sc_offer *offer, const struct sc_shape *shape,
                       struct sc_offer_shape *out)
{
    require(shape->min_elements <= shape->max_elements, shape->name,
            "has min_elements above max_elements");
    require(shape->strength <= SC_WEAK, shape->name, "may have only strong or weak elements");
    *out = (struct sc_offer_shape){
        .traits = shape->flags | (shape->flags & SC_UNPROTECTED ? 0 : SC_PROTECTED),
        .min_elements = shape->min_elements,
        .max_elements = MIN(shape->max_elements, SC_MAX_ELEMENTS),
        .max_objects = shape->max_objects,
        .element = {shapes_named(offer, shape->accepts, shape->name), 0, shape->strength},
    };
    read_named_slots(offer, shape, out);
}

static bool suits(enum sc_effect effect, enum sc_strength strength)
{
    if (effect == SC_GET)
        return true;
    if (strength == SC_WEAK)
        return effect == SC_SET || effect == SC_APPEND || effect == SC_FILL;
    return strength != SC_EPHEMERON_VALUE && (effect == SC_PAIR) == (strength == SC_EPHEMERON_KEY);
}

static void read_path(struct sc_offer *offer, const struct sc_path *path, struct sc_offer_path *out)
{
    uint64_t named = shapes_named(offer, path->shapes, path->name);
    *out = (struct sc_offer_path){.effect = path->effect,
                                  .flags = path->flags & ~(SC_CONCURRENT | SC_IN_EVERY_TIER),
                                  .is_concurrent = path->flags & SC_CONCURRENT};
    require(path->effect <= SC_GET, path->name, "has an unknown effect");
    if (path->slot)
        out->label = SC_NAMED_SLOT(look_up(offer, SC_SLOT_NAMES, path->slot, path->name));
    require(!path->slot || path->effect == SC_SET || path->effect >= SC_PAIR, path->name,
            "has a named slot, so its effect must be SC_SET, SC_PAIR or SC_GET");
    require(!(path->flags & SC_NO_BARRIER) || path->effect == SC_SET || path->effect == SC_GET,
            path->name, "has SC_NO_BARRIER, so its effect must be SC_SET or SC_GET");
    require(!(path->flags & SC_CONCURRENT) || path->effect == SC_SET, path->name,
            "has SC_CONCURRENT, so its effect must be SC_SET");
    require(!(path->flags & SC_MAKES_HOLDER) || path->effect == SC_PAIR, path->name,
            "has SC_MAKES_HOLDER, so its effect must be SC_PAIR");
    for (unsigned index = 0; index < sc_offer_count(offer, SC_SHAPE_NAMES); index++) {
        const struct sc_offer_shape *shape = &offer->shapes[index];
        int64_t slot = sc_slot_index(shape, out->label);
        bool fits = (path->slot ? slot != SC_NO_SLOT : shape->max_elements > 0) &&
                    suits(path->effect, sc_slot_at(shape, (uint32_t)slot)->strength);
        require(fits || !path->shapes || !(named >> index & 1), path->name,
                "names a shape that has no slot of the kind that it writes");
        out->shapes |= named & (uint64_t)fits << index;
        require(!(path->flags & SC_MAKES_HOLDER && out->shapes >> index & 1) ||
                    !(shape->max_elements || shape->traits & SC_PAYLOAD),
                path->name, "has SC_MAKES_HOLDER, so its shapes can have no elements or payload");
    }
}

static int16_t read_step(struct sc_offer *offer, const struct sc_block *block, const char *word,
                         struct sc_offer_path *out)
{
    if (strcmp(word, "gap") == 0)
        return SC_GAP;
    const struct sc_offer_shape *shape = &offer->shapes[sc_first_shape_of(out)];
    uint64_t element;
    bool is_element = sc_parse_number(word, SC_GAP - 1, &element);
    int32_t label = is_element ? (int32_t)element
                               : SC_NAMED_SLOT(look_up(offer, SC_SLOT_NAMES, word, block->name));
    int64_t index = sc_slot_index(shape, label);
    require(index != SC_NO_SLOT && index < shape->named_count + (int64_t)shape->max_elements,
            block->name, "has a step that sets a slot which its shape lacks");
    const struct sc_offer_slot *slot = sc_slot_at(shape, (uint32_t)index);
    require(slot->strength == SC_STRONG && slot->accepts == UINT64_MAX, block->name,
            "may set only strong slots that accept any shape");
    out->least_elements = MAX(out->least_elements, is_element ? (uint32_t)element + 1 : 0);
    return (int16_t)label;
}

static void read_block(struct sc_offer *offer, const struct sc_block *block,
                       struct sc_offer_path *out)
{
    require(block->shape && block->steps, block->name, "needs a shape and steps");
    *out = (struct sc_offer_path){
        .shapes = UINT64_C(1) << look_up(offer, SC_SHAPE_NAMES, block->shape, block->name),
        .effect = SC_OP_BLOCK,
        .flags = block->flags & SC_NO_BARRIER};
    char steps[SC_MAX_BLOCK_STEPS * sizeof(sc_name)], *rest;
    sc_set_text(steps, "%s", block->steps);
    const char *word = strtok_r(steps, " ", &rest);
    out->allocates = word && strcmp(word, "new") == 0;
    require(out->allocates || (word && strcmp(word, "take") == 0), block->name,
            "must have 'new' or 'take' as its first step");
    while ((word = strtok_r(NULL, " ", &rest))) {
        require(out->step_count < SC_MAX_BLOCK_STEPS, block->name, "has too many steps");
        out->steps[out->step_count++] = read_step(offer, block, word, out);
    }
}

/* Once, or once for each tier among the flags. */
static void offer_path(struct sc_offer *offer, const char *name, unsigned flags,
                       struct sc_offer_path path)
{
    unsigned tiers = sc_offer_count(offer, SC_TIER_NAMES);
    path.is_tiered = flags & SC_IN_EVERY_TIER;
    require(!path.is_tiered || flags & (SC_IN_TIER(tiers) - SC_IN_TIER(0)), name,
            "is in no tier that `tiers` lists");
    if (!path.is_tiered)
        offer->paths[sc_declare_name(offer, SC_PATH_NAMES, name, SC_MAX_PATHS)] = path;
    for (path.tier = 0; path.tier < tiers; path.tier++) {
        if (!(flags & SC_IN_TIER(path.tier)))
            continue;
        char whole[3 * sizeof(sc_name)];
        sc_set_text(whole, "%s.%s", name, sc_offer_name(offer, SC_TIER_NAMES, path.tier));
        offer->paths[sc_declare_name(offer, SC_PATH_NAMES, whole, SC_MAX_PATHS)] = path;
    }
}

static void read_paths_and_blocks(struct sc_offer *offer, const struct sc_path *paths,
                                  const struct sc_block *blocks)
{
    struct sc_offer_path path;
    for (unsigned own = 0; paths[own].name; own++) {
        read_path(offer, &paths[own], &path);
        path.own = (uint8_t)own;
        offer_path(offer, paths[own].name, paths[own].flags, path);
    }
    for (unsigned own = 0; blocks && blocks[own].name; own++) {
        read_block(offer, &blocks[own], &path);
        path.own = (uint8_t)own;
        offer_path(offer, blocks[own].name, blocks[own].flags, path);
    }
}

static uint32_t traits_from_path(const struct sc_offer_shape *shape,
                                 const struct sc_offer_path *path)
{
    enum sc_strength strength =
        sc_slot_at(shape, (uint32_t)sc_slot_index(shape, path->label))->strength;
    if (path->flags & SC_NO_BARRIER)
        return strength == SC_STRONG ? SC_RAW_HOLDER : 0;
    if (strength == SC_WEAK)
        return SC_WEAK_HOLDER;
    if (strength != SC_STRONG)
        return SC_EPHEMERON | (path->flags & SC_MAKES_HOLDER ? 0 : SC_SETTABLE_EPHEMERON);
    return path->effect == SC_REMOVE || path->effect == SC_RESIZE ? 0 : SC_HOLDER;
}

static void derive_traits(struct sc_offer *offer, unsigned index)
{
    struct sc_offer_shape *shape = &offer->shapes[index];
    for (unsigned path = 0; path < sc_offer_count(offer, SC_PATH_NAMES); path++)
        if (sc_is_store_path(&offer->paths[path]) && offer->paths[path].shapes >> index & 1)
            shape->traits |= traits_from_path(shape, &offer->paths[path]);
    if (sc_find_setter(offer, index, 0) >= 0 && shape->max_elements >= 3 &&
        shape->element.strength == SC_STRONG && shape->element.accepts == UINT64_MAX)
        shape->traits |= SC_SEQUENCE | (shape->max_elements >= SC_LARGE_ELEMENTS ? SC_LARGE : 0);
}

static uint32_t capabilities(const struct sc_adapter *adapter)
{
    bool can_hide = adapter->hold && !adapter->release && adapter->declares & SC_RECLAMATION;
    return (adapter->hold ? SC_HOLDS : 0) | (can_hide ? SC_HIDDEN_HOLDS : 0) |
           (adapter->resume ? SC_COROUTINES : 0) | (adapter->announce ? SC_BARE_BARRIERS : 0) |
           (adapter->verify ? SC_VERIFIER : 0) | (adapter->add_finalizer ? SC_FINALIZERS : 0) |
           (adapter->attach ? SC_BUFFERS : 0) | (adapter->external_bytes ? SC_BUFFER_TOTAL : 0) |
           (adapter->identity ? SC_IDENTITY : 0) | (adapter->set_automatic ? SC_AUTOMATIC : 0) |
           (adapter->set_mode ? SC_MODES : 0) | (adapter->set_heap_limit ? SC_HEAP_LIMIT : 0) |
           (adapter->fail_allocation ? SC_ALLOCATION_FAILURE : 0) |
           (adapter->location ? SC_LOCATIONS : 0) |
           (adapter->attach_thread || adapter->spawn_thread ? SC_THREADS : 0);
}

static void check_calls(struct sc_offer *offer, const struct sc_adapter *adapter)
{
    static const char missing[] = "is missing, and other declarations need it";
    uint32_t traits = 0, common_traits = UINT32_MAX;
    for (unsigned shape = 0; shape < sc_offer_count(offer, SC_SHAPE_NAMES); shape++) {
        traits |= offer->shapes[shape].traits;
        common_traits &= offer->shapes[shape].traits;
    }
    require(!(adapter->declares & SC_RECLAMATION && common_traits & SC_UNWATCHED), "SC_RECLAMATION",
            "is declared, yet every shape is SC_UNWATCHED");
    require(adapter->allocate && adapter->store && adapter->load && adapter->drop &&
                adapter->collect,
            offer->collector, "must supply allocate, store, load, drop and collect");
    require(adapter->attach || !(traits & SC_OWNS_BUFFER), "attach", missing);
    require(adapter->add_finalizer || !(traits & SC_FINALIZABLE), "add_finalizer", missing);
    require(adapter->unprotect || !(traits & SC_UNPROTECTABLE), "unprotect", missing);
    require(adapter->pin || !(traits & SC_PINNABLE), "pin", missing);
    require(adapter->unpin || !(traits & SC_PINNABLE), "unpin", missing);
    require(adapter->location || !(traits & SC_PINNABLE), "location", missing);
    require(adapter->resume || !(traits & SC_COROUTINE), "resume", missing);
    require(adapter->take_revived || !(adapter->declares & SC_RESURRECTION), "take_revived",
            missing);
    require(!(adapter->declares & SC_PARALLEL) || capabilities(adapter) & SC_THREADS,
            "attach_thread", missing);
    require(!adapter->attach_thread || !adapter->spawn_thread, "spawn_thread",
            "takes the place of attach_thread, so supply only one");
    require(adapter->run_block || !adapter->blocks || !adapter->blocks->name, "run_block", missing);
    require(!adapter->hold || sc_offer_count(offer, SC_PLACE_NAMES), "places", missing);
    require(!adapter->set_mode || sc_offer_count(offer, SC_MODE_NAMES), "modes", missing);
    require(offer->shapes[0].max_elements >= 2 && offer->shapes[0].element.strength == SC_STRONG &&
                sc_find_setter(offer, 0, 0) >= 0,
            sc_offer_name(offer, SC_SHAPE_NAMES, 0),
            "is the first shape, so it needs two strong elements and an SC_SET path without flags");
}

void sc_read_declaration(struct sc_offer *offer, const struct sc_adapter *adapter)
{
    static const struct sc_shape plain_shapes[] = {{.name = "object", .max_elements = 8}, {0}};
    static const struct sc_path plain_paths[] = {{"store", .flags = SC_CONCURRENT}, {0}};
    const struct sc_shape *shapes = adapter->shapes ? adapter->shapes : plain_shapes;
    const struct sc_path *paths = adapter->paths ? adapter->paths : plain_paths;

    const char *name = adapter->name ? adapter->name : "unnamed";
    const char *version = adapter->version ? adapter->version : "unknown";
    require(strlen(name) < sizeof offer->collector, "name", "is longer than 255 bytes");
    require(strlen(version) < sizeof offer->version, "version", "is longer than 255 bytes");
    sc_set_text(offer->collector, "%s", name);
    sc_set_text(offer->version, "%s", version);
    offer->abilities =
        adapter->declares | capabilities(adapter) | (offer->limited_settings ? SC_FIXED_LIMIT : 0);
    if (offer->heap_limit)
        offer->abilities &= ~SC_HEAP_LIMIT;
    offer->minors_to_promote = MAX(adapter->minors_to_promote, 1);
    offer->has_long_calls = adapter->has_long_calls;
    offer->reports_only_at_majors = adapter->reports_only_at_majors;
    offer->major_microseconds = adapter->major_microseconds;
    offer->majors_to_settle = MAX(adapter->majors_to_settle, 1);

    for (const struct sc_shape *shape = shapes; shape->name; shape++)
        sc_declare_name(offer, SC_SHAPE_NAMES, shape->name, SC_MAX_SHAPES);
    for (unsigned shape = 0; shapes[shape].name; shape++)
        read_shape(offer, &shapes[shape], &offer->shapes[shape]);
    for (const struct sc_tier *tier = adapter->tiers; tier && tier->name; tier++)
        sc_declare_name(offer, SC_TIER_NAMES, tier->name, SC_MAX_TIERS);
    for (const struct sc_phase *phase = adapter->phases; phase && phase->name; phase++)
        sc_declare_name(offer, SC_PHASE_NAMES, phase->name, SC_MAX_PHASES);
    read_paths_and_blocks(offer, paths, adapter->blocks);
    for (unsigned shape = 0; shapes[shape].name; shape++)
        derive_traits(offer, shape);
    for (const struct sc_place *place = adapter->places; place && place->name; place++)
        sc_declare_name(offer, SC_PLACE_NAMES, place->name, SC_MAX_PLACES);
    for (const struct sc_mode *mode = adapter->modes; mode && mode->name; mode++)
        offer->mode_declares[sc_declare_name(offer, SC_MODE_NAMES, mode->name, SC_MAX_MODES)] =
            mode->declares;
    check_calls(offer, adapter);
}
