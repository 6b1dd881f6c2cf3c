/* Stands for a C library that keeps a caller's pointer and hands it to a callback. */
#include <stdlib.h>

struct library {
    void (*callback)(void *);
    void *context;
};

struct library *library_open(void (*callback)(void *), void *context)
{
    struct library *library = malloc(sizeof *library);
    *library = (struct library){callback, context};
    return library;
}

void library_call(const struct library *library)
{
    library->callback(library->context);
}
