/* Random programs, checked against a naive model: a table of objects and a search from the roots.
 * No reachable object may die or change, and no unreachable one may outlive a whole major. */
#include "support.h"

#include <stdlib.h>

enum { MAX_NODES = 300, EDGES = 4, OPERATIONS = 4000, SEEDS = 25, NONE = 0 };
enum shape { SMALL, MEDIUM, LARGE, TYPED, FOREIGN, BYTES, WEAK, EPHEMERON, SHAPES };

/* Node 0 is never used, so that an edge of 0 is NULL. A weak node's edges are its key and value. */
struct node {
    void **object; /* NULL once it has died */
    enum shape shape;
    int edges[EDGES];
    void *foreign_slots[EDGES];
    bool unprotected, reachable, has_finalizer;
};

static struct node nodes[MAX_NODES];
static int rooted[ROOT_COUNT];
static struct refgc_type *typed_type, *foreign_type;
static unsigned seed, random_state, deaths;

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("seed %u: %s", seed, #condition);                                       \
    } while (0)

static int below(int bound)
{
    return rand_r(&random_state) % bound;
}

static bool is_weak(const struct node *node)
{
    return node->shape == WEAK || node->shape == EPHEMERON;
}

static void **slot_of(struct node *node, int edge)
{
    static const size_t stride[SHAPES] = {[SMALL] = 1, [MEDIUM] = 90, [LARGE] = 1600, [TYPED] = 1};
    if (node->shape == FOREIGN)
        return &node->foreign_slots[edge];
    return node->object + 1 + edge * stride[node->shape];
}

/* ---- The model ------------------------------------------------------------------------------ */

static bool reach(int id)
{
    bool is_new = id != NONE && !nodes[id].reachable;
    nodes[id].reachable |= is_new;
    return is_new;
}

static bool reach_children(const struct node *node)
{
    bool changed = false;
    if (node->shape == EPHEMERON && (node->edges[0] == NONE || nodes[node->edges[0]].reachable))
        changed = reach(node->edges[1]);
    for (int edge = 0; edge < EDGES && !is_weak(node); edge++)
        changed |= reach(node->edges[edge]);
    return changed;
}

static void find_reachable(bool from_every_finalizer)
{
    for (int id = 1; id < MAX_NODES; id++)
        nodes[id].reachable = from_every_finalizer && nodes[id].has_finalizer;
    for (int root = 0; root < ROOT_COUNT; root++)
        reach(rooted[root]);
    for (bool changed = true; changed;) {
        changed = false;
        for (int id = 1; id < MAX_NODES; id++)
            changed |= nodes[id].reachable && reach_children(&nodes[id]);
    }
}

/* The collector may clear a weak node only if its key is unreachable, and must if the key died. */
static void follow_clearing(struct node *node)
{
    void *key = node->shape == WEAK ? refgc_weak_get((void *)node->object)
                                    : refgc_ephemeron_key((void *)node->object);
    if (key || node->edges[0] == NONE) {
        CHECK(key == nodes[node->edges[0]].object && (!key || refgc_survived(heap, key)));
        return;
    }
    CHECK(!nodes[node->edges[0]].reachable);
    node->edges[0] = node->edges[1] = NONE;
}

static void check_contents(struct node *node)
{
    if (node->shape == EPHEMERON)
        CHECK(refgc_ephemeron_value((void *)node->object) == nodes[node->edges[1]].object);
    if (is_weak(node))
        return;
    if (node->shape != FOREIGN)
        CHECK((uintptr_t)node->object[0] == (uintptr_t)(node - nodes) * 2 + 1);
    for (int edge = 0; edge < EDGES && node->shape != BYTES; edge++)
        CHECK(*slot_of(node, edge) == nodes[node->edges[edge]].object);
}

static void judge(const struct refgc_heap *collected, enum refgc_event event,
                  enum refgc_collection collection, void *data)
{
    (void)collection, (void)data;
    if (event != REFGC_MARKED)
        return;
    find_reachable(false);
    for (struct node *node = nodes + 1; node < nodes + MAX_NODES; node++)
        if (node->object && is_weak(node) && refgc_survived(collected, node->object))
            follow_clearing(node);
    find_reachable(true);
    for (struct node *node = nodes + 1; node < nodes + MAX_NODES; node++) {
        if (node->object && !refgc_survived(collected, node->object)) {
            CHECK(!node->reachable);
            *node = (struct node){0};
            deaths++;
        }
    }
    for (struct node *node = nodes + 1; node < nodes + MAX_NODES; node++)
        if (node->reachable)
            check_contents(node);
}

/* ---- The program ---------------------------------------------------------------------------- */

static void set_root(int root, int id)
{
    rooted[root] = id;
    roots[root] = nodes[id].object;
}

static void *allocate(enum shape shape)
{
    static const size_t slots[SHAPES] = {[SMALL] = 5, [MEDIUM] = 300, [LARGE] = LARGE_SLOTS};
    switch (shape) {
    case TYPED:
        return refgc_alloc_typed(heap, typed_type);
    case FOREIGN:
        return refgc_alloc_typed(heap, foreign_type);
    case BYTES:
        return refgc_alloc_bytes(heap, below(4) ? 24 : 40 * KIB);
    case WEAK:
        return refgc_weak_new(heap, NULL);
    case EPHEMERON:
        return refgc_ephemeron_new(heap, NULL, NULL);
    default:
        return new_object(slots[shape]);
    }
}

static void create_node(void)
{
    int id = 1 + below(MAX_NODES - 1);
    struct node *node = &nodes[id];
    if (node->object)
        return;
    enum shape shape = below(2) ? SMALL : (enum shape)below(SHAPES);
    void **object = allocate(shape);
    *node = (struct node){.object = object, .shape = shape};
    if (shape == FOREIGN)
        *(struct foreign *)object = (struct foreign){node->foreign_slots, EDGES};
    else if (!is_weak(node))
        object[0] = (void *)((uintptr_t)id * 2 + 1);
    set_root(below(ROOT_COUNT), id);
}

/* A short walk from a root, through weak edges too. */
static int pick(void)
{
    int id = rooted[below(ROOT_COUNT)];
    for (int hops = below(6); hops > 0; hops--) {
        int next = nodes[id].edges[below(EDGES)];
        id = next == NONE ? id : next;
    }
    return id;
}

static void write_weak(struct node *holder, int key)
{
    holder->edges[0] = key;
    if (holder->shape == WEAK) {
        refgc_weak_set(heap, (void *)holder->object, nodes[key].object);
        return;
    }
    int value = holder->edges[1] = pick();
    refgc_ephemeron_set(heap, (void *)holder->object, nodes[key].object, nodes[value].object);
}

static void write_strong(struct node *holder, int edge, int child)
{
    void **slot = slot_of(holder, edge), *value = nodes[child].object;
    holder->edges[edge] = child;
    if (holder->unprotected) {
        *slot = value;
    } else if (below(4) == 0) {
        refgc_copy(heap, holder->object, slot, &value, 1);
    } else if (holder->shape == FOREIGN) {
        refgc_barrier_foreign(heap, holder->object, value);
        *slot = value;
    } else {
        refgc_store(heap, holder->object, slot, value);
    }
}

static void write_edge(void)
{
    struct node *holder = &nodes[pick()];
    int child = below(6) ? pick() : NONE;
    if (is_weak(holder))
        write_weak(holder, child);
    else if (holder->object && holder->shape != BYTES)
        write_strong(holder, below(EDGES), child);
}

static void finalize(struct refgc_heap *finalizing, void *object, void *data)
{
    (void)finalizing;
    struct node *node = data;
    CHECK(node->has_finalizer && node->object == object);
    check_contents(node);
    node->has_finalizer = false;
    if (below(3) == 0)
        set_root(below(ROOT_COUNT), (int)(node - nodes));
}

static void change_node(void)
{
    struct node *node = &nodes[pick()];
    if (!node->object)
        return;
    if (below(2) && !is_weak(node))
        CHECK((node->unprotected = refgc_unprotect(heap, node->object)));
    else if (!node->has_finalizer)
        CHECK((node->has_finalizer = refgc_add_finalizer(heap, node->object, finalize, node)));
}

static void change_options(void)
{
    struct refgc_missed_barrier finding;
    CHECK(!refgc_verify(heap, &finding));
    struct refgc_options options = refgc_get_options(heap);
    options.promotion_age = 1 + below(3);
    options.automatic = below(2);
    options.generational = below(8);
    options.pause_goal_us = below(2);
    options.verify = below(4) ? REFGC_VERIFY_OFF : REFGC_VERIFY_STRICT;
    CHECK(refgc_set_options(heap, &options));
}

static void check_exactness(void)
{
    SET_OPTION(run_finalizers, false);
    refgc_collect_major(heap);
    for (int id = 1; id < MAX_NODES; id++)
        CHECK(!nodes[id].object == !nodes[id].reachable);
    SET_OPTION(run_finalizers, true);
    refgc_run_finalizers(heap);
}

static void collect(void)
{
    int choice = below(40);
    if (refgc_current_phase(heap) != REFGC_IDLE && below(30))
        refgc_step(heap, 1 + below(12));
    else if (choice < 34)
        refgc_collect_minor(heap);
    else if (choice < 38)
        refgc_start_major(heap);
    else
        check_exactness();
}

static void operate(void)
{
    int choice = below(200);
    if (choice < 50)
        create_node();
    else if (choice < 150)
        write_edge();
    else if (choice < 170)
        set_root(below(ROOT_COUNT), pick());
    else if (choice < 174)
        change_node();
    else if (choice < 175)
        change_options();
    else
        collect();
}

static void run_program(void)
{
    create_exact_heap();
    SET_OPTION(check_every_pause, true);
    random_state = seed;
    for (int id = 0; id < MAX_NODES; id++)
        nodes[id] = (struct node){0};
    for (int root = 0; root < ROOT_COUNT; root++)
        set_root(root, NONE);
    typed_type = refgc_define_type(
        heap, &(struct refgc_layout){.bytes = 56, .first_slot = 1, .slot_count = EDGES});
    foreign_type = define_foreign_type();
    refgc_set_listener(heap, judge, NULL);
    for (int i = 0; i < OPERATIONS; i++)
        operate();
    change_options();
    destroy_heap();
}

/* REFGC_STRESS_SEEDS runs more programs than the default. */
Test(stress, random_programs_agree_with_the_model)
{
    const char *text = getenv("REFGC_STRESS_SEEDS");
    unsigned long seeds = text ? strtoul(text, NULL, 10) : SEEDS;
    for (seed = 1; seed <= seeds; seed++)
        run_program();
    cr_assert_gt(deaths, seeds * 100);
}
