/* What the files of the Mono adapter share. The prefix is that of Mono's collector. */
#pragma once

#include <mono/metadata/appdomain.h>
#include <mono/metadata/class.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/object.h>

#include "adapters/support/common.h"

/* corlib.c: the class library. Names are looked up at first use, which keeps start-up short. */
MonoClass *sgen_find_class(const char *name);
MonoClassField *sgen_find_field(MonoClass *class, const char *name);
MonoMethod *sgen_find_method(MonoClass *class, const char *description);
MonoObject *sgen_invoke(MonoMethod *method, void *self, void **arguments);

#define SGEN_ONCE(type, expression)                                                                \
    ({                                                                                             \
        static __typeof__(type) *found_;                                                           \
        found_ ? found_ : (found_ = (expression));                                                 \
    })
#define SGEN_CLASS(name) SGEN_ONCE(MonoClass, sgen_find_class(name))
#define SGEN_NEW(name)                                                                             \
    mono_object_new(mono_domain_get(), SGEN_CLASS(name)) /* runs no constructor */
/* A method is its name, with its parameters' types if it is overloaded. Arguments are objects, and
 * the addresses of values. */
#define SGEN_CALL(class, method, self, ...)                                                        \
    sgen_invoke(SGEN_ONCE(MonoMethod, sgen_find_method(sgen_find_class(class), ":" method)), self, \
                (void *[]){__VA_ARGS__})

#define SGEN_LIST "System.Collections.Generic.List`1[System.Object]"
#define SGEN_DICTIONARY "System.Collections.Generic.Dictionary`2[System.Int32,System.Object]"
#define SGEN_KEYED_DICTIONARY "System.Collections.Generic.Dictionary`2[System.Object,System.Int32]"
#define SGEN_TUPLE "System.Tuple`3[System.Object,System.Object,System.Object]"
#define SGEN_WEAK_REFERENCE "System.WeakReference"
#define SGEN_WEAK_TABLE                                                                            \
    "System.Runtime.CompilerServices.ConditionalWeakTable`2[System.Object,System.Object]"

/* roots.c */
MonoObject *sgen_get(unsigned reg);
void sgen_put(unsigned reg, MonoObject *object);
void sgen_start_holds(struct sc_adapter *adapter);

/* shapes.c */
void sgen_start_shapes(struct sc_adapter *adapter);
void *sgen_element(MonoObject *array, int32_t index); /* its address */
MonoClassField *sgen_field_of(MonoObject *holder, int32_t slot);
/* NULL for a shape whose slots are not in the object itself. */
MonoObject **sgen_slot_address(unsigned shape, MonoObject *holder, int32_t slot);

/* paths.c */
void sgen_start_paths(struct sc_adapter *adapter);

/* threads.c */
void sgen_start_threads(struct sc_adapter *adapter);

/* watch.c: what the collector did. Any call that allocates ends with sgen_catch_up(). */
void sgen_start_watching(struct sc_adapter *adapter, bool is_restless);
void sgen_set_mutator(bool on); /* whether this thread is one that catches up */
void sgen_watch(MonoObject *object, sc_id id, bool has_own_finalizer);
sc_id sgen_id_of(MonoObject *object); /* if it is no object, an id that none has */
enum sc_collection sgen_catch_up(void);

/* tuples.c, for native.h. The classes are by slots, and by whether a number follows them. */
enum { SGEN_TUPLE_SLOTS = 3, SGEN_OBJECT_HEADER = 16, SGEN_ARRAY_HEADER = 32 };
extern MonoVTable *sgen_tuples[SGEN_TUPLE_SLOTS + 1][2];
void sgen_start_tuples(void);
