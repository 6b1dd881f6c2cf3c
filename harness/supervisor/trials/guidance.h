/* The supervisor's side of a guided search: it deals each batch some of the corpus, and adds what
 * the batch found. A batch sees the finds of a fixed number of those before it, and waits for them
 * if it must, so the search is the same however many threads there are. */
#pragma once

#include "supervisor/process/runner.h"
#include "supervisor/trials/corpus.h"

struct guidance *guidance_new(struct corpus *corpus, uint64_t seed);
/* Any thread may call these. Batches count from 0, and each must be dealt, and then collected. */
void guidance_deal(struct guidance *guidance, uint64_t batch, struct runner *runner);
void guidance_collect(struct guidance *guidance, uint64_t batch, const struct runner *runner);
/* Completes the corpus, and frees the guidance. */
void guidance_end(struct guidance *guidance);
