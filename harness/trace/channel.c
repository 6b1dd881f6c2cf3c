#include "trace/channel.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

void sc_describe_address(void *address, struct sc_frame *frame)
{
    Dl_info found = {0};
    struct link_map *module = NULL;
    dladdr1(address, &found, (void **)&module, RTLD_DL_LINKMAP);
    *frame = (struct sc_frame){.offset = (uintptr_t)address - (module ? module->l_addr : 0)};
    sc_set_text(frame->symbol, "%s", found.dli_sname ? found.dli_sname : "");
    if (module && *module->l_name)
        sc_set_text(frame->module, "%s", module->l_name);
    else if (!module || readlink("/proc/self/exe", frame->module, sizeof frame->module - 1) < 0)
        sc_set_text(frame->module, "?");
}
