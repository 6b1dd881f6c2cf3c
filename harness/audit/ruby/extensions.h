/* The loaded extensions and their methods. */
#pragma once

#include "audit/ruby/objects.h"
#include "audit/support/blocks.h"

struct extension {
    char *name;
    struct audit_module module;
    SC_ARRAY(struct audit_block *) statics; /* its own, and its libraries' */
    bool reads_allocators;
    /* In all threads and fibers. A fiber that is dropped inside a call leaves this too high. */
    unsigned running_calls;
    bool has_unscanned_call, needs_census, needs_idle_census;
    bool is_short;       /* of time for a census, when that was last asked */
    bool has_fresh_word; /* at an exposed site, since the last rehearsal */
    SC_ARRAY(struct site *) exposed_sites;
    unsigned epoch; /* goes up with each newly exposed site */
    uint64_t calls, rehearsed_until;
};

enum method_role { METHOD_PLAIN, METHOD_ALLOCATOR, METHOD_INIT };

struct method {
    struct extension *extension;
    char *name, *class_name;
    void *function;
    int arity;
    ID id;
    enum method_role role;
    struct method *namesake; /* the next that is defined with the same function */
    uint64_t calls;
    unsigned epoch;
    uint64_t calls_in_epoch, rehearsals;
    uint64_t unwatched_calls; /* how many more go without a check of their barriers */
    uint64_t kept_bytes, weighed_bytes;
};

/* One call of a method. It lives on the machine stack, and nothing else may point to it: a fiber
 * can be dropped at any time. */
enum { MAX_SUBJECTS = 8, MAX_ARGUMENTS = 16 };
struct call {
    struct method *method, *outer;
    VALUE arguments[MAX_ARGUMENTS], result;
    /* The extensions' own objects among the receiver, the arguments and the result. */
    struct subject {
        VALUE object;
        struct type *type;
        uint64_t watch;
    } subjects[MAX_SUBJECTS + 1];
    unsigned subject_count;
    bool is_scanned;
    int64_t plain_bytes, reported_bytes; /* the thread's counts when it began */
};

struct extension *add_extension(const struct audit_module *module);
/* The one whose file has this address, or NULL. */
struct extension *extension_at(const void *address);

/* For the functions that define methods. They define a thunk in each function's place. */
extern const struct audit_hook definition_hooks[];
void *wrap_init(void *function, const char *name);
/* The method that a thunk was called as. */
struct method *method_of_thunk(unsigned number);
