/* The shapes, paths, blocks and places. The Go half finds the code of each by its name. */
#include "offer.h"

#include "../support/common.h"
#include "archive.h"

#include <string.h>

enum { MANY = 1 << 24, SOME = 1 << 12, TIERED = SC_IN_EVERY_TIER };

static const struct sc_shape shapes[] = {
    {"slice", MANY, .flags = SC_FINALIZABLE},
    {"struct", 4, 4, .flags = SC_FINALIZABLE},
    {"large-struct", 2, 2},
    {"records", 1 << 15}, /* a few thousand are more than the marker scans at once */
    {"map", SOME},
    {"map-keys", 32},
    {"channel", GO_CHANNEL_CAPACITY},
    {"interfaces", SOME},
    {"atomic-values", SOME},
    {"closures", SOME},
    {"weak-pointers", SOME, .strength = SC_WEAK},
    {"bytes", .flags = SC_PAYLOAD | SC_FINALIZABLE},
    {"goroutine", .flags = SC_COROUTINE | SC_ROOTED_STACK},
};

/* The tier is that of the path's own code. What it calls in Go's library is always optimized. */
static const struct sc_path paths[] = {
    {"index", SC_SET, "slice", .flags = TIERED},
    {"raw-index", SC_SET, "slice", .flags = SC_NO_BARRIER},
    {"append", SC_APPEND, "slice", .flags = TIERED},
    {"insert", SC_INSERT, "slice", .flags = TIERED},
    {"remove", SC_REMOVE, "slice", .flags = TIERED},
    {"fill-or-clear", SC_FILL, "slice", .flags = TIERED},
    {"copy", SC_COPY, "slice", .flags = TIERED},
    {"append-slice", SC_CONCAT, "slice", .flags = TIERED},
    {"make-and-copy", SC_REPLACE, "slice", .flags = TIERED},
    {"reslice", SC_RESIZE, "slice", .flags = TIERED},
    {"atomic-store", SC_SET, "slice", .flags = TIERED},
    {"atomic-swap", SC_SET, "slice", .flags = TIERED},
    {"atomic-cas", SC_SET, "slice", .flags = TIERED},
    {"reflect-set", SC_SET, "slice", .flags = TIERED},
    {"reflect-copy", SC_COPY, "slice", .flags = TIERED},
    {"field", SC_SET, "struct", .flags = TIERED},
    {"raw-field", SC_SET, "struct", .flags = SC_NO_BARRIER},
    {"large-field", SC_SET, "large-struct", .flags = TIERED},
    {"move-or-zero", SC_SET, "records", .flags = TIERED},
    {"move-record", SC_COPY, "records", .flags = TIERED},
    {"insert-record", SC_INSERT, "records", .flags = TIERED},
    {"remove-record", SC_REMOVE, "records", .flags = TIERED},
    {"reflect-record", SC_SET, "records", .flags = TIERED},
    {"map-assign", SC_SET, "map", .flags = TIERED},
    {"map-add", SC_APPEND, "map", .flags = TIERED},
    {"map-delete", SC_REMOVE, "map", .flags = TIERED | SC_AT_BACK},
    {"map-clear", SC_RESIZE, "map", .flags = TIERED},
    {"reflect-map", SC_SET, "map", .flags = TIERED},
    {"map-key", SC_SET, "map-keys", .flags = TIERED},
    {"rotate", SC_SET, "channel", .flags = TIERED},
    {"send", SC_APPEND, "channel", .flags = TIERED},
    {"receive", SC_REMOVE, "channel", .flags = TIERED | SC_AT_FRONT},
    {"select-send", SC_APPEND, "channel", .flags = TIERED},
    {"select-receive", SC_REMOVE, "channel", .flags = TIERED | SC_AT_FRONT},
    {"interface", SC_SET, "interfaces", .flags = TIERED},
    {"interface-box", SC_SET, "interfaces", .flags = TIERED},
    {"value-store", SC_SET, "atomic-values", .flags = TIERED},
    {"value-swap", SC_SET, "atomic-values", .flags = TIERED},
    {"value-cas", SC_SET, "atomic-values", .flags = TIERED},
    {"capture", SC_SET, "closures", .flags = TIERED},
    {"captured-variable", SC_SET, "closures", .flags = TIERED},
    {"weak-make", SC_SET, "weak-pointers"},
};

static const struct sc_block blocks[] = {
    {"new-store", "struct", "new 0", TIERED},
    {"literal", "struct", "new 1 2", TIERED},
    {"new-large-store", "large-struct", "new 1", TIERED},
    {"new-gap-store", "struct", "new gap 0", TIERED},
    {"same-slot-twice", "struct", "take 0 gap 0", TIERED},
    {"two-slots", "struct", "take 0 gap 1", TIERED},
    {"merged-stores", "struct", "take gap 0 1 3", TIERED},
    {"loop", "struct", "take gap 0 gap 0 gap 0", TIERED},
    {"stack-moves", "struct", "new gap 0", TIERED},
    {"recovered", "struct", "new gap 0", TIERED},
    {"last-gap", "struct", "new 0 gap", TIERED},
    {"raw-new", "struct", "new 0", TIERED | SC_NO_BARRIER},
    {"raw-take", "struct", "take gap 0", TIERED | SC_NO_BARRIER},
};

static const struct sc_place places[] = {
    {"frame"},        {"frame.unoptimized"},  {"interior"},
    {"stack-object"}, {"deferred"},           {"moved-frame"},
    {"global"},       {"global.unoptimized"}, {0},
};

static const struct sc_tier tiers[] = {
    [GO_OPTIMIZED] = {"optimized"}, [GO_UNOPTIMIZED] = {"unoptimized"}, {0}};

/* Why a shape and its paths cannot be offered, or NULL. */
static const char *obstacle(const char *shape, const struct go_build *build)
{
    if (strcmp(shape, "weak-pointers") == 0 && !build->has_weak)
        return "package weak came with Go 1.24";
    if (strcmp(shape, "channel") == 0 && !build->has_overlay)
        return "its buffer can be read only through the overlay";
    return NULL;
}

static const struct sc_shape *offer_shapes(const struct go_build *build)
{
    static struct sc_shape offered[SC_COUNT(shapes) + 1];
    struct sc_shape *next = offered;
    for (const struct sc_shape *shape = shapes; shape < shapes + SC_COUNT(shapes); shape++) {
        if (obstacle(shape->name, build)) {
            char feature[2 * SC_MAX_NAME];
            sc_set_text(feature, "the shape %s", shape->name);
            sc_leave_out(feature, obstacle(shape->name, build));
            continue;
        }
        goOfferShape(shape->name);
        *next = *shape;
        if (!build->has_overlay)
            next->flags &= ~SC_FINALIZABLE;
        next++;
    }
    return offered;
}

static const struct sc_path *offer_paths(const struct go_build *build)
{
    static struct sc_path offered[SC_COUNT(paths) + 1];
    struct sc_path *next = offered;
    for (const struct sc_path *path = paths; path < paths + SC_COUNT(paths); path++) {
        if (obstacle(path->shapes, build) || (path->flags & SC_NO_BARRIER && !build->can_step))
            continue;
        goOfferPath(path->name);
        *next++ = *path;
    }
    return offered;
}

static const struct sc_block *offer_blocks(const struct go_build *build)
{
    static struct sc_block offered[SC_COUNT(blocks) + 1];
    struct sc_block *next = offered;
    for (const struct sc_block *block = blocks; block < blocks + SC_COUNT(blocks); block++) {
        if (block->flags & SC_NO_BARRIER && !build->can_step)
            continue;
        goOfferBlock(block->name);
        *next++ = *block;
    }
    return offered;
}

void go_offer(struct sc_adapter *adapter, const struct go_build *build)
{
    adapter->shapes = offer_shapes(build);
    adapter->paths = offer_paths(build);
    adapter->tiers = tiers;
    adapter->blocks = offer_blocks(build);
    adapter->places = places;
    for (const struct sc_place *place = places; place->name; place++)
        goOfferPlace(place->name);
}
