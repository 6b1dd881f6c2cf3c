/* The loaded files of this process: what they import, what they need, and where their data is. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct audit_module {
    uintptr_t bias;
    const char *path;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
};

bool audit_module_at(const void *address, struct audit_module *module);
bool audit_module_has(const struct audit_module *module, const void *address);

/* A function to put in the place of an imported one. A list of them ends with a NULL name. */
struct audit_hook {
    const char *name;
    void *replacement;
};
/* Sends the module's own calls to the hooks, and nobody else's. Returns how many it redirected. */
unsigned audit_redirect(const struct audit_module *module, const struct audit_hook *hooks);
bool audit_imports(const struct audit_module *module, const char *name);

typedef void audit_module_visitor(const struct audit_module *module, void *context);
/* Visits the libraries that the module needs, directly or not, but none that was visited before. */
void audit_each_new_library(const struct audit_module *module, audit_module_visitor *visit,
                            void *context);
/* Makes all that is loaded by now count as visited. */
void audit_pass_over_loaded_libraries(void);

/* Finds the module's variables. */
bool audit_module_data(const struct audit_module *module, char **start, size_t *bytes);
