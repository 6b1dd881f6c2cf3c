/* Starts the audit in a process that has a Ruby, and takes over each extension as it is loaded. In
 * any other process the library only passes `free` and `realloc` on. */
#include "audit/ruby/barriers.h"
#include "audit/ruby/bytes.h"
#include "audit/ruby/calls.h"
#include "audit/ruby/census.h"
#include "audit/ruby/tables.h"
#include "audit/support/budget.h"
#include "audit/support/copy.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static void refuse(const char *reason)
{
    audit_record_refusal("ruby", ruby.version, reason);
}

/* This waits for the first extension, since Ruby has to be running. */
static bool get_ready(void)
{
    static bool has_tried, is_ready;
    if (has_tried)
        return is_ready;
    has_tried = true;
    if (!ruby.is_3_1 && strcmp(ruby.rb_gc_active_gc_name(), "default") != 0) {
        refuse("The audit knows only Ruby's default collector");
    } else if (!audit_can_copy()) {
        refuse("The audit needs to fork, read /proc/self/maps and set a seccomp filter, and this "
               "system does not let it");
    } else {
        start_objects();
        start_barriers();
        audit_redirect(&ruby.module, barrier_hooks);
        is_ready = true;
    }
    return is_ready;
}

static void take_over(const struct audit_module *module, void *context)
{
    static const struct audit_hook *const hooks[] = {
        definition_hooks,       object_hooks,    managed_allocation_hooks,
        audit_allocation_hooks, marking_hooks,   barrier_hooks,
        location_hooks,         reporting_hooks, table_hooks};
    for (size_t i = 0; i < SC_COUNT(hooks); i++)
        audit_redirect(module, hooks[i]);

    struct extension *extension = context;
    char *start;
    size_t bytes;
    if (audit_module_data(module, &start, &bytes)) {
        audit_lock_blocks();
        audit_note_block(start, bytes, AUDIT_STATIC, NULL);
        struct audit_block *block = audit_block_at(start);
        block->method = NULL;
        sc_push(&extension->statics, block);
        audit_unlock_blocks();
    }
}

/* Encodings are loaded in the same way, but are only tables. */
static bool is_encoding(const struct audit_module *module)
{
    return audit_imports(module, "rb_enc_register") || audit_imports(module, "rb_encdb_declare") ||
           audit_imports(module, "rb_register_transcoder") ||
           audit_imports(module, "rb_declare_transcoder");
}

/* Ruby looks up an extension's Init function between loading it and running any of it. */
static void *hook_dlsym(void *handle, const char *name)
{
    void *function = dlsym(handle, name);
    struct audit_module module;
    if (!function || strncmp(name, "Init_", 5) != 0 || audit_is_copy ||
        !audit_module_at(function, &module) || is_encoding(&module) || !get_ready())
        return function;
    if (!extension_at(function)) {
        struct extension *extension = add_extension(&module);
        take_over(&module, extension);
        audit_each_new_library(&module, take_over, extension);
        dlerror();
    }
    return wrap_init(function, name);
}

static void restart_in_child(void)
{
    drop_type_counts();
    audit_restart_budget();
}

__attribute__((constructor)) static void start(void)
{
    if (!audit_is_on() || !find_ruby())
        return;
    const char *reason = bind_ruby();
    if (!reason && !audit_thunk(0))
        reason = "The audit runs on x86-64 only";
    if (!reason && !audit_start_blocks())
        reason = "This Ruby has an allocator that comes before the audit's library";
    if (!reason && !audit_redirect(&ruby.module, (struct audit_hook[]){{"dlsym", hook_dlsym}, {0}}))
        reason = "This Ruby does not load extensions with dlsym";
    if (reason) {
        refuse(reason);
        return;
    }
    audit_pass_over_loaded_libraries();
    audit_handle_thunks(run_call);
    pthread_atfork(NULL, NULL, restart_in_child);
    audit_record_runtime("ruby", ruby.version);
}

__attribute__((destructor)) static void stop(void)
{
    record_type_counts();
}
