/* A server whose threads share no object. Each request builds a tree and reads it. One in 16 then
 * keeps its tree in a session of the thread's own, in place of an earlier one. The size is the
 * number of requests. They and the sessions are divided among the threads. */
#include "workloads/plans/threads_private.h"
#include "workloads/programs/threads.h"

#include <stdlib.h>

enum { LEFT, RIGHT };

struct server {
    struct sc_form tables_form, table_form;
    sc_ref tables;  /* each thread's table, which has a slot for each session */
    uint32_t *kept; /* by thread and session: the number of its tree, or 0 */
};

static uint32_t child_number(uint32_t number, uint32_t side)
{
    return (2 * number + side) % (1U << 29) + 1;
}

static sc_ref build_nodes(sc_heap heap, uint32_t number, uint32_t depth)
{
    if (depth == 0)
        return sc_heap_new(heap, node_form, number);
    sc_ref left = build_nodes(heap, child_number(number, LEFT), depth - 1);
    sc_ref right = build_nodes(heap, child_number(number, RIGHT), depth - 1);
    sc_ref node = sc_heap_new(heap, node_form, number);
    sc_heap_init(heap, node, node_form, LEFT, left);
    sc_heap_init(heap, node, node_form, RIGHT, right);
    sc_heap_release(heap, left);
    sc_heap_release(heap, right);
    return node;
}

static void read_nodes(sc_heap heap, sc_ref node, uint32_t number, uint32_t depth)
{
    sc_verify_answer(node != SC_NO_REF && sc_heap_number(heap, node, node_form) == number,
                     "a tree has changed");
    for (uint32_t side = LEFT; depth > 0 && side <= RIGHT; side++) {
        sc_ref child = sc_heap_get(heap, node, node_form, side);
        read_nodes(heap, child, child_number(number, side), depth - 1);
        sc_heap_release(heap, child);
    }
}

static uint32_t *kept_by(const struct server *server, uint32_t thread)
{
    return server->kept + (size_t)thread * server->table_form.slots;
}

static void read_session(sc_heap heap, sc_ref table, struct sc_form form, uint32_t session,
                         uint32_t number)
{
    if (number == 0)
        return;
    sc_ref tree = sc_heap_get(heap, table, form, session);
    read_nodes(heap, tree, number, depth_of(number));
    sc_heap_release(heap, tree);
}

static void serve_requests(sc_heap heap, struct sc_share share, void *job)
{
    const struct server *server = job;
    struct sc_form form = server->table_form;
    uint32_t *kept = kept_by(server, share.thread);
    sc_ref table = sc_heap_new(heap, form, 0);
    for (uint32_t number = share.first + 1; number <= share.end; number++) {
        sc_ref tree = build_nodes(heap, number, depth_of(number));
        read_nodes(heap, tree, number, depth_of(number));
        if (is_kept(number)) {
            uint32_t session = session_of(number, form.slots);
            read_session(heap, table, form, session, kept[session]);
            sc_heap_set(heap, table, form, session, tree);
            kept[session] = number;
        }
        sc_heap_release(heap, tree);
        sc_heap_poll(heap);
    }
    sc_heap_put(heap, server->tables, server->tables_form, share.thread, table);
}

static void read_all_sessions(sc_heap heap, const struct server *server)
{
    for (uint32_t thread = 0; thread < server->tables_form.slots; thread++) {
        sc_ref table = sc_heap_get(heap, server->tables, server->tables_form, thread);
        sc_verify_answer(table != SC_NO_REF, "a thread's sessions are gone");
        for (uint32_t session = 0; session < server->table_form.slots; session++)
            read_session(heap, table, server->table_form, session,
                         kept_by(server, thread)[session]);
        sc_heap_release(heap, table);
    }
}

SC_WORKLOAD(threads_private)
{
    sc_heap_allow_threads(heap);
    uint32_t threads = sc_workload_threads(), sessions = sessions_per_thread(size, threads);
    struct server server = {.tables_form = {.slots = threads}, .table_form = {.slots = sessions}};
    server.tables = sc_heap_new(heap, server.tables_form, 0);
    server.kept = sc_new_numbers((size_t)threads * sessions);
    sc_share_out(heap, size, serve_requests, &server);
    sc_checkpoint(sessions_bytes(server.kept, (uint64_t)threads * sessions));
    sc_work_done();
    read_all_sessions(heap, &server);
    free(server.kept);
}
