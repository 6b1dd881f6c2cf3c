/* The fields of mrb_gc that say when to collect. They differ from one mruby to the next, and
 * discover.cmake finds out which there are. */
#pragma once

#include "runtime.h"

/* A minor starts a major if it leaves more objects than this. NULL if the field is unknown. */
static inline size_t *trigger_of_majors(void)
{
#if defined HAS_OLDGEN_THRESHOLD
    return &mrb->gc.oldgen_threshold;
#elif defined HAS_MAJORGC_OLD_THRESHOLD
    return &mrb->gc.majorgc_old_threshold;
#else
    return NULL;
#endif
}

/* The field that makes an allocation collect, and a value at which it never does. */
#if defined HAS_THRESHOLD
#define TRIGGER mrb->gc.threshold
#define TRIGGER_NEVER SIZE_MAX
#define TRIGGER_IS_SET (TRIGGER != TRIGGER_NEVER)
#elif defined HAS_GC_DEBT
#define TRIGGER mrb->gc.gc_debt
#define TRIGGER_NEVER (MRB_INT_MIN / 2)
#define TRIGGER_IS_SET (TRIGGER > TRIGGER_NEVER / 2) /* allocations and steps move it a little */
#endif

/* Turns automatic collection on or off. mruby sets its trigger anew as it collects, so turning it
 * off must be repeated. GC.disable would also stop the emergency collection after a failed
 * allocation. */
static inline void trigger_allow(bool on)
{
#ifdef TRIGGER
    static __typeof__(TRIGGER) chosen; /* by mruby */
    if (TRIGGER_IS_SET)
        chosen = TRIGGER;
    TRIGGER = on ? chosen : TRIGGER_NEVER;
#endif
#ifdef HAS_AUTO_STEP
    mrb->gc.auto_step = on; /* for the triggers on bytes, and on a lack of free slots */
#endif
    (void)on;
}

static inline void trigger_report_gaps(void)
{
#ifndef TRIGGER
    sc_leave_out("turning automatic collection off", "mrb_gc has no `threshold` or `gc_debt`");
#endif
    if (!trigger_of_majors())
        sc_leave_out("steps in generational mode", "mrb_gc has no `oldgen_threshold`");
}
