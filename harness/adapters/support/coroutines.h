/* Coroutines on real C stacks: what the collector is told of them, and how they are switched. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

enum sc_stack_memory { SC_MAPPED, SC_MALLOCED, SC_CARVED };

struct sc_stack {
    enum sc_stack_memory memory;
    bool is_registered;
    char *base, *top;
    char *floor; /* above the guard page, if there is one */
    void *owner; /* the object that it lives and dies with; NULL if it is a root */
    /* For the adapter. */
    void *handle;
    LIST_ENTRY(sc_stack) link;
};

struct sc_stack_calls {
    /* These two see the unregistered stacks too. */
    void (*add)(struct sc_stack *stack);
    void (*remove)(struct sc_stack *stack);
    /* Goes to a registered stack, or to the main one for NULL, by calling jump(argument). What
     * that saves is out of the collector's sight. */
    void (*enter)(struct sc_stack *stack, void (*jump)(void *), void *argument);
    /* The part of the machine stack that stacks are carved from, before any of it is added. The
     * unregistered ones are below `guarded`, and the registered ones from there up. */
    void (*carve)(char *base, char *guarded);
    /* Optional: called on the stack that enter() went to. */
    void (*arrive)(void);
};

/* The stack of a coroutine that has started and not finished, or NULL. */
struct sc_coroutine;
struct sc_stack *sc_stack_of(struct sc_coroutine *coroutine);

struct sc_switcher {
    /* Returns a context, to be released with free(), whose first resume calls body(). */
    void *(*create)(const struct sc_stack *stack, void (*body)(void));
    void (*resume)(void *context);
    void (*yield)(void *context);
};

/* The address of the second is NULL in a build without PCL. */
extern const struct sc_switcher sc_ucontext_switcher, sc_pcl_switcher __attribute__((weak));
