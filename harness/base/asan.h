/* What ASan has to be told of other stacks. Without ASan these do nothing. Its functions are
 * declared here because clang's headers for them come in a package of their own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *base, size_t bytes);
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **save, const void *base,
                                                          size_t bytes);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *saved, const void **base,
                                                           size_t *bytes);

struct sc_extent {
    const void *base;
    size_t bytes;
};

static inline bool sc_asan_is_on(void)
{
    return __asan_unpoison_memory_region != NULL;
}

/* Frames that never returned still have their red zones. */
static inline void sc_asan_forget_frames(struct sc_extent stack)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(stack.base, stack.bytes);
}

/* No fake stack is saved, since workers run with detect_stack_use_after_return=0. */
static inline void sc_asan_depart(struct sc_extent to)
{
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(NULL, to.base, to.bytes);
}

/* `from` may be NULL. */
static inline void sc_asan_arrive(struct sc_extent *from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(NULL, from ? &from->base : NULL,
                                        from ? &from->bytes : NULL);
}
