#include "audit/ruby/calls.h"

#include "audit/ruby/barriers.h"
#include "audit/ruby/bytes.h"
#include "audit/ruby/rehearsal.h"
#include "audit/ruby/stress.h"
#include "audit/ruby/words.h"
#include "audit/support/budget.h"
#include "audit/support/copy.h"

#include <errno.h>

/* The calling convention lets a function be given more arguments than it takes. */
static VALUE invoke(VALUE context)
{
    typedef VALUE few(VALUE, VALUE, VALUE, VALUE, VALUE, VALUE);
    typedef VALUE many(VALUE, VALUE, VALUE, VALUE, VALUE, VALUE, VALUE, VALUE, VALUE, VALUE, VALUE,
                       VALUE, VALUE, VALUE, VALUE, VALUE);
    struct call *call = (struct call *)context;
    const VALUE *a = call->arguments;
    void *function = call->method->function;
    VALUE result = call->method->arity < AUDIT_REGISTER_ARGUMENTS
                       ? ((few *)function)(a[0], a[1], a[2], a[3], a[4], a[5])
                       : ((many *)function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                            a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
    call->result = call->method->role == METHOD_INIT ? 0 : result;
    return result;
}

static void add_subject(struct call *call, VALUE value, unsigned limit)
{
    struct type *type = call->subject_count < limit ? type_of(value) : NULL;
    for (unsigned i = 0; type && i < call->subject_count; i++)
        if (call->subjects[i].object == value)
            return;
    if (type)
        call->subjects[call->subject_count++] = (struct subject){.object = value, .type = type};
}

/* A method of arity -1 gets (count, values, self), and one of -2 gets (self, array). */
static void find_subjects(struct call *call)
{
    const VALUE *arguments = call->arguments;
    int arity = call->method->arity;
    if (call->method->role != METHOD_PLAIN)
        return;
    add_subject(call, arguments[arity == -1 ? 2 : 0], MAX_SUBJECTS);
    int count = arity == -1 ? (int)arguments[0] : arity == -2 ? MAX_SUBJECTS : arity;
    for (int i = 0; i < count && i < MAX_ARGUMENTS; i++) {
        VALUE argument = arity == -1   ? ((const VALUE *)arguments[1])[i]
                         : arity == -2 ? ruby.rb_ary_entry(arguments[1], i)
                                       : arguments[i + 1];
        add_subject(call, argument, MAX_SUBJECTS);
        note_number(argument);
    }
}

static bool is_scan_due(const struct method *method)
{
    enum { EARLY_CALLS = 32, PERIOD = 1024 };
    if (method->calls <= 2 || audit_is_thorough())
        return method->calls <= PERIOD || method->calls % 16 == 0;
    return (method->calls <= EARLY_CALLS || audit_is_sampled(method->calls) ||
            method->calls % PERIOD == 0) &&
           audit_can_afford(AUDIT_REPEAT);
}

/* The dear steps, which few calls get. It returns in a copy too. */
static void examine(struct call *call)
{
    struct method *method = call->method;
    struct extension *extension = method->extension;
    bool is_idle = !extension->running_calls;
    call->is_scanned = is_scan_due(method);
    bool is_census_due = extension->needs_census || (extension->needs_idle_census && is_idle);
    if (!call->is_scanned && !is_census_due && !extension->exposed_sites.count)
        return;

    uint64_t started = 0;
    /* What earlier calls stored must not be put down to this one. */
    if (call->is_scanned && (extension->has_unscanned_call || !is_idle)) {
        started = audit_start_spending();
        bool is_nested = call->outer && call->outer->extension == extension;
        scan_words(call, is_nested && !extension->has_unscanned_call ? call->outer : NULL);
        extension->has_unscanned_call = false;
        is_census_due |= extension->needs_census;
    }
    if (is_census_due && (call->is_scanned || extension->calls % 64 == 0 || !extension->is_short)) {
        extension->is_short = !audit_can_afford(AUDIT_FIRST);
        if (!extension->is_short) {
            started = started ? started : audit_start_spending();
            extension->needs_idle_census &= !is_idle;
            take_census(extension);
        }
    }
    if (is_rehearsal_due(method)) {
        started = started ? started : audit_start_spending();
        rehearse(call);
    }
    if (started && !audit_is_copy)
        audit_stop_spending(started);
}

static void enter(struct call *call)
{
    struct method *method = call->method;
    if (audit_is_copy) {
        enter_rehearsed_call();
        return;
    }
    if (!method->calls++ && method->role == METHOD_PLAIN)
        audit_record_called(method->extension->name, method->name);
    find_subjects(call);
    examine(call);
    if (!audit_is_copy && is_stress_due(method))
        stress(call);
    if (audit_is_copy)
        return;
    method->extension->calls++;
    method->extension->running_calls++;
    watch_subjects(call);
    start_counting_bytes(call);
}

static void finish(struct call *call)
{
    struct extension *extension = call->method->extension;
    /* A continuation can leave a call twice. */
    extension->running_calls -= extension->running_calls > 0;
    check_subjects(call);
    /* The result may be a stale word, which is the program's own affair. */
    if (call->is_scanned ? is_object(call->result) : call->method->role == METHOD_ALLOCATOR)
        add_subject(call, call->result, MAX_SUBJECTS + 1);
    if (call->is_scanned) {
        uint64_t started = audit_start_spending();
        scan_words(call, call->method);
        audit_stop_spending(started);
    } else {
        extension->has_unscanned_call = true;
    }
    finish_counting_bytes(call);
}

/* It runs however the call ends. */
static VALUE leave(VALUE context)
{
    struct call *call = (struct call *)context;
    int saved_errno = errno;
    audit_thread.method = call->method;
    if (audit_is_copy) {
        leave_stressed_call(call);
        leave_rehearsed_call(call);
    } else {
        finish(call);
    }
    audit_thread.method = call->outer;
    errno = saved_errno;
    return 0;
}

uintptr_t run_call(unsigned number, const uintptr_t *registers, const uintptr_t *stack)
{
    struct call call = {.method = method_of_thunk(number), .outer = audit_thread.method};
    /* Spare registers hold old values, which the collector would take for roots here. */
    int arity = call.method->arity, count = arity == -1 ? 3 : arity == -2 ? 2 : arity + 1;
    for (int i = 0; i < count; i++)
        call.arguments[i] =
            i < AUDIT_REGISTER_ARGUMENTS ? registers[i] : stack[i - AUDIT_REGISTER_ARGUMENTS];
    if (!is_main_ractor() || ruby.rb_during_gc())
        return invoke((VALUE)&call);

    int saved_errno = errno;
    enter(&call);
    audit_thread.method = call.method;
    errno = saved_errno;
    return ruby.rb_ensure(invoke, (VALUE)&call, leave, (VALUE)&call);
}
