#include "../patterns.h"

SC_CASE(
    any_three_turns,
    .summary =
        "A coroutine keeps what it holds whatever collections and stores come between its turns",
    .rule = "stack.scanned", .needs = SC_COROUTINES | SC_HOLDS)
{
    struct sc_root bystander = sc_new_node(m), coroutine = pattern_each_coroutine(m);
    for (int turn = 0; turn < 3; turn++) {
        pattern_each_interlude(m, bystander);
        sc_resume(m, coroutine);
        if (turn > 0 && sc_each_flag(m))
            sc_drop(m, sc_release(m));
        sc_hold(m, sc_new_leaf(m));
        sc_yield(m);
    }
    pattern_each_interlude(m, bystander);
    pattern_collect_past_promotion(m);
}
