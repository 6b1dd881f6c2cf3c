#include "audit/ruby/extensions.h"

#include "audit/support/copy.h"
#include "audit/support/table.h"
#include "audit/support/thunks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FUNCTIONS = 16384 };

static SC_ARRAY(struct extension *) extensions;

/* Each function has one thunk, so that methods which were equal stay so. The array never moves,
 * since other Ractors read it. */
static struct method *by_thunk[MAX_FUNCTIONS];
static unsigned thunk_count;
static struct audit_table by_function;

/* What `require` knows it by: its path below the nearest folder of $LOAD_PATH. */
static char *feature_name(const char *path)
{
    char file[PATH_MAX], folder[PATH_MAX];
    const char *name = NULL;
    VALUE folders = ruby.rb_gv_get("$:"), entry;
    for (long i = 0; is_reference(entry = ruby.rb_ary_entry(folders, i)); i++) {
        if (kind_of(entry) != T_STRING || !realpath(ruby.rb_string_value_ptr(&entry), folder) ||
            !realpath(path, file))
            continue;
        size_t length = strlen(folder);
        if (!strncmp(file, folder, length) && file[length] == '/' &&
            (!name || file + length >= name))
            name = file + length + 1;
    }
    name = name ? name : basename(path);
    const char *suffix = strrchr(name, '.');
    return audit_format("%.*s", (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);
}

struct extension *add_extension(const struct audit_module *module)
{
    struct extension *extension = audit_new(sizeof *extension);
    extension->name = feature_name(module->path);
    extension->module = *module;
    extension->reads_allocators = audit_imports(module, "rb_get_alloc_func");
    sc_push(&extensions, extension);
    audit_record_extension(extension->name, module->path);
    if (!strcmp(extension->name, "monitor")) /* RubyGems locks with it */
        audit_record_incidental(extension->name);
    return extension;
}

struct extension *extension_at(const void *address)
{
    SC_EACH (extension, &extensions)
        if (audit_module_has(&(*extension)->module, address))
            return *extension;
    return NULL;
}

struct method *method_of_thunk(unsigned number)
{
    struct method *first = by_thunk[number];
    if (first->namesake && first->role == METHOD_PLAIN) {
        ID id = ruby.rb_frame_this_func();
        for (struct method *method = first; method; method = method->namesake)
            if (method->id == id)
                return method;
    }
    return first;
}

/* Returns what to define: a thunk, or the function itself if it is not an extension's. Methods with
 * the same function and the same name count as one, whatever their classes. */
static void *wrap(struct method wanted, const char *separator, const char *name)
{
    wanted.extension = audit_is_copy || !is_main_ractor() ? NULL : extension_at(wanted.function);
    if (!wanted.extension || wanted.arity < -2 || wanted.arity >= MAX_ARGUMENTS ||
        (wanted.role == METHOD_ALLOCATOR && wanted.extension->reads_allocators))
        return wanted.function;

    uintptr_t key =
        audit_pair((uintptr_t)wanted.function, (uintptr_t)wanted.arity * 4 + wanted.role);
    struct method **first = audit_table_get(&by_function, key);
    if (!first && thunk_count == MAX_FUNCTIONS)
        return wanted.function;
    if (!first)
        audit_table_put(&by_function, key, first = &by_thunk[thunk_count++]);

    wanted.class_name = audit_format("%s", wanted.class_name);
    wanted.id = wanted.role == METHOD_PLAIN ? ruby.rb_intern(name) : 0;
    struct method **link = first;
    while (*link && (*link)->id != wanted.id)
        link = &(*link)->namesake;
    if (*link) {
        free(wanted.class_name);
    } else {
        wanted.name = audit_format("%s%s%s", wanted.class_name, separator, name);
        *link = memcpy(audit_new(sizeof wanted), &wanted, sizeof wanted);
        if (wanted.role == METHOD_PLAIN)
            audit_record_defined(wanted.extension->name, wanted.name);
    }
    return audit_thunk((unsigned)(first - by_thunk));
}

void *wrap_init(void *function, const char *name)
{
    return wrap((struct method){.function = function, .class_name = "", .role = METHOD_INIT}, "",
                name);
}

static void *wrap_singleton(VALUE object, const char *name, void *function, int arity)
{
    const char *owner = is_module(object) ? name_of_module(object) : "(object)";
    return wrap((struct method){.function = function, .arity = arity, .class_name = (char *)owner},
                ".", name);
}

static void *wrap_method(VALUE module, const char *name, void *function, int arity)
{
    VALUE attached = attached_object(module);
    if (attached)
        return wrap_singleton(attached, name, function, arity);
    char *owner = (char *)name_of_module(module);
    return wrap((struct method){.function = function, .arity = arity, .class_name = owner}, "#",
                name);
}

static void hook_method(VALUE module, const char *name, void *function, int arity)
{
    ruby.rb_define_method(module, name, wrap_method(module, name, function, arity), arity);
}

static void hook_private(VALUE module, const char *name, void *function, int arity)
{
    ruby.rb_define_private_method(module, name, wrap_method(module, name, function, arity), arity);
}

static void hook_protected(VALUE module, const char *name, void *function, int arity)
{
    ruby.rb_define_protected_method(module, name, wrap_method(module, name, function, arity),
                                    arity);
}

static void hook_method_id(VALUE module, ID id, void *function, int arity)
{
    const char *name = ruby.rb_id2name(id);
    /* Only a name in ASCII is sure to give the same ID again. */
    for (const char *c = name; name && *c; c++)
        name = *c & 0x80 ? NULL : name;
    ruby.rb_define_method_id(module, id,
                             name ? wrap_method(module, name, function, arity) : function, arity);
}

static void hook_singleton(VALUE object, const char *name, void *function, int arity)
{
    ruby.rb_define_singleton_method(object, name, wrap_singleton(object, name, function, arity),
                                    arity);
}

static void hook_module_function(VALUE module, const char *name, void *function, int arity)
{
    ruby.rb_define_module_function(module, name, wrap_singleton(module, name, function, arity),
                                   arity);
}

static void hook_global_function(const char *name, void *function, int arity)
{
    struct method method = {.function = function, .arity = arity, .class_name = "Kernel"};
    ruby.rb_define_global_function(name, wrap(method, "#", name), arity);
}

static void hook_allocator(VALUE module, void *function)
{
    struct method method = {.function = function,
                            .class_name = (char *)name_of_module(module),
                            .role = METHOD_ALLOCATOR};
    ruby.rb_define_alloc_func(module, wrap(method, ".", "allocate"));
}

const struct audit_hook definition_hooks[] = {
    {"rb_define_method", hook_method},
    {"rb_define_private_method", hook_private},
    {"rb_define_protected_method", hook_protected},
    {"rb_define_method_id", hook_method_id},
    {"rb_define_singleton_method", hook_singleton},
    {"rb_define_module_function", hook_module_function},
    {"rb_define_global_function", hook_global_function},
    {"rb_define_alloc_func", hook_allocator},
    {0},
};
