/* A route planner. The map is a large cyclic graph that lives throughout, and each query runs
 * Dijkstra's search over a part of it, with a pairing heap. The size is the side of the map. */
#include "workloads/programs/app.h"

#include <sys/param.h>

enum { ROADS, BEST_ROUTE };
enum { NEXT_ROAD, DESTINATION };
enum { PLACE, PREVIOUS, SETTLED_BEFORE };
enum { CHILD, SIBLING, ROUTE };
enum { PLACES_PER_QUERY = 1200, REACH = 32 };

static const struct sc_form place_form = {.slots = 2, .is_numbered = true}; /* its index plus one */
static const struct sc_form road_form = {.slots = 2, .is_numbered = true};  /* its length */
static const struct sc_form route_form = {.slots = 3};
static const struct sc_form queue_form = {.slots = 3, .is_numbered = true}; /* distance plus one */

/* Streets are straight but unevenly spaced, so the shortest distance is known. */
static uint32_t gap(uint32_t street, uint32_t other)
{
    uint32_t first = 16 * street + sc_mix(street) % 12, second = 16 * other + sc_mix(other) % 12;
    return MAX(first, second) - MIN(first, second);
}

static uint32_t distance_between(uint32_t side, uint32_t from, uint32_t to)
{
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): list.h gives the least side
    return gap(from % side, to % side) + gap(from / side, to / side);
}

static void add_roads(sc_heap heap, sc_ref map, uint32_t side, uint32_t one, uint32_t other)
{
    uint32_t ends[] = {one, other}, length = distance_between(side, one, other);
    for (uint32_t end = 0; end < 2; end++) {
        sc_ref place = fetch(heap, map, array_of(side * side), ends[end]);
        sc_ref road =
            construct(heap, road_form, length, sc_heap_get(heap, place, place_form, ROADS),
                      fetch(heap, map, array_of(side * side), ends[!end]));
        sc_heap_put(heap, place, place_form, ROADS, road);
        sc_heap_release(heap, place);
    }
}

/* Takes over both queues, whose roots have no siblings. */
static sc_ref meld(sc_heap heap, sc_ref one, sc_ref other)
{
    if (one == SC_NO_REF || other == SC_NO_REF)
        return one == SC_NO_REF ? other : one;
    bool is_first =
        sc_heap_number(heap, one, queue_form) <= sc_heap_number(heap, other, queue_form);
    sc_ref parent = is_first ? one : other, child = is_first ? other : one;
    sc_heap_put(heap, child, queue_form, SIBLING, sc_heap_get(heap, parent, queue_form, CHILD));
    sc_heap_put(heap, parent, queue_form, CHILD, child);
    return parent;
}

static sc_ref detach_first(sc_heap heap, sc_ref *siblings)
{
    sc_ref first = *siblings;
    if (first != SC_NO_REF) {
        *siblings = sc_heap_get(heap, first, queue_form, SIBLING);
        sc_heap_set(heap, first, queue_form, SIBLING, SC_NO_REF);
    }
    return first;
}

static sc_ref without_least(sc_heap heap, sc_ref queue)
{
    sc_ref children = sc_heap_follow(heap, queue, queue_form, CHILD), pairs = SC_NO_REF;
    while (children != SC_NO_REF) {
        sc_ref first = detach_first(heap, &children);
        sc_ref pair = meld(heap, first, detach_first(heap, &children));
        sc_heap_put(heap, pair, queue_form, SIBLING, pairs);
        pairs = pair;
    }
    for (queue = SC_NO_REF; pairs != SC_NO_REF;)
        queue = meld(heap, queue, detach_first(heap, &pairs));
    return queue;
}

/* Releases the place, and ignores it if it is settled. */
static sc_ref enqueue(sc_heap heap, sc_ref queue, sc_ref place, sc_ref previous, uint32_t distance)
{
    sc_ref best = sc_heap_get(heap, place, place_form, BEST_ROUTE);
    if (best != SC_NO_REF) {
        sc_heap_release(heap, best);
        sc_heap_release(heap, place);
        return queue;
    }
    sc_ref route = sc_heap_new(heap, route_form, 0);
    give(heap, route, route_form, PLACE, place);
    sc_heap_init(heap, route, route_form, PREVIOUS, previous);
    sc_ref entry = sc_heap_new(heap, queue_form, distance + 1);
    give(heap, entry, queue_form, ROUTE, route);
    return meld(heap, queue, entry);
}

/* Returns the route to `to`, which heads the list of all that were settled. Counts those. */
static sc_ref search(sc_heap heap, sc_ref start, uint32_t to, uint32_t *count)
{
    sc_ref queue = enqueue(heap, SC_NO_REF, start, SC_NO_REF, 0), settled = SC_NO_REF;
    for (uint32_t reached = UINT32_MAX; reached != to;) {
        sc_verify_answer(queue != SC_NO_REF, "there is no route");
        uint32_t distance = sc_heap_number(heap, queue, queue_form) - 1;
        sc_ref route = fetch(heap, queue, queue_form, ROUTE);
        sc_ref place = fetch(heap, route, route_form, PLACE);
        sc_ref best = sc_heap_get(heap, place, place_form, BEST_ROUTE);
        queue = without_least(heap, queue);
        if (best == SC_NO_REF) {
            sc_heap_set(heap, place, place_form, BEST_ROUTE, route);
            sc_heap_put(heap, route, route_form, SETTLED_BEFORE, settled);
            settled = route;
            ++*count;
            reached = sc_heap_number(heap, place, place_form) - 1;
            for (sc_ref road = fetch(heap, place, place_form, ROADS); road != SC_NO_REF;
                 road = sc_heap_follow(heap, road, road_form, NEXT_ROAD))
                queue = enqueue(heap, queue, fetch(heap, road, road_form, DESTINATION), route,
                                distance + sc_heap_number(heap, road, road_form));
        } else {
            sc_heap_release(heap, best);
            sc_heap_release(heap, route);
        }
        sc_heap_release(heap, place);
    }
    sc_heap_release(heap, queue);
    return settled;
}

/* Returns how many places it settled. */
static uint32_t plan(sc_heap heap, sc_ref map, uint32_t side, uint32_t from, uint32_t to)
{
    uint32_t count = 0, length = 0, at = to;
    sc_ref route = search(heap, fetch(heap, map, array_of(side * side), from), to, &count);
    for (sc_ref leg = sc_heap_get(heap, route, route_form, PREVIOUS); leg != SC_NO_REF;
         leg = sc_heap_follow(heap, leg, route_form, PREVIOUS)) {
        uint32_t next = sc_heap_take_number(heap, fetch(heap, leg, route_form, PLACE), place_form);
        length += distance_between(side, at, next - 1);
        at = next - 1;
    }
    sc_verify_answer(at == from && length == distance_between(side, from, to),
                     "a route is not the shortest");
    for (; route != SC_NO_REF; route = sc_heap_follow(heap, route, route_form, SETTLED_BEFORE)) {
        sc_ref place = fetch(heap, route, route_form, PLACE);
        sc_heap_set(heap, place, place_form, BEST_ROUTE, SC_NO_REF);
        sc_heap_release(heap, place);
    }
    return count;
}

/* The queries need not have used every road. */
static void check_map(sc_heap heap, sc_ref map, uint32_t side)
{
    uint32_t missing = 4 * side * (side - 1);
    for (uint32_t index = 0; index < side * side; index++) {
        sc_ref place = fetch(heap, map, array_of(side * side), index);
        for (sc_ref road = sc_heap_follow(heap, place, place_form, ROADS); road != SC_NO_REF;
             road = sc_heap_follow(heap, road, road_form, NEXT_ROAD)) {
            sc_ref end = fetch(heap, road, road_form, DESTINATION);
            uint32_t length =
                distance_between(side, index, sc_heap_take_number(heap, end, place_form) - 1);
            sc_verify_answer(missing-- > 0 && sc_heap_number(heap, road, road_form) == length,
                             "a road has changed");
        }
    }
    sc_verify_answer(missing == 0, "a road is missing");
}

SC_WORKLOAD(heldout_routes)
{
    struct sc_form form = array_of(size * size);
    sc_ref map = sc_heap_new(heap, form, 0);
    for (uint32_t row = 0, index = 0; row < size; row++)
        for (uint32_t column = 0; column < size; column++, index++) {
            sc_heap_put(heap, map, form, index, sc_heap_new(heap, place_form, index + 1));
            if (column > 0)
                add_roads(heap, map, size, index, index - 1);
            if (row > 0)
                add_roads(heap, map, size, index, index - size);
        }
    uint64_t map_bytes = sc_form_bytes(form) + form.slots * sc_form_bytes(place_form) +
                         4 * sc_form_bytes(road_form) * size * (size - 1);
    uint64_t random = 1;
    uint32_t queries = form.slots / PLACES_PER_QUERY + 1;
    for (uint32_t query = 1; query <= queries; query++) {
        uint32_t row = sc_random_below(&random, size), column = sc_random_below(&random, size);
        uint32_t from = row * size + column;
        row += sc_random_below(&random, REACH);
        column += sc_random_below(&random, REACH);
        uint32_t to = MIN(row, size - 1) * size + MIN(column, size - 1);
        uint32_t settled = plan(heap, map, size, from, to);
        if (is_checkpoint(query, queries))
            sc_checkpoint(map_bytes + settled * sc_form_bytes(route_form));
    }
    sc_work_done();
    check_map(heap, map, size);
}
