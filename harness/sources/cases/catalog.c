/* The cases that are linked into this worker. They register themselves before main(). */
#include "sources/cases/mutator.h"

#include <stdlib.h>
#include <string.h>

static SC_ARRAY(const struct sc_case *) cases;

void sc_register_case(const struct sc_case *definition)
{
    sc_push(&cases, definition);
}

/* The name of the file's folder, which is not terminated. */
static const char *family_of(const struct sc_case *definition, int *length)
{
    extern const char sc_control_family[];
    if (definition->is_control) {
        *length = (int)strlen(sc_control_family);
        return sc_control_family;
    }
    const char *end = strrchr(definition->file, '/');
    const char *start = end;
    while (end && start > definition->file && start[-1] != '/')
        start--;
    bool has_folder = end && end > start && *start != '.';
    *length = has_folder ? (int)(end - start) : (int)strlen("own");
    return has_folder ? start : "own";
}

static int compare_cases(const void *left, const void *right)
{
    const struct sc_case *a = *(const struct sc_case *const *)left;
    const struct sc_case *b = *(const struct sc_case *const *)right;
    int a_length, b_length;
    const char *a_family = family_of(a, &a_length);
    const char *b_family = family_of(b, &b_length);
    int order = strncmp(a_family, b_family, (size_t)(a_length < b_length ? a_length : b_length));
    order = order ? order : a_length - b_length;
    return order ? order : strcmp(a->identifier, b->identifier);
}

const struct sc_case *sc_case_at(uint32_t index)
{
    static bool is_sorted;
    if (index >= cases.count)
        sc_fatal("this worker has no case number %u", index);
    if (!is_sorted)
        qsort(cases.items, cases.count, sizeof *cases.items, compare_cases);
    is_sorted = true;
    return cases.items[index];
}

void sc_describe_cases(struct sc_description *description)
{
    if (cases.count > SC_MAX_CASES)
        sc_fatal("a worker is limited to %d cases", SC_MAX_CASES);
    description->case_count = (uint32_t)cases.count;
    for (uint32_t index = 0; index < cases.count; index++) {
        const struct sc_case *definition = sc_case_at(index);
        struct sc_case_entry *entry = &description->cases[index];
        int length;
        const char *family = family_of(definition, &length);
        if (length + 1 + strlen(definition->identifier) > SC_MAX_CASE_NAME)
            sc_fatal("%s: a case's FAMILY/NAME has at most %d bytes", definition->file,
                     SC_MAX_CASE_NAME);
        if (definition->rule && strlen(definition->rule) > SC_MAX_NAME)
            sc_fatal("%s: a rule's id has at most %d bytes", definition->file, SC_MAX_NAME);
        *entry = (struct sc_case_entry){.index = index,
                                        .is_control = definition->is_control,
                                        .is_random = definition->is_random,
                                        .needs = definition->needs,
                                        .budget = definition->budget};
        sc_set_text(entry->name, "%.*s/%s", length, family, definition->identifier);
        for (char *letter = strchr(entry->name, '/'); letter && *letter; letter++)
            *letter = (char)(*letter == '_' ? '-' : *letter);
        sc_set_text(entry->file, "%s", definition->file);
        sc_set_text(entry->summary, "%s", definition->summary ? definition->summary : "");
        sc_set_text(entry->rule, "%s", definition->rule ? definition->rule : "");
        if (index > 0 && strcmp(entry->name, entry[-1].name) == 0)
            sc_fatal("%s and %s both define the case %s", entry[-1].file, entry->file, entry->name);
    }
}
