/* How an audited process reports to `sweepcheck audit`. The command preloads each runtime's library
 * into every process of the user's command, and names a folder in the environment.
 *
 * Each call appends one line to the process's file there, and keeps nothing open or buffered. So
 * the process may crash, fork, exec, close descriptors or change its folder at any time. The calls
 * do not allocate, keep errno, and may be made from any thread, but cost some microseconds: report
 * a thing when it is first seen. Repeats do no harm, since the command merges them.
 *
 * A line is a word, then fields of the form KEY=VALUE, each after a tab. In a value, a control
 * character or a '%' is written as %XX. A string that is NULL is left out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define AUDIT_FOLDER_VARIABLE "SWEEPCHECK_AUDIT_FOLDER"
#define AUDIT_THOROUGH_VARIABLE "SWEEPCHECK_AUDIT_THOROUGH"
/* Made in the folder by a process that could not write a record. That takes no descriptor. */
#define AUDIT_LOST_NAME "lost"
enum { AUDIT_MAX_FOLDER_BYTES = 1024 };

/* False outside `sweepcheck audit`, where a library should do nothing. */
bool audit_is_on(void);
/* Whether the user asked for the slow techniques too, with --thorough. */
bool audit_is_thorough(void);

/* ---- What was covered ---- */

/* This process runs the runtime, and is audited. Other processes write nothing at all. */
void audit_record_runtime(const char *name, const char *version);
/* It runs the runtime, but cannot be audited. `reason` is a sentence, without its full stop. */
void audit_record_refusal(const char *name, const char *version, const char *reason);

/* `name` is what a program loads it by, and is the `extension` of the calls below. It should not
 * depend on where the file is installed, since lists of known failures hold it. */
void audit_record_extension(const char *name, const char *path);
/* The runtime uses this extension in every program, so its calls alone do not make an audit. */
void audit_record_incidental(const char *extension);
/* `method` is named in full, as the runtime's users write it. A call implies the definition. */
void audit_record_defined(const char *extension, const char *method);
void audit_record_called(const char *extension, const char *method);

/* `objects` more objects of a native type were seen. The command adds the counts up, so a forked
 * child must not repeat its parent's. A type is protected if it promises write barriers. */
void audit_record_type(const char *extension, const char *type, bool is_protected,
                       uint64_t objects);

/* ---- Findings ---- */

enum audit_kind {
    AUDIT_MISSING_BARRIER, /* a store had no barrier, or one on another object */
    AUDIT_MISSING_MARK,    /* nothing keeps the referent alive */
    AUDIT_MISSING_UPDATE,  /* it is kept alive, but this word is neither pinned nor updated */
    AUDIT_UNROOTED_VALUE,  /* a collection inside a call frees a value that the call goes on to use
                            */
    AUDIT_UNREPORTED_MEMORY, /* an object owns memory that the collector is not told of */
};

enum { AUDIT_MAX_STEPS = 4, AUDIT_MAX_FUNCTIONS = 4, AUDIT_MAX_METHODS = 2 };

/* A word of a block of memory. */
struct audit_step {
    size_t offset;
    size_t block_bytes;    /* as asked for, not as rounded up; 0 if unknown */
    const void *allocator; /* the return address of the call that allocated it, or NULL */
};

/* Where the word is. All zero if the finding is about no one word. Addresses are this process's:
 * the writer turns each into a file and an address in that file. */
struct audit_place {
    /* A static word: the faulty one if there are no steps, or else a pointer to the first block. */
    const void *static_word;
    /* Without a static word, the first block is the object's own, and these are its type's
     * functions, which take a pointer to it: mark, free and the like. Any may be NULL. */
    const void *functions[AUDIT_MAX_FUNCTIONS];
    /* The code of methods that handled that object, whose variables may give its type too. */
    const void *methods[AUDIT_MAX_METHODS];
    /* Each step's word points to the start of the next one's block. The last is the faulty one. If
     * the way there is not known, give the last step alone, and neither of the above. */
    struct audit_step steps[AUDIT_MAX_STEPS];
    unsigned step_count;
    /* If the above lead only to a pointer to one of the runtime's containers: what the faulty word
     * is in that, such as "a key of a table". */
    const char *part;
};

/* Findings are the same if their kind, extension, type (or else class) and field are. With no type
 * and no static word, `stored_by` stands for the field. A proof replaces a suspicion, so write the
 * suspicion at once and the proof when it comes. */
struct audit_finding {
    enum audit_kind kind;
    bool is_proven; /* otherwise it is only suspected, and fails nothing */
    const char *extension;
    const char *class_name; /* of the object that holds the word; NULL for a static */
    const char *type;       /* its native type, which subclasses share; or NULL */
    struct audit_place place;
    const char *referent;  /* the class of what the word refers to, or NULL */
    const char *stored_by; /* methods, or NULL */
    const char *used_by;
    const void *used_at; /* the instruction that used the word, or NULL */
    /* Whole sentences in the runtime's own terms: what was seen, and the usual cure. */
    const char *evidence, *cure;
};
void audit_record_finding(const struct audit_finding *finding);

/* As records and results spell them. */
static const char *const audit_kind_names[] = {"missing-barrier", "missing-mark", "missing-update",
                                               "unrooted-value", "unreported-memory"};
