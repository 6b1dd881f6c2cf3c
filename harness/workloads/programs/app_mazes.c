/* Carves mazes by recursive backtracking, which goes thousands of frames deep and stays there.
 * Each frame is the only holder of the moves that it has yet to try, and of the rooms that it has
 * carved. The size is the number of mazes. */
#include "workloads/programs/app.h"

enum { NEXT, BEYOND }; /* a room has the next room off the same parent, and the first off itself */
enum { SIDE = 128, CELLS = SIDE * SIDE, WAYS = 4 };

/* The number of each is its cell, plus one. */
static const struct sc_form move_form = {.slots = 1, .is_numbered = true};
static const struct sc_form room_form = {.slots = 2, .is_numbered = true};

struct maze {
    uint64_t random, digest; /* of the passages */
    uint64_t live_bytes, peak_bytes;
    bool is_carved[CELLS];
};

static uint64_t passage(uint32_t from, uint32_t to)
{
    return sc_mix((uint64_t)from << 32 | to);
}

static void note_allocation(struct maze *maze, struct sc_form form)
{
    maze->live_bytes += sc_form_bytes(form);
    if (maze->live_bytes > maze->peak_bytes)
        maze->peak_bytes = maze->live_bytes;
}

static sc_ref shuffled_moves(sc_heap heap, struct maze *maze, uint32_t cell)
{
    uint32_t neighbours[WAYS], count = 0;
    if (cell % SIDE > 0)
        neighbours[count++] = cell - 1;
    if (cell % SIDE < SIDE - 1)
        neighbours[count++] = cell + 1;
    if (cell >= SIDE)
        neighbours[count++] = cell - SIDE;
    if (cell < CELLS - SIDE)
        neighbours[count++] = cell + SIDE;
    sc_ref moves = SC_NO_REF;
    while (count > 0) {
        uint32_t chosen = sc_random_below(&maze->random, count);
        sc_ref move = sc_heap_new(heap, move_form, neighbours[chosen] + 1);
        give(heap, move, move_form, NEXT, moves);
        note_allocation(maze, move_form);
        moves = move;
        neighbours[chosen] = neighbours[--count];
    }
    return moves;
}

/* Returns the cell's room, in front of its siblings. */
static sc_ref carve(sc_heap heap, struct maze *maze, uint32_t cell, sc_ref siblings)
{
    maze->is_carved[cell] = true;
    sc_ref beyond = SC_NO_REF;
    for (sc_ref move = shuffled_moves(heap, maze, cell); move != SC_NO_REF;
         move = sc_heap_follow(heap, move, move_form, NEXT)) {
        uint32_t to = sc_heap_number(heap, move, move_form) - 1;
        uint32_t distance = to > cell ? to - cell : cell - to;
        sc_verify_answer(to < CELLS && (distance == 1 || distance == SIDE), "a move has changed");
        if (!maze->is_carved[to]) {
            maze->digest += passage(cell, to);
            beyond = carve(heap, maze, to, beyond);
        }
        maze->live_bytes -= sc_form_bytes(move_form);
    }
    note_allocation(maze, room_form);
    return construct(heap, room_form, cell + 1, siblings, beyond);
}

/* Takes each passage out of the digest again, and counts the rooms. Releases the room. */
static void explore(sc_heap heap, struct maze *maze, sc_ref room, uint32_t from, uint32_t *rooms)
{
    for (; room != SC_NO_REF; room = sc_heap_follow(heap, room, room_form, NEXT)) {
        sc_verify_answer(++*rooms <= CELLS, "a maze has a loop");
        uint32_t cell = sc_heap_number(heap, room, room_form) - 1;
        maze->digest -= passage(from, cell);
        explore(heap, maze, sc_heap_get(heap, room, room_form, BEYOND), cell, rooms);
    }
}

SC_WORKLOAD(app_mazes)
{
    if (SC_MAX_REFERENCES < 2 * CELLS)
        sc_skip_workload("needs references in thousands of frames, and not a few handles");
    for (uint32_t number = 1; number <= size; number++) {
        struct maze maze = {.random = number};
        uint32_t entrance = sc_random_below(&maze.random, CELLS), rooms = 0;
        maze.digest = passage(CELLS, entrance);
        explore(heap, &maze, carve(heap, &maze, entrance, SC_NO_REF), CELLS, &rooms);
        sc_verify_answer(rooms == CELLS && maze.digest == 0, "a maze is not as it was carved");
        if (is_checkpoint(number, size))
            sc_checkpoint(maze.peak_bytes);
    }
    sc_work_done();
}
