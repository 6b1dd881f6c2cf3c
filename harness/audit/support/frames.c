#include "audit/support/frames.h"

#include <unwind.h>

struct search {
    const struct audit_module *module;
    struct audit_module own;
    const void *fault, *found;
    bool is_past_handler;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct search *search = context;
    const char *address = (const char *)_Unwind_GetIP(frame);
    search->is_past_handler |= address == search->fault;
    if (!search->is_past_handler)
        return _URC_NO_REASON;
    if (audit_module_has(search->module, address))
        search->found = address - 1; /* from the return address */
    return search->found || audit_module_has(&search->own, address) ? _URC_END_OF_STACK
                                                                    : _URC_NO_REASON;
}

const void *audit_instruction_in(const struct audit_module *module, const void *instruction)
{
    if (!instruction || audit_module_has(module, instruction))
        return instruction;
    struct search search = {.module = module, .fault = instruction};
    if (audit_module_at(visit_frame, &search.own))
        _Unwind_Backtrace(visit_frame, &search);
    return search.found;
}
