/* The quick form of the doctor. */
#pragma once

#include "supervisor/process/collector.h"

/* Exits if a worker cannot allocate or read back a store, with no collection involved. Whatever
 * else it finds goes to the ledger, which must be open. */
void doctor_check_quickly(const collectors *used);
