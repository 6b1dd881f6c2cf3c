/* What tells one finding from another, and the words for it. */
#include "supervisor/audit/audit.h"

#include <stdlib.h>
#include <string.h>

/* ---- Places ---- */

/* For a reader who has no name for it. */
static void describe_place(const struct place *place, bool has_type, char *text, size_t size)
{
    if (place->part)
        sc_append_text(text, size, "%s%s", place->part,
                       place->step_count || place->static_word.file ? ", reached from " : "");
    for (unsigned i = place->step_count; i-- > 0;) {
        const struct step *step = &place->steps[i];
        bool is_own = i == 0 && has_type && !place->static_word.file;
        sc_append_text(text, size, "offset %lu in %s", step->offset,
                       is_own ? "its struct" : "a block");
        if (step->block_bytes)
            sc_append_text(text, size, " of %lu bytes", step->block_bytes);
        if (i > 0 || place->static_word.file)
            sc_append_text(text, size, ", reached from ");
    }
    if (place->static_word.file)
        sc_append_text(text, size, "the static at 0x%lx in %s", place->static_word.at,
                       basename(place->static_word.file));
}

static void set_place(json_t *finding, const struct place *place, const struct place_names *names)
{
    char where[1024] = "", offsets[100] = "";
    describe_place(place, has(finding, "type"), where, sizeof where);
    if (place->static_word.file)
        sc_add_text(offsets, "0x%lx", place->static_word.at);
    for (unsigned i = 0; i < place->step_count; i++)
        sc_add_text(offsets, "%s%lu", *offsets ? "," : "", place->steps[i].offset);
    results_set_text(finding, names->is_guess ? "field_guess" : "field", names->field);
    /* An offset in just any block, such as a library's, does not tell one word from another. */
    if (place->static_word.file || has(finding, "type"))
        results_set_text(finding, "offset", offsets);
    results_set_text(finding, "place", where);
    results_set_text(finding, "declared_at", names->declared_at);
    results_set_text(finding, "used_at", names->used_at);
    results_set_text(finding, "why_unnamed", *where ? names->why_unnamed : NULL);
}

/* ---- Merging ---- */

bool findings_is_of_type(const json_t *finding)
{
    return strcmp(text_of(finding, "kind"), audit_kind_names[AUDIT_UNREPORTED_MEMORY]) == 0;
}

/* A method stands for the field if there is none to give. */
static char *key_of(const json_t *finding, const char *locator)
{
    if (!has(finding, locator) && !findings_is_of_type(finding))
        locator = "stored_by";
    return words_format("%s\t%s\t%s\t%s", text_of(finding, "extension"),
                        text_of(finding, has(finding, "type") ? "type" : "class"),
                        text_of(finding, locator), text_of(finding, "kind"));
}

/* Statics that have no names, and the same methods and referent, are taken for an array. */
static char *name_key_of(const json_t *finding, const struct place *place)
{
    if (has(finding, "field") || !place->static_word.file || !has(finding, "used_by"))
        return key_of(finding, has(finding, "field") ? "field" : "offset");
    return words_format("%s\t\t%s %s %s\t%s", text_of(finding, "extension"),
                        text_of(finding, "stored_by"), text_of(finding, "used_by"),
                        text_of(finding, "referent"), text_of(finding, "kind"));
}

static int worth_of(const json_t *finding)
{
    return 8 * flag_of(finding, "proven") + 4 * has(finding, "field") +
           2 * has(finding, "used_by") + has(finding, "stored_by");
}

/* The same offset is the same field, and so is the same name: an array's elements share one. The
 * map has a finding under each of its keys. */
void findings_add(struct audit *audit, json_t *finding, const struct place *place)
{
    struct place_names names = debug_name(audit->debug, place);
    set_place(finding, place, &names);
    char *keys[] = {key_of(finding, "offset"), name_key_of(finding, place)};
    json_t *same = json_object_get(audit->findings, keys[1]);
    same = same ? same : json_object_get(audit->findings, keys[0]);
    if (same && worth_of(finding) > worth_of(same)) {
        json_object_clear(same);
        json_object_update(same, finding);
    }
    for (size_t i = 0; i < SC_COUNT(keys); i++) {
        json_object_set(audit->findings, keys[i], same ? same : finding);
        free(keys[i]);
    }
    json_decref(finding);
}

/* ---- Words ---- */

static const char *const summaries[SC_COUNT(audit_kind_names)] = {
    [AUDIT_MISSING_BARRIER] = "a reference is stored with no write barrier",
    [AUDIT_MISSING_MARK] = "a reference is not marked",
    [AUDIT_MISSING_UPDATE] = "a reference is neither pinned nor updated",
    [AUDIT_UNROOTED_VALUE] = "a value has no root while the collector may run",
    [AUDIT_UNREPORTED_MEMORY] = "the collector is not told of native memory",
};

static void put_if(FILE *file, const char *before, const json_t *finding, const char *key)
{
    if (has(finding, key))
        fprintf(file, "%s%s", before, text_of(finding, key));
}

static void set_message(json_t *finding)
{
    int kind =
        sc_look_up(audit_kind_names, "kind", text_of(finding, "kind"), &(struct sc_error){0});
    struct draft message;
    draft_open(&message);
    FILE *file = message.file;
    fputs(text_of(finding, "extension"), file);
    put_if(file, ", ", finding, has(finding, "class") ? "class" : "type");
    fprintf(file, ": %s", summaries[kind]);
    if (has(finding, "field"))
        put_if(file, ", in ", finding, "field");
    else
        put_if(file, ", at ", finding, "place");
    if (has(finding, "field_guess"))
        fprintf(file, " (perhaps %s)", text_of(finding, "field_guess"));
    put_if(file, has(finding, "place") ? "; stored by " : "; in ", finding, "stored_by");
    put_if(file, "; used by ", finding, "used_by");
    draft_close(&message);
    results_set_text(finding, "message", message.text);
    free(message.text);
}

/* `aside` goes in brackets, unless it is all there is. */
static void add_line(json_t *story, const char *label, const char *text, const char *aside)
{
    if (*text || *aside)
        json_array_append_new(story,
                              json_pack("{s:s, s:o}", "label", label, "text",
                                        *text && *aside ? json_sprintf("%s (%s)", text, aside)
                                                        : json_string(*text ? text : aside)));
}

static void add_field(json_t *story, const json_t *finding)
{
    const char *declared_at = text_of(finding, "declared_at");
    if (has(finding, "field")) {
        add_line(story, "field", text_of(finding, "field"), declared_at);
        add_line(story, "", text_of(finding, "place"), "");
    } else {
        add_line(story, "field", text_of(finding, "place"), text_of(finding, "why_unnamed"));
    }
    if (has(finding, "field_guess"))
        add_line(story, "perhaps", text_of(finding, "field_guess"), declared_at);
}

void findings_explain(json_t *finding)
{
    const char *class_name = text_of(finding, "class"), *type = text_of(finding, "type");
    json_t *story = json_array();
    add_line(story, "class", class_name, "");
    add_line(story, "type", strcmp(class_name, type) != 0 ? type : "", "");
    add_field(story, finding);
    add_line(story, "refers to", text_of(finding, "referent"), "");
    add_line(story, has(finding, "place") ? "stored by" : "method", text_of(finding, "stored_by"),
             "");
    add_line(story, "used by", text_of(finding, "used_by"), text_of(finding, "used_at"));
    add_line(story, "evidence", text_of(finding, "evidence"), "");
    add_line(story, "cure", text_of(finding, "cure"), "");
    set_message(finding);
    results_set(finding, "story", story);
}
