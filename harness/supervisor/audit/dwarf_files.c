/* Finding a file's debug information, and what it has at an address. */
#include "supervisor/audit/dwarf_parts.h"
#include "supervisor/system/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct file {
    char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
};

struct debug {
    SC_ARRAY(struct file) files;
};

struct debug *debug_open(void)
{
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers */
    return words_allocate(1, sizeof(struct debug));
}

void debug_close(struct debug *debug)
{
    SC_EACH (file, &debug->files) {
        dwfl_end(file->session);
        free(file->path);
    }
    free(debug->files.items);
    free(debug);
}

/* libdw finds a separate debug file by the build id or the debug link, and checks that it fits. */
static Dwfl_Module *module_of(struct debug *debug, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    if (!path)
        return NULL;
    SC_EACH (file, &debug->files)
        if (strcmp(file->path, path) == 0)
            return file->module;
    struct file file = {words_format("%s", path), dwfl_begin(&callbacks), NULL};
    struct stat status;
    if (file.session && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        file.module = dwfl_report_elf(file.session, path, path, -1, 0, true);
        dwfl_report_end(file.session, NULL, NULL);
    }
    sc_push(&debug->files, file);
    return file.module;
}

bool debug_covers(struct debug *debug, struct address address)
{
    Dwfl_Module *module = module_of(debug, address.file);
    return module && dwfl_module_getdwarf(module, &(Dwarf_Addr){0});
}

struct search {
    bool (*is_wanted)(Dwarf_Die *entry, struct search *search);
    bool is_for_code;
    Dwarf_Addr address;
    Dwarf_Die unit, found;
    uint64_t offset;
};

static bool search_below(Dwarf_Die *parent, struct search *search, int depth)
{
    EACH_CHILD (child, parent) {
        search->found = child;
        if (search->is_wanted(&child, search) ||
            (depth < DEEPEST_ENTRY && search_below(&child, search, depth + 1)))
            return true;
    }
    return false;
}

/* Unit by unit, since clang writes no index of their addresses. */
static bool search_file(struct debug *debug, struct address address, struct search *search)
{
    Dwfl_Module *module = module_of(debug, address.file);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        search->address = address.at - bias;
        search->unit = *unit;
        if ((!search->is_for_code || dwarf_haspc(unit, search->address) > 0) &&
            search_below(unit, search, 0))
            return true;
    }
    return false;
}

static bool is_function(Dwarf_Die *entry, struct search *search)
{
    return dwarf_tag(entry) == DW_TAG_subprogram && dwarf_haspc(entry, search->address) > 0;
}

static bool is_inlined(Dwarf_Die *entry, struct search *search)
{
    return dwarf_tag(entry) == DW_TAG_inlined_subroutine && dwarf_haspc(entry, search->address) > 0;
}

static bool is_variable(Dwarf_Die *entry, struct search *search)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Die type;
    if (dwarf_tag(entry) != DW_TAG_variable || !dwarf_attr(entry, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 || !type_of(entry, &type))
        return false;
    Dwarf_Addr start = steps->number;
    bool is_static =
        steps->atom == DW_OP_addr ||
        (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
         dwarf_formaddr(&indexed, &start) == 0);
    search->offset = search->address - start;
    return is_static && search->offset < type_bytes(&type);
}

bool debug_function_at(struct debug *debug, struct address address, Dwarf_Die *function)
{
    struct search search = {.is_wanted = is_function, .is_for_code = true};
    bool is_found = search_file(debug, address, &search);
    *function = search.found;
    return is_found;
}

bool debug_variable_at(struct debug *debug, struct address address, Dwarf_Die *variable,
                       uint64_t *offset)
{
    struct search search = {.is_wanted = is_variable};
    bool is_found = search_file(debug, address, &search);
    *variable = search.found;
    *offset = search.offset;
    return is_found;
}

const char *debug_symbol_at(struct debug *debug, struct address address, uint64_t *offset)
{
    Dwfl_Module *module = module_of(debug, address.file);
    GElf_Sym symbol;
    const char *name =
        module ? dwfl_module_addrinfo(module, address.at, offset, &symbol, NULL, NULL, NULL) : NULL;
    return name && *offset < symbol.st_size ? name : NULL;
}

static void add_line(const char *path, uint64_t line, char *text, size_t size)
{
    if (path && line)
        sc_append_text(text, size, "%s:%lu", basename(path), line);
}

static uint64_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) ? 0 : number;
}

/* dwarf_decl_file() refuses file 0, which in DWARF 5 is the unit's own. */
static const char *file_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_attr_integrate(entry, name, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number_of(entry, name), NULL, NULL);
}

void debug_add_declaration(Dwarf_Die *entry, char *text, size_t size)
{
    add_line(file_of(entry, DW_AT_decl_file), number_of(entry, DW_AT_decl_line), text, size);
}

/* What was inlined is mostly from the runtime's headers, so this gives the line of the call. */
void debug_add_instruction(struct debug *debug, struct address address, char *text, size_t size)
{
    struct search search = {.is_wanted = is_function, .is_for_code = true};
    if (!search_file(debug, address, &search))
        return;
    Dwarf_Die function = search.found;
    Dwarf_Line *row = dwarf_getsrc_die(&search.unit, search.address);
    int line;
    search.is_wanted = is_inlined;
    if (search_below(&function, &search, 0))
        add_line(file_of(&search.found, DW_AT_call_file), number_of(&search.found, DW_AT_call_line),
                 text, size);
    else if (row && dwarf_lineno(row, &line) == 0)
        add_line(dwarf_linesrc(row, NULL, NULL), (uint64_t)line, text, size);
}
