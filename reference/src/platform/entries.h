/* The public calls that must see their caller's registers, each with its number of arguments.
 * They are in assembly so that no frame of refgc's, with its stale words, is ever scanned. */
#ifndef REFGC_ENTRIES_H
#define REFGC_ENTRIES_H

#define FOR_EACH_ENTRY(ENTRY)                                                                      \
    ENTRY(refgc_alloc_typed_slow, 2)                                                               \
    ENTRY(refgc_alloc_sized_slow, 3)                                                               \
    ENTRY(refgc_fail_allocation, 2)                                                                \
    ENTRY(refgc_collect_minor, 1)                                                                  \
    ENTRY(refgc_collect_major, 1)                                                                  \
    ENTRY(refgc_start_major, 1)                                                                    \
    ENTRY(refgc_step, 2)                                                                           \
    ENTRY(refgc_stack_switch, 4)                                                                   \
    ENTRY(refgc_set_options, 2)                                                                    \
    ENTRY(refgc_verify, 2)                                                                         \
    ENTRY(refgc_poll_slow, 1)                                                                      \
    ENTRY(refgc_block, 3)                                                                          \
    ENTRY(refgc_detach, 1)

/* An ELF function with the given instructions. */
#define ASSEMBLY_FUNCTION(name, body)                                                              \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.type " #name ", %function\n" #name \
            ":\n.cfi_startproc\n" body ".cfi_endproc\n.size " #name ", .-" #name                   \
            "\n.popsection\n");

#endif
