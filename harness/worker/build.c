/* Tells one build of a worker from another. */
#include "base/random.h"
#include "worker/worker.h"

#include <link.h>
#include <sys/param.h>

/* The first module is the program. Notes have an id that depends on the build's folder. */
__attribute__((no_sanitize_address)) static int hash_code(struct dl_phdr_info *program, size_t size,
                                                          void *data)
{
    (void)size;
    uint64_t *hash = data;
    const ElfW(Phdr) *headers = program->dlpi_phdr, *end = headers + program->dlpi_phnum;
    uintptr_t notes_end = 0;
    for (const ElfW(Phdr) *header = headers; header < end; header++)
        if (header->p_type == PT_NOTE)
            notes_end = MAX(notes_end, header->p_vaddr + header->p_memsz);
    for (const ElfW(Phdr) *header = headers; header < end; header++) {
        uintptr_t first = header->p_vaddr, last = first + header->p_filesz;
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_X) || !(header->p_flags & PF_R))
            continue;
        for (uintptr_t at = notes_end < last ? MAX(first, notes_end) : first; at < last; at++)
            *hash = *hash * UINT64_C(0x100000001b3) + *(const uint8_t *)(program->dlpi_addr + at);
    }
    return 1;
}

uint64_t sc_hash_build(void)
{
    uint64_t hash = 0;
    dl_iterate_phdr(hash_code, &hash);
    return sc_mix(hash);
}
