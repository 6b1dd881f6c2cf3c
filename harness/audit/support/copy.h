/* Experiments run in a throwaway copy of the process, so that the program itself goes on as it
 * would have. The copy cannot reach the world: the kernel lets it make only system calls that
 * change nothing outside it, and its shared memory is read-only. The program gets no signal from
 * it, and cannot wait for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct audit_experiment {
    unsigned milliseconds; /* of CPU time */
    /* Whether a forbidden system call fails. Otherwise it ends the copy. */
    bool survives_calls;
    /* Is told of a bad access, before that ends the copy. May be NULL. */
    void (*on_fault)(void *address, void *instruction);
};

/* Returns twice. In the copy it returns `bytes` of zeroed memory. In the program it returns NULL
 * once the copy has ended, and `answer` is then what the copy left there. If no copy can be made,
 * `answer` is all zero. */
void *audit_fork_copy(const struct audit_experiment *experiment, void *answer, size_t bytes);

extern bool audit_is_copy;
void audit_limit_copy(unsigned milliseconds);
_Noreturn void audit_end_copy(void);

/* Whether this system lets a copy be made and confined. */
bool audit_can_copy(void);
