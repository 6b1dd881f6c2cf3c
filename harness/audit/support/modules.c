#include "audit/support/modules.h"

#include "audit/support/table.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The loader's program headers of each library that has been visited. */
static struct audit_table visited;

static const ElfW(Phdr) * segment_at(const struct audit_module *module, unsigned type, uintptr_t at)
{
    for (unsigned i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == type &&
            (!at || at - module->bias - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

bool audit_module_has(const struct audit_module *module, const void *address)
{
    return address && segment_at(module, PT_LOAD, (uintptr_t)address);
}

struct search {
    const void *address;
    struct audit_module *module;
};

static int try_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    *search->module =
        (struct audit_module){info->dlpi_addr, info->dlpi_name, info->dlpi_phdr, info->dlpi_phnum};
    return audit_module_has(search->module, search->address);
}

bool audit_module_at(const void *address, struct audit_module *module)
{
    return dl_iterate_phdr(try_module, &(struct search){address, module});
}

bool audit_module_data(const struct audit_module *module, char **start, size_t *bytes)
{
    const ElfW(Phdr) *fixed = segment_at(module, PT_GNU_RELRO, 0);
    for (unsigned i = module->segment_count; i--;) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t from = segment->p_vaddr, to = from + segment->p_memsz;
        if (fixed && fixed->p_vaddr + fixed->p_memsz > from)
            from = fixed->p_vaddr + fixed->p_memsz;
        from = (from + 7) & ~(uintptr_t)7;
        *start = (char *)(module->bias + from);
        *bytes = to - from;
        return to > from;
    }
    return false;
}

/* ---- Imports ---- */

static const ElfW(Dyn) * dynamic_section(const struct audit_module *module)
{
    static const ElfW(Dyn) none = {.d_tag = DT_NULL};
    const ElfW(Phdr) *segment = segment_at(module, PT_DYNAMIC, 0);
    return segment ? (const ElfW(Dyn) *)(module->bias + segment->p_vaddr) : &none;
}

static uintptr_t dynamic_value(const struct audit_module *module, long tag)
{
    for (const ElfW(Dyn) *entry = dynamic_section(module); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the bias already, unless the section is read-only. */
static const void *dynamic_address(const struct audit_module *module, long tag)
{
    uintptr_t value = dynamic_value(module, tag);
    return (const void *)(value && value < module->bias ? value + module->bias : value);
}

static bool overwrite(const struct audit_module *module, void **slot, void *value)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -page_bytes;
    const ElfW(Phdr) *segment = segment_at(module, PT_LOAD, (uintptr_t)slot);
    const ElfW(Phdr) *fixed = segment_at(module, PT_GNU_RELRO, (uintptr_t)slot);
    /* The loader leaves the last page writable if the fixed part ends inside it. */
    bool is_fixed = fixed && page + page_bytes <= module->bias + fixed->p_vaddr + fixed->p_memsz;
    if (!segment || !(segment->p_flags & PF_W) ||
        (is_fixed && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE)))
        return false;
    *slot = value;
    if (is_fixed)
        mprotect((void *)page, page_bytes, PROT_READ);
    return true;
}

/* A hook with no replacement is only counted. */
static unsigned redirect_table(const struct audit_module *module, const struct audit_hook *hooks,
                               long table_tag, long size_tag)
{
    const ElfW(Rela) *table = dynamic_address(module, table_tag);
    const ElfW(Sym) *symbols = dynamic_address(module, DT_SYMTAB);
    const char *names = dynamic_address(module, DT_STRTAB);
    size_t size = table ? dynamic_value(module, size_tag) / sizeof *table : 0;
    unsigned count = 0;
    for (size_t i = 0; i < size; i++) {
        if (!ELF64_R_SYM(table[i].r_info))
            continue;
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        void **slot = (void **)(module->bias + table[i].r_offset);
        for (const struct audit_hook *hook = hooks; hook->name; hook++) {
            if (hook->name[0] != name[0] || strcmp(hook->name, name) != 0)
                continue;
            /* A pointer among the variables may have been given another value since. */
            if (!hook->replacement)
                count++;
            else if (table_tag == DT_JMPREL || *slot == dlsym(RTLD_DEFAULT, name))
                count += overwrite(module, slot, hook->replacement);
        }
    }
    return count;
}

unsigned audit_redirect(const struct audit_module *module, const struct audit_hook *hooks)
{
    return redirect_table(module, hooks, DT_JMPREL, DT_PLTRELSZ) +
           redirect_table(module, hooks, DT_RELA, DT_RELASZ);
}

bool audit_imports(const struct audit_module *module, const char *name)
{
    return audit_redirect(module, (struct audit_hook[]){{name, NULL}, {0}});
}

/* ---- Libraries ---- */

static int pass_over(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size, (void)context;
    audit_table_put(&visited, (uintptr_t)info->dlpi_phdr, &visited);
    return 0;
}

void audit_pass_over_loaded_libraries(void)
{
    dl_iterate_phdr(pass_over, NULL);
}

static bool find_library(const char *name, struct audit_module *library)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return false;
    struct link_map *map;
    bool is_found = !dlinfo(handle, RTLD_DI_LINKMAP, &map) && audit_module_at(map->l_ld, library);
    dlclose(handle);
    return is_found;
}

void audit_each_new_library(const struct audit_module *module, audit_module_visitor *visit,
                            void *context)
{
    audit_table_put(&visited, (uintptr_t)module->segments, &visited);
    const char *names = dynamic_address(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = dynamic_section(module); entry->d_tag != DT_NULL; entry++) {
        struct audit_module library;
        if (entry->d_tag == DT_NEEDED && find_library(names + entry->d_un.d_val, &library) &&
            !audit_table_get(&visited, (uintptr_t)library.segments)) {
            visit(&library, context);
            audit_each_new_library(&library, visit, context);
        }
    }
}
