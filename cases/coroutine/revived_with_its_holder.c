#include "../patterns.h"

SC_CASE(
    revived_with_its_holder,
    .summary = "A suspended coroutine that only a finalizer keeps comes back with what it holds",
    .rule = "finalizer.keeps", .needs = SC_COROUTINES | SC_HOLDS | SC_FINALIZERS | SC_RESURRECTION)
{
    struct sc_root coroutine = pattern_each_coroutine(m);
    struct sc_root holder = sc_new(m, sc_first_shape_with(m, SC_FINALIZABLE | SC_SEQUENCE));
    pattern_park(m, coroutine, sc_new_leaf(m));
    pattern_give(m, holder, 0, coroutine);
    sc_add_reviving_finalizer(m, holder);
    sc_age_each_way(m);
    sc_drop(m, holder);
    sc_collect_each_way(m);
    coroutine = sc_load(m, pattern_revived(m), 0);
    sc_collect_each_way(m);
    sc_resume(m, coroutine);
    sc_release(m);
    sc_return(m);
}
