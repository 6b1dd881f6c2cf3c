/* Under max-heap-size a large allocation fails with most of the heap garbage. The next major is due
 * only after 16 MiB more, whatever the limit. Its last check before that asks if the object would
 * fit, but a whole section of 1 MiB has to, and no collection follows when it does not.
 * Reported upstream as mono/mono issue 19791.
 *
 *     cc no_collection_at_the_limit.c $(pkg-config --cflags --libs monosgen-2) && ./a.out
 *
 * With an argument, it asks for a major in each turn of the ring, and no allocation fails. */
#include <mono/jit/jit.h>
#include <mono/metadata/mono-gc.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLACES = 30, BYTES = 250000, TURNS = 30 };

int main(int count, char **arguments)
{
    setenv("MONO_GC_PARAMS", "max-heap-size=32m", 1);
    MonoDomain *domain = mono_jit_init_version(arguments[0], "v4.0.30319");
    MonoArray *ring = mono_array_new(domain, mono_get_object_class(), PLACES);
    mono_gchandle_new((MonoObject *)ring, 1);
    for (int made = 0; made < TURNS * PLACES; made++) {
        if (count > 1 && made % PLACES == 0)
            mono_gc_collect(mono_gc_max_generation());
        MonoArray *payload = mono_array_new(domain, mono_get_byte_class(), BYTES);
        if (!payload) {
            printf("allocation %d failed with %d KiB live\n", made, PLACES * BYTES >> 10);
            return 1;
        }
        mono_array_setref(ring, made % PLACES, payload);
    }
    puts("no allocation failed");
    return 0;
}
