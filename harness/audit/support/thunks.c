#include "audit/support/thunks.h"

#include <stddef.h>

audit_thunk_handler *audit_thunk_target;

void audit_handle_thunks(audit_thunk_handler *handler)
{
    audit_thunk_target = handler;
}

#ifdef __x86_64__

enum { THUNKS = 16384, THUNK_BYTES = 16 };
extern char audit_thunks[];

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".hidden audit_thunks\n"
        ".globl audit_thunks\n"
        "audit_thunks:\n"
        ".cfi_startproc\n"
        ".set .Lnumber, 0\n"
        ".rept 16384\n"
        "    endbr64\n"
        "    movl $.Lnumber, %r11d\n"
        "    jmp .Lcommon\n"
        "    .balign 16\n"
        "    .set .Lnumber, .Lnumber + 1\n"
        ".endr\n"
        ".Lcommon:\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    push %r9; push %r8; push %rcx; push %rdx; push %rsi; push %rdi\n"
        "    mov %r11d, %edi\n"
        "    mov %rsp, %rsi\n"
        "    lea 16(%rbp), %rdx\n"
        "    call *audit_thunk_target(%rip)\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        ".cfi_endproc\n"
        ".popsection");

void *audit_thunk(unsigned number)
{
    return number < THUNKS ? audit_thunks + (size_t)number * THUNK_BYTES : NULL;
}

#else

void *audit_thunk(unsigned number)
{
    (void)number;
    return NULL;
}

#endif
