/* A gas in a box whose sides wrap round. Particles are immutable, so each step makes them all
 * again in a new grid, after those that share a cell have collided. The size is the number of
 * particles. */
#include "workloads/programs/app.h"

enum { NEXT, PARTICLE };
enum { AXES = 2, STEPS = 64, PARTICLES_PER_CELL = 4 };

static const struct sc_form link_form = {.slots = 2};

/* The box is 2^32 wide, so arithmetic wraps as it does and the totals are exact. */
struct particle {
    uint32_t position[AXES], velocity[AXES];
};

struct grid {
    sc_ref cells;
    uint32_t side;
    struct particle total;
};

static struct sc_form form_of(const struct grid *grid)
{
    return array_of(grid->side * grid->side);
}

static struct grid new_grid(sc_heap heap, uint32_t side)
{
    return (struct grid){.cells = sc_heap_new(heap, array_of(side * side), 0), .side = side};
}

/* Moves it for one step, and adds it where it arrives. */
static void launch(sc_heap heap, struct grid *grid, struct particle particle)
{
    uint32_t cell = 0;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        particle.position[axis] += particle.velocity[axis];
        grid->total.position[axis] += particle.position[axis];
        grid->total.velocity[axis] += particle.velocity[axis];
        cell = cell * grid->side + (uint32_t)((uint64_t)particle.position[axis] * grid->side >> 32);
    }
    sc_ref object = sc_heap_new_buffer(heap, sizeof particle);
    memcpy(sc_heap_buffer_bytes(heap, object), &particle, sizeof particle);
    sc_ref others = sc_heap_get(heap, grid->cells, form_of(grid), cell);
    sc_heap_put(heap, grid->cells, form_of(grid), cell,
                construct(heap, link_form, 0, others, object));
}

static struct particle take_first(sc_heap heap, sc_ref *list)
{
    struct particle particle;
    sc_ref object = fetch(heap, *list, link_form, PARTICLE);
    memcpy(&particle, sc_heap_buffer_bytes(heap, object), sizeof particle);
    sc_heap_release(heap, object);
    *list = sc_heap_follow(heap, *list, link_form, NEXT);
    return particle;
}

/* Equal masses exchange their velocities along the axis on which they are further apart. */
static void collide(struct particle *one, struct particle *other)
{
    uint32_t axis = llabs((int64_t)one->position[1] - other->position[1]) >
                    llabs((int64_t)one->position[0] - other->position[0]);
    uint32_t velocity = one->velocity[axis];
    one->velocity[axis] = other->velocity[axis];
    other->velocity[axis] = velocity;
}

/* Releases the old grid. */
static struct grid advance(sc_heap heap, const struct grid *old)
{
    struct grid grid = new_grid(heap, old->side);
    for (uint32_t cell = 0; cell < form_of(old).slots; cell++)
        for (sc_ref list = sc_heap_get(heap, old->cells, form_of(old), cell); list != SC_NO_REF;) {
            struct particle one = take_first(heap, &list);
            if (list != SC_NO_REF) {
                struct particle other = take_first(heap, &list);
                collide(&one, &other);
                launch(heap, &grid, other);
            }
            launch(heap, &grid, one);
        }
    sc_heap_release(heap, old->cells);
    for (uint32_t axis = 0; axis < AXES; axis++)
        sc_verify_answer(grid.total.velocity[axis] == old->total.velocity[axis] &&
                             grid.total.position[axis] ==
                                 old->total.position[axis] + old->total.velocity[axis],
                         "momentum is not conserved");
    return grid;
}

SC_WORKLOAD(heldout_particles)
{
    sc_heap_require_buffers();
    uint32_t side = 2;
    while (side * side * PARTICLES_PER_CELL < size)
        side++;
    struct grid grid = new_grid(heap, side);
    uint32_t cell_width = UINT32_MAX / side;
    uint64_t random = 1;
    for (uint32_t made = 0; made < size; made++) {
        struct particle particle;
        for (uint32_t axis = 0; axis < AXES; axis++) {
            particle.position[axis] = (uint32_t)sc_random(&random);
            particle.velocity[axis] = sc_random_below(&random, 2 * cell_width) - cell_width;
        }
        launch(heap, &grid, particle);
    }
    uint64_t grid_bytes =
        sc_form_bytes(form_of(&grid)) + size * (sc_form_bytes(link_form) + sizeof(struct particle));
    for (uint32_t step = 0; step < STEPS; step++) {
        grid = advance(heap, &grid);
        sc_checkpoint(2 * grid_bytes); /* a step ends with both grids full */
    }
    sc_work_done();
}
