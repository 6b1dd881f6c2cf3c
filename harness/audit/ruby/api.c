#include "audit/ruby/api.h"

#include "audit/support/table.h"

#include <dlfcn.h>
#include <string.h>

struct ruby ruby;

bool find_ruby(void)
{
    ruby.version = dlsym(RTLD_DEFAULT, "ruby_version");
    bool is_found = ruby.version && audit_module_at(dlsym(RTLD_DEFAULT, "ruby_init"), &ruby.module);
    dlerror(); /* the program must not find an error waiting */
    return is_found;
}

const char *bind_ruby(void)
{
    ruby.is_3_1 = !strncmp(ruby.version, "3.1.", 4);
    if (!ruby.is_3_1 && strncmp(ruby.version, "4.0.", 4) != 0)
        return "The audit knows the object layouts of Ruby 3.1 and 4.0 only";

    const char *missing = NULL;
#define BIND(result, name, parameters)                                                             \
    ruby.name = dlsym(RTLD_DEFAULT, #name);                                                        \
    missing = ruby.name ? missing : #name;
#define BIND_NAME(name) BIND(, name, )
    RUBY_FUNCTIONS(BIND)
    RUBY_TABLE_MAKERS(BIND_NAME)
    RUBY_TABLE_ADDERS(BIND_NAME)
    if (ruby.is_3_1) {
        RUBY_3_1_FUNCTIONS(BIND)
    } else {
        RUBY_4_0_FUNCTIONS(BIND)
    }
    dlerror();
    return missing ? audit_format("This build of Ruby does not export %s", missing) : NULL;
}
