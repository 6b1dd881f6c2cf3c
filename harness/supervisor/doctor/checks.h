/* What the doctor checks, in order, and what it says of each mistake. */
#pragma once

#include "supervisor/doctor/programs.h"

/* A check runs once, or for each name of one kind. */
enum subjects { ONCE, EACH_SHAPE, EACH_PATH, EACH_PLACE, EACH_MODE };

/* What must come of a check's program, apart from no violation. */
enum expectation {
    NO_LOSS,
    RIGHT_TIERS,
    CONCLUSIVE, /* what it asks for really runs */
    A_LOSS,     /* the program's own mistake shows */
    A_TRIGGER,  /* a collection starts by itself, however late */
    A_REFUSAL,  /* an allocation fails */
    A_SWEEP,    /* steps reclaim something */
};

enum check_flag {
    QUICK = 1 << 0,         /* `run` does it first */
    GATE = 1 << 1,          /* later checks would only repeat its mistake */
    NO_COLLECTION = 1 << 2, /* failing it may mean that the worker cannot be tested */
    PATIENT = 1 << 3,       /* garbage gets more majors than the adapter declares */
    ADVISORY = 1 << 4,      /* a sound adapter may not meet the expectation */
};

struct check {
    const char *name;
    probe_writer *write;
    uint32_t needs; /* abilities */
    enum subjects subjects;
    enum expectation expects;
    unsigned flags;
    const char *text; /* for a writer that serves several checks */
    const char *claim, *mistake, *fix;
    const char *otherwise;  /* a note for when its needs are met but it has no program; or NULL */
    probe_writer *baseline; /* the check applies only if this meets the expectation; or NULL */
};

/* Ends with a check whose name is NULL. */
extern const struct check doctor_checks[];
/* Stands in for any check whose garbage outlived its program. */
extern const struct check doctor_leftovers;
/* Comes last, and has no program of its own. */
extern const struct check doctor_controls;
