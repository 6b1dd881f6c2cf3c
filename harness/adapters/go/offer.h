#pragma once

#include "bridge.h"

/* Fills in the lists of what this build of Go can do, and tells the Go half of each entry. */
void go_offer(struct sc_adapter *adapter, const struct go_build *build);
