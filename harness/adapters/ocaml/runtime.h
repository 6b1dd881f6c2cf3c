/* What the parts of the OCaml adapter share. */
#pragma once

#include "adapters/support/common.h"

#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

/* Global roots. An empty register or slot holds Val_unit. */
extern value registers[SC_REGISTERS];

/* A function of holders.ml. The pointer stays valid when the function moves. */
const value *function_named(const char *prefix, const char *name);

/* Ends each call that may have collected: runs the finalizers that are due, which is how deaths
 * are reported, and tells the harness what ran. */
void collection_catch_up(void);

void collection_start(struct sc_adapter *adapter);
void shape_start(struct sc_adapter *adapter);
void path_start(struct sc_adapter *adapter);
void hold_start(struct sc_adapter *adapter);

sc_id shape_id_of(value object);
