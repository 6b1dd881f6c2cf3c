/* An audit's report on the terminal. What matters most comes last, nearest the prompt. */
#include "supervisor/audit/audit.h"
#include "supervisor/system/terminal.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 10, TEXT_WIDTH = 86, MOST_LISTED = 10 };

static size_t size_of(const json_t *entry, const char *key)
{
    return json_array_size(json_object_get(entry, key));
}

static void add_count(struct table *table, json_int_t count)
{
    char text[32];
    sc_set_text(text, "%lld", count);
    table_add(table, PLAIN, text);
}

/* Wrapped at blanks. */
static void print_line(const char *label, const char *text)
{
    while (*text) {
        const char *end = text + strnlen(text, TEXT_WIDTH);
        const char *blank = *end ? memrchr(text, ' ', TEXT_WIDTH + 1) : end;
        end = blank ? blank : strchrnul(end, ' ');
        terminal_print(DIM, "  %-*s ", LABEL_WIDTH, label);
        printf("%.*s\n", (int)(end - text), text);
        text = end + strspn(end, " ");
        label = "";
    }
}

static void print_rest(size_t count, bool is_verbose)
{
    if (count > MOST_LISTED && !is_verbose)
        printf("and %zu more; --verbose lists them all\n", count - MOST_LISTED);
}

/* ---- Coverage ---- */

static json_int_t types_of(const json_t *entry, const char *extension)
{
    json_int_t count = 0;
    const json_t *type;
    size_t index;
    json_array_foreach (json_object_get(entry, "types"), index, type)
        count += strcmp(text_of(type, "extension"), extension) == 0;
    return count;
}

static void print_uncalled(const json_t *extension)
{
    struct draft names;
    draft_open(&names);
    const json_t *name;
    size_t index;
    json_array_foreach (json_object_get(extension, "uncalled"), index, name)
        fprintf(names.file, "%s%s", index ? ", " : "", json_string_value(name));
    draft_close(&names);
    if (names.size)
        printf("\nNot called in %s:\n", text_of(extension, "name"));
    print_line("", names.text);
    free(names.text);
}

static void print_coverage(const json_t *entry, bool is_verbose)
{
    const json_t *each;
    size_t index;
    json_array_foreach (json_object_get(entry, "runtimes"), index, each)
        terminal_print(BOLD, "%ssweepcheck audit: %s %s, %lld process%s\n", index ? "" : "\n",
                       text_of(each, "name"), text_of(each, "version"), count_of(each, "processes"),
                       count_of(each, "processes") == 1 ? "" : "es");
    if (!size_of(entry, "extensions"))
        return;
    struct table table = {.columns = 3};
    table_add(&table, PLAIN, "Extension");
    table_add(&table, PLAIN, "Methods called");
    table_add(&table, PLAIN, "Types seen");
    json_array_foreach (json_object_get(entry, "extensions"), index, each) {
        char share[64];
        sc_set_text(share, "%lld of %lld", count_of(each, "methods_called"),
                    count_of(each, "methods_defined"));
        table_add(&table, PLAIN, text_of(each, "name"));
        table_add(&table, PLAIN, share);
        add_count(&table, types_of(entry, text_of(each, "name")));
    }
    putchar('\n');
    table_print(&table);
    json_array_foreach (json_object_get(entry, "extensions"), index, each)
        if (is_verbose)
            print_uncalled(each);
}

/* ---- Advice ---- */

static int by_objects(const void *left, const void *right)
{
    const json_t *one = *(const json_t *const *)left, *other = *(const json_t *const *)right;
    json_int_t first = count_of(one, "objects"), second = count_of(other, "objects");
    return first != second ? (first < second) - (first > second)
                           : strcmp(text_of(one, "type"), text_of(other, "type"));
}

static void print_advice(const json_t *entry, bool is_verbose)
{
    SC_ARRAY(const json_t *) types = {0};
    const json_t *type;
    size_t index;
    json_array_foreach (json_object_get(entry, "types"), index, type)
        if (!flag_of(type, "protected"))
            sc_push(&types, type);
    if (!types.count)
        return;
    qsort((void *)types.items, types.count, sizeof *types.items, by_objects);
    puts("\nAdvice: these types have no write barriers, so their live objects slow every minor "
         "collection.");
    struct table table = {.columns = 3};
    table_add(&table, PLAIN, "Type");
    table_add(&table, PLAIN, "Extension");
    table_add(&table, PLAIN, "Objects");
    for (size_t i = 0; i < types.count && (i < MOST_LISTED || is_verbose); i++) {
        table_add(&table, PLAIN, text_of(types.items[i], "type"));
        table_add(&table, PLAIN, text_of(types.items[i], "extension"));
        add_count(&table, count_of(types.items[i], "objects"));
    }
    table_print(&table);
    print_rest(types.count, is_verbose);
    free((void *)types.items);
}

/* ---- Findings ---- */

static void print_story(const json_t *finding, enum colour colour, const char *prefix)
{
    terminal_print(colour, "\n%s%s", prefix, text_of(finding, "kind"));
    printf(" in %s\n", text_of(finding, "extension"));
    const json_t *line;
    size_t index;
    json_array_foreach (json_object_get(finding, "story"), index, line)
        print_line(text_of(line, "label"), text_of(line, "text"));
    print_line("reason", text_of(finding, "known_reason"));
    if (has(finding, "entry")) { /* on one line, to be copied */
        terminal_print(DIM, "  %-*s ", LABEL_WIDTH, "to list it");
        puts(text_of(finding, "entry"));
    }
}

static void print_suspicions(const json_t *suspicions, bool is_verbose)
{
    const json_t *each;
    size_t index;
    if (json_array_size(suspicions) && !is_verbose)
        puts("\nThese are not proven, and fail nothing:");
    json_array_foreach (suspicions, index, each)
        if (is_verbose)
            print_story(each, YELLOW, "suspected ");
        else if (index < MOST_LISTED)
            print_line("suspected", text_of(each, "message"));
    print_rest(json_array_size(suspicions), is_verbose);
}

static void print_known(const json_t *finding, bool is_first)
{
    if (is_first)
        puts("\nThese are listed as known:");
    print_line("known", text_of(finding, "message"));
}

static void print_findings(const json_t *findings, bool is_verbose)
{
    const json_t *each;
    size_t index, known = 0;
    json_array_foreach (findings, index, each)
        if (flag_of(each, "known") && is_verbose)
            print_story(each, YELLOW, "known ");
        else if (flag_of(each, "known"))
            print_known(each, !known++);
    json_array_foreach (findings, index, each)
        if (!flag_of(each, "known"))
            print_story(each, RED, "");
}

void audit_print(const json_t *entry, bool is_verbose)
{
    print_coverage(entry, is_verbose);
    print_advice(entry, is_verbose);
    print_suspicions(json_object_get(entry, "suspicions"), is_verbose);
    print_findings(json_object_get(entry, "findings"), is_verbose);
    if (has(entry, "still_running"))
        printf("\n%lld of the audited processes outlived the command. What they do from now on is "
               "not seen.\n",
               count_of(entry, "still_running"));
}
