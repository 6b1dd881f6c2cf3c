/* A conservative collector may keep a little of each program's garbage. Stale words are few, and
 * are written over in time, so what is kept must not add up from one program to the next. */
#include "worker/worker.h"

#include <stdlib.h>

enum { MOST_LEFTOVERS = 8 * SC_STALE_WORDS_ALLOWED };

void sc_keep_leftovers(void)
{
    if (!sc_worker.model.doomed.count || sc_worker.channel->progress.broke ||
        sc_worker.program.is_inconclusive)
        return;
    sc_objects heads = sc_model_heads_of_garbage(&sc_worker.model);
    SC_EACH (head, &heads)
        sc_push(&sc_worker.leftovers, sc_id_of(*head));
    free(heads.items);
    if (sc_worker.leftovers.count > MOST_LEFTOVERS)
        sc_report(SC_MISSED_SWEEP, "sweep.garbage",
                  "garbage adds up: the programs so far have left %zu independent subgraphs, which "
                  "is more than stale words explain",
                  sc_worker.leftovers.count);
}

void sc_forget_leftover(sc_id id)
{
    SC_EACH (leftover, &sc_worker.leftovers)
        if (*leftover == id)
            *leftover = sc_worker.leftovers.items[--sc_worker.leftovers.count];
}
