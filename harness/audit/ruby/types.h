/* The native types that extensions make objects of, and the memory that they get from Ruby. */
#pragma once

#include "audit/ruby/extensions.h"

struct type {
    struct extension *extension;
    char *name;       /* its own, or its base class's if it is untyped */
    char *class_name; /* of its first object */
    const void *functions[4];
    bool is_protected, has_unreported_memory;
    size_t embedded_bytes;
    uint64_t objects, recorded_objects;
    uint64_t reported_bytes;
    /* The call that kept the most memory, and the method that a finding has named for that. */
    int64_t most_kept;
    const struct method *grown_by, *allocated_by;
};

/* For the functions that make objects, and for ruby_xmalloc and its kin. */
extern const struct audit_hook object_hooks[], managed_allocation_hooks[];

/* The type of the last object that this thread made. */
extern _Thread_local struct type *last_type_made;

/* NULL unless the value is an object that an extension made. */
struct type *type_of(VALUE value);
/* The object's own block, or NULL if the audit did not see it allocated. Needs the blocks' lock. */
struct audit_block *block_of(VALUE object, struct type *type);
/* False for an embedded block whose object has died or moved. */
bool is_current(const struct audit_block *block);
/* A finding about an object of this type, with nothing else filled in. */
struct audit_finding finding_about(const struct type *type, enum audit_kind kind);

/* Counts are recorded now and then, and by this at the end. A forked child leaves what was
 * counted before the fork to its parent. */
void record_type_counts(void);
void drop_type_counts(void);
