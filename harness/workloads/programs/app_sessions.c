/* A web server's sessions. Each request adds an event to its user's session, and a timer wheel
 * ends each session some time after it began, when its events are billed. So nearly everything
 * lives for a middling time. The size is the number of requests. */
#include "workloads/programs/app.h"

enum { NEXT_DUE, TOKEN, EVENTS };
enum { EARLIER, ADDRESS };
enum { TICKS = 64, LEAST_TICKS = 8, TICKS_IN_ALL = 1024, REQUESTS_PER_USER = 64, TOKEN_BYTES = 32 };

static const struct sc_form session_form = {.slots = 3, .is_numbered = true};
static const struct sc_form event_form = {.slots = 2, .is_numbered = true};
static const struct sc_form wheel_form = {.slots = TICKS};

struct server {
    struct sc_form table_form; /* a slot for each user; users count from 1 */
    sc_ref table, wheel;
    uint32_t tick;
    uint64_t random, unbilled, live_bytes;
};

static uint32_t address_bytes(uint32_t request)
{
    return 24 + request * 7 % 97;
}

static uint64_t charge_for(uint32_t user, uint32_t request)
{
    return sc_mix((uint64_t)user << 32 | request);
}

static sc_ref begin_session(sc_heap heap, struct server *server, uint32_t user)
{
    uint32_t lifetime = LEAST_TICKS + sc_random_below(&server->random, TICKS - LEAST_TICKS);
    uint32_t due = (server->tick + lifetime) % TICKS;
    sc_ref token = sc_heap_new_bytes(heap, TOKEN_BYTES, user);
    sc_ref session = construct(heap, session_form, user,
                               sc_heap_get(heap, server->wheel, wheel_form, due), token);
    sc_heap_set(heap, server->wheel, wheel_form, due, session);
    sc_heap_set(heap, server->table, server->table_form, user, session);
    server->live_bytes += sc_form_bytes(session_form) + TOKEN_BYTES;
    return session;
}

static void serve(sc_heap heap, struct server *server, uint32_t user, uint32_t request)
{
    sc_ref session = sc_heap_get(heap, server->table, server->table_form, user);
    if (session == SC_NO_REF)
        session = begin_session(heap, server, user);
    check_text(heap, fetch(heap, session, session_form, TOKEN), TOKEN_BYTES, user);
    sc_ref address = sc_heap_new_bytes(heap, address_bytes(request), request);
    sc_ref earlier = sc_heap_get(heap, session, session_form, EVENTS);
    sc_heap_put(heap, session, session_form, EVENTS,
                construct(heap, event_form, request, earlier, address));
    sc_heap_release(heap, session);
    server->unbilled += charge_for(user, request);
    server->live_bytes += sc_form_bytes(event_form) + address_bytes(request);
}

static void end_session(sc_heap heap, struct server *server, sc_ref session)
{
    uint32_t user = sc_heap_number(heap, session, session_form), later = UINT32_MAX;
    sc_verify_answer(user < server->table_form.slots, "a session's user has changed");
    sc_heap_set(heap, server->table, server->table_form, user, SC_NO_REF);
    for (sc_ref event = fetch(heap, session, session_form, EVENTS); event != SC_NO_REF;
         event = sc_heap_follow(heap, event, event_form, EARLIER)) {
        uint32_t request = sc_heap_number(heap, event, event_form);
        sc_verify_answer(request < later, "a session's events are out of order");
        check_text(heap, fetch(heap, event, event_form, ADDRESS), address_bytes(request), request);
        server->unbilled -= charge_for(user, request);
        server->live_bytes -= sc_form_bytes(event_form) + address_bytes(request);
        later = request;
    }
    server->live_bytes -= sc_form_bytes(session_form) + TOKEN_BYTES;
}

static void turn_wheel(sc_heap heap, struct server *server)
{
    uint32_t due = ++server->tick % TICKS;
    sc_ref session = sc_heap_get(heap, server->wheel, wheel_form, due);
    sc_heap_set(heap, server->wheel, wheel_form, due, SC_NO_REF);
    for (; session != SC_NO_REF; session = sc_heap_follow(heap, session, session_form, NEXT_DUE))
        end_session(heap, server, session);
}

SC_WORKLOAD(app_sessions)
{
    uint32_t users = size / REQUESTS_PER_USER, requests_per_tick = size / TICKS_IN_ALL + 1;
    struct server server = {.table_form = array_of(users + 1), .random = 1};
    server.table = sc_heap_new(heap, server.table_form, 0);
    server.wheel = sc_heap_new(heap, wheel_form, 0);
    server.live_bytes = sc_form_bytes(server.table_form) + sc_form_bytes(wheel_form);
    for (uint32_t request = 1; request <= size; request++) {
        /* Some users are far busier than others. */
        uint32_t busiest = 1 + sc_random_below(&server.random, users);
        serve(heap, &server, 1 + sc_random_below(&server.random, busiest), request);
        if (request % requests_per_tick == 0)
            turn_wheel(heap, &server);
        if (is_checkpoint(request, size))
            sc_checkpoint(server.live_bytes);
    }
    sc_work_done();
    for (uint32_t tick = 0; tick < TICKS; tick++)
        turn_wheel(heap, &server);
    sc_verify_answer(server.unbilled == 0, "the bills do not match the requests");
}
