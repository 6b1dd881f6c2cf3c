/* What the files of the CRuby adapter share. */
#pragma once

#include <ruby.h>
#include <ruby/version.h>

#include "adapters/support/common.h"

/* Calls a method. The name is a literal, so that rb_intern looks it up only once. */
#define CRUBY_SEND(receiver, name, ...)                                                            \
    rb_funcallv(receiver, rb_intern(name), sizeof((VALUE[]){__VA_ARGS__}) / sizeof(VALUE),         \
                (VALUE[]){__VA_ARGS__})

/* helpers.c */
extern VALUE cruby_helpers; /* a module with the few methods that only Ruby code can supply */
void cruby_start_helpers(void);
VALUE cruby_keep(VALUE object);    /* for as long as the process runs */
VALUE cruby_new_key(int32_t slot); /* with its own hash and eql?, which may collect */
void cruby_run(VALUE (*body)(VALUE), VALUE argument); /* an exception is a crash */

/* registers.c: the roots. An empty register or slot is nil. */
extern VALUE cruby_registers[SC_REGISTERS];
void cruby_start_registers(void);

/* data.c: foreign objects, as a C extension defines them. */
enum cruby_data_type {
    CRUBY_DATA,
    CRUBY_PINNING_DATA,
    CRUBY_DEFERRED_DATA,
    CRUBY_UNPROTECTED_DATA
};
void cruby_start_data(struct sc_adapter *adapter);
VALUE cruby_new_data(enum cruby_data_type which, uint32_t size);
VALUE *cruby_data_slots(VALUE object);

/* shapes.c. Until Ruby 4.0 a Set is Ruby code around a Hash, and nothing new to the collector. */
enum { CRUBY_HAS_SETS = RUBY_API_VERSION_CODE >= 40000 };
void cruby_start_shapes(struct sc_adapter *adapter);
ID cruby_variable_name(int32_t slot);

/* paths.c */
void cruby_start_paths(struct sc_adapter *adapter);

/* stacks.c */
VALUE cruby_new_fiber(void);
void cruby_start_stacks(struct sc_adapter *adapter);

/* threads.c */
void cruby_start_threads(struct sc_adapter *adapter);

/* brakes.c. From Ruby 3.2 a step comes after too few allocations for them to hold. */
enum { CRUBY_HAS_BRAKES = RUBY_API_VERSION_CODE < 30200 };
void cruby_set_braking(bool on); /* around each step of marking */
void cruby_allocate_garbage(void);
void cruby_release_brakes(void); /* when marking ends */
/* For mark functions. The first acts once all that is marked after it has been traced. */
void cruby_brake_later(void);
void cruby_brake_after_holder(void);

/* collection.c */
enum { CRUBY_OLD_AGE = 3 }; /* collections survived */
void cruby_start_collection(struct sc_adapter *adapter);
void cruby_finish_sweeping(void);
