/* Finding and calling what mscorlib defines. The adapter has no managed code of its own. */
#include "sgen.h"

#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/reflection.h>

static void *require(void *found, const char *name)
{
    if (!found)
        sc_fatal("this Mono's mscorlib has no %s", name);
    return found;
}

MonoClass *sgen_find_class(const char *name)
{
    MonoType *type = mono_reflection_type_from_name((char *)name, mono_get_corlib());
    return mono_class_from_mono_type(require(type, name));
}

MonoClassField *sgen_find_field(MonoClass *class, const char *name)
{
    return require(mono_class_get_field_from_name(class, name), name);
}

MonoMethod *sgen_find_method(MonoClass *class, const char *description)
{
    MonoMethodDesc *pattern = mono_method_desc_new(description, false);
    MonoMethod *method = mono_method_desc_search_in_class(pattern, class);
    mono_method_desc_free(pattern);
    return require(method, description);
}

/* No call here throws on a sound heap. */
MonoObject *sgen_invoke(MonoMethod *method, void *self, void **arguments)
{
    MonoObject *exception = NULL;
    MonoObject *result = mono_runtime_invoke(method, self, arguments, &exception);
    if (exception)
        sc_crash("%s threw %s", mono_method_full_name(method, true),
                 mono_class_get_name(mono_object_get_class(exception)));
    return result;
}
