#include "supervisor/triage/known.h"

#include "supervisor/doctor/checks.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/versions.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRIES = 10000, MAX_OPTIONS = 32 };

enum field {
    SHAPE,
    SLOT,
    PATH,
    RULE,
    CASE,
    AFTER,
    WITH,
    COLLECTOR,
    VERSIONS,
    CONFIRMED,
    NEEDS,
    WITNESS,
    FIELDS
};
static const char *const field_names[FIELDS] = {"shape",    "slot",      "path",  "rule",
                                                "case",     "after",     "with",  "collector",
                                                "versions", "confirmed", "needs", "witness"};
static const char blanks[] = " \t";

/* One line, cut into its parts. */
struct parsed {
    uint32_t kinds;
    char *fields[FIELDS];
    struct {
        const char *key, *value;
    } options[MAX_OPTIONS];
    unsigned option_count;
    bool has_inline_witness;
    const char *reason;
};

/* ---- The form of a line ---- */

char *known_next_word(char **rest)
{
    char *word = *rest + strspn(*rest, blanks), *end = word;
    for (bool is_quoted = false; *end && (is_quoted || !strchr(blanks, *end)); end++)
        is_quoted ^= *end == '"';
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

char *known_unquote(const char *name, char *value, struct sc_error *error)
{
    if (value && *value == '"') {
        if (!value[1] || !words_end_with(++value, "\"")) {
            sc_refuse(error, "'%s' lacks its closing quote", name);
            return NULL;
        }
        value[strlen(value) - 1] = '\0';
    }
    if (value && *value)
        return value;
    sc_refuse(error, "'%s' lacks '=' and a value", name);
    return NULL;
}

static bool parse_kinds(struct parsed *parsed, char *words, struct sc_error *error)
{
    while (words) {
        enum sc_violation kind = sc_violation_named(strsep(&words, ","), error);
        if (!kind)
            return false;
        parsed->kinds |= 1U << kind;
    }
    return true;
}

static bool parse_options(struct parsed *parsed, char *pairs, struct sc_error *error)
{
    while (pairs) {
        char *value = strsep(&pairs, ",");
        const char *key = strsep(&value, "=");
        if (!*key || !value || !*value)
            return sc_refuse(error, "expected with=KEY=VALUE, such as with=mode=incremental");
        if (parsed->option_count == MAX_OPTIONS)
            return sc_refuse(error, "more options than the limit of %d", MAX_OPTIONS);
        parsed->options[parsed->option_count].key = key;
        parsed->options[parsed->option_count++].value = value;
    }
    return true;
}

static bool parse_field(struct parsed *parsed, char *word, struct sc_error *error)
{
    const char *name = strsep(&word, "=");
    int field = sc_look_up(field_names, "field", name, error);
    bool is_quoted = word && *word == '"';
    if (field < 0 || !(word = known_unquote(name, word, error)))
        return false;
    parsed->has_inline_witness |= is_quoted && field == WITNESS && !words_end_with(word, ".trace");
    if (field == WITH)
        return parse_options(parsed, word, error);
    if (parsed->fields[field])
        return sc_refuse(error, "'%s' is given twice", name);
    parsed->fields[field] = word;
    return field > RULE || strlen(word) <= SC_MAX_NAME ||
           sc_refuse(error, "the %s is longer than the limit of %d bytes", name, SC_MAX_NAME);
}

static bool parse_line(struct parsed *parsed, char *line, struct sc_error *error)
{
    char *word, **fields = parsed->fields;
    if (!parse_kinds(parsed, known_next_word(&line), error))
        return false;
    while ((word = known_next_word(&line)) && strcmp(word, "--") != 0)
        if (!parse_field(parsed, word, error))
            return false;
    parsed->reason = line + strspn(line, blanks);
    if (!*parsed->reason)
        return sc_refuse(error, "the entry lacks ' -- ' and a reason");
    if (fields[CASE] && strcmp(fields[CASE], "fuzz") == 0) /* format 1's word for "no case" */
        fields[CASE] = NULL;
    if (fields[WITNESS])
        return true;
    if (!fields[SHAPE] && !fields[SLOT] && !fields[PATH] && !fields[RULE] && !fields[CASE] &&
        !fields[AFTER])
        return sc_refuse(error, "the entry would hide every %s: give a witness or a case",
                         sc_violation_name(__builtin_ctz(parsed->kinds)));
    if (fields[CONFIRMED])
        return sc_refuse(error, "'confirmed' is for an entry with a witness");
    return fields[VERSIONS] || sc_refuse(error, "the entry lacks versions=LOW..HIGH, or a witness");
}

/* ---- Its names, which are one collector's ---- */

/* `others` are the words that a signature may have in place of a name; they end with NULL. */
static bool check_name(const struct sc_offer *offer, const char *name, const char *what,
                       unsigned kinds, const char *const *others, struct sc_error *error)
{
    struct sc_nearest nearest = {.word = name};
    bool is_found = !name;
    for (; !is_found && *others; others++)
        is_found = sc_consider(&nearest, *others);
    for (unsigned kind = 0; kind < SC_NAME_KINDS; kind++)
        for (uint32_t i = 0; !is_found && kinds >> kind & 1 && i < sc_offer_count(offer, kind); i++)
            is_found = sc_consider(&nearest, sc_offer_name(offer, kind, i));
    return is_found || sc_refuse_unknown(error, what, &nearest);
}

static bool check_rule(const char *rule, const struct collector *collector, struct sc_error *error)
{
    SC_EACH (entry, &collector->cases)
        if (rule && strcmp(entry->rule, rule) == 0)
            return true;
    return check_name(&collector->offer, rule, "rule", 0, sc_rules, error);
}

static bool check_case(const char *name, const struct collector *collector, struct sc_error *error)
{
    struct sc_nearest nearest = {.word = name};
    bool is_found = !name;
    SC_EACH (entry, &collector->cases)
        is_found = is_found || sc_consider(&nearest, entry->name);
    for (const struct check *check = doctor_checks; check->name; check++)
        is_found = is_found || sc_consider(&nearest, check->name);
    return is_found || sc_refuse_unknown(error, "case", &nearest);
}

static bool check_names(char *const *fields, const struct collector *collector,
                        struct sc_error *error)
{
    static const char *const shapes[] = {"main-stack", NULL}, *const paths[] = {NULL};
    static const char *const slots[] = {"element", "root", "allocation-failure", NULL};
    const struct sc_offer *offer = &collector->offer;
    return check_name(offer, fields[SHAPE], "shape", 1U << SC_SHAPE_NAMES, shapes, error) &&
           check_name(offer, fields[SLOT], "slot", 1U << SC_SLOT_NAMES | 1U << SC_PLACE_NAMES,
                      slots, error) &&
           check_name(offer, fields[PATH], "store path", 1U << SC_PATH_NAMES, paths, error) &&
           check_rule(fields[RULE], collector, error) && check_case(fields[CASE], collector, error);
}

static bool check_options(const struct parsed *parsed, const struct collector *collector,
                          bool *applies, struct sc_error *error)
{
    for (unsigned i = 0; i < parsed->option_count; i++) {
        if (!collector_check_option(collector, parsed->options[i].key, parsed->options[i].value,
                                    error))
            return false;
        char *value = collector_option(collector, parsed->options[i].key);
        *applies &= value && strcmp(value, parsed->options[i].value) == 0;
        free(value);
    }
    return true;
}

static bool read_needs(struct known_entry *entry, const struct parsed *parsed,
                       const struct sc_offer *offer, struct sc_error *error)
{
    char after[SC_MAX_LINE];
    sc_set_text(after, "path:%s", parsed->fields[AFTER] ? parsed->fields[AFTER] : "");
    entry->has_stated_needs = parsed->fields[NEEDS];
    entry->witness.must_be_minimal = !entry->has_stated_needs;
    if (!parsed->fields[NEEDS])
        needs_derive(&entry->needs, offer, &entry->witness.ops,
                     entry->kinds >> SC_MEMORY_BOUND & 1);
    else if (!needs_parse(&entry->needs, offer, parsed->fields[NEEDS], error))
        return false;
    if (parsed->fields[AFTER] && !needs_parse(&entry->needs, offer, after, error))
        return false;
    return !entry->witness.ops.count || needs_are_met(&entry->needs, &entry->witness.ops) ||
           sc_refuse(error, "the witness does not use all that the entry needs");
}

static bool read_witness(struct known_entry *entry, const struct parsed *parsed,
                         const struct sc_offer *offer, struct sc_error *error)
{
    char *text = parsed->fields[WITNESS];
    return !text || (parsed->has_inline_witness
                         ? witness_parse(&entry->witness, offer, text, error)
                         : witness_read(&entry->witness, offer, text, entry->file, error));
}

/* ---- Lists ---- */

static void free_entry(struct known_entry *entry)
{
    void *parts[] = {entry->file,      entry->reason,      entry->misfit,
                     entry->case_name, entry->needs.items, entry->witness.ops.items};
    for (size_t i = 0; i < SC_COUNT(parts); i++)
        free(parts[i]);
}

static struct known_entry entry_of(const struct parsed *parsed, const char *path, unsigned line)
{
    struct known_entry entry = {.file = words_format("%s", path),
                                .line = line,
                                .kinds = parsed->kinds,
                                .reason = words_format("%s", parsed->reason)};
    char *parts[] = {entry.signature.shape, entry.signature.slot, entry.signature.path, entry.rule};
    for (enum field field = SHAPE; field <= RULE; field++)
        sc_append_text(parts[field], sizeof(sc_name), "%s",
                       parsed->fields[field] ? parsed->fields[field] : "");
    entry.case_name = parsed->fields[CASE] ? words_format("%s", parsed->fields[CASE]) : NULL;
    return entry;
}

/* Whether the error is about a name that the adapter has said it leaves out. */
static bool is_left_out(const struct sc_offer *offer, const struct sc_error *error)
{
    char name[64], phrase[sizeof name + 4];
    if (sscanf(error->text, "%*[^']'%63[^']", name) != 1)
        return false;
    sc_set_text(phrase, " %s (", name);
    return strstr(offer->left_out, phrase) != NULL;
}

static bool add_entry(known_list *list, const struct parsed *parsed, const char *path,
                      unsigned line, const struct collector *collector, struct sc_error *error)
{
    char *const *fields = parsed->fields;
    const struct sc_offer *offer = &collector->offer;
    bool applies, is_confirmed;
    if (!versions_check(fields[VERSIONS] ? fields[VERSIONS] : "..", offer->version, &applies,
                        error) ||
        !versions_check(fields[CONFIRMED] ? fields[CONFIRMED] : "..", offer->version, &is_confirmed,
                        error))
        return false;
    if (!applies || (fields[COLLECTOR] && strcmp(fields[COLLECTOR], collector->name) != 0 &&
                     strcmp(fields[COLLECTOR], offer->collector) != 0))
        return true;
    if (list->count == MAX_ENTRIES)
        return sc_refuse(error, "more entries than the limit of %d", MAX_ENTRIES);

    struct known_entry entry = entry_of(parsed, path, line);
    entry.is_confirmed = is_confirmed;
    /* Other options may bring other shapes, so names are checked only where the entry applies. */
    bool fits = check_options(parsed, collector, &applies, error) &&
                (!applies || (check_names(fields, collector, error) &&
                              read_witness(&entry, parsed, offer, error) &&
                              read_needs(&entry, parsed, offer, error)));
    entry.misfit = fits ? NULL : words_format("%s", error->text);
    /* A version that the entry was never tried on may well lack one of its names. */
    if (fits ? applies : is_confirmed && !is_left_out(offer, error))
        sc_push(list, entry);
    else
        free_entry(&entry);
    return true;
}

bool known_read(known_list *list, const char *path, const struct collector *collector,
                struct sc_error *error)
{
    struct sc_lines lines = {.file = fopen(path, "re")};
    if (!lines.file)
        return sc_refuse(error, "%s: %s", path, strerror(errno));
    bool is_read = true;
    for (char *line; is_read && (line = sc_next_line(&lines, error));) {
        struct parsed parsed = {0};
        words_clean(line, strlen(line) + 1, "\t");
        is_read = parse_line(&parsed, line, error) &&
                  add_entry(list, &parsed, path, lines.number, collector, error);
    }
    fclose(lines.file);
    return (is_read && !lines.failed) || sc_locate(error, path, lines.number);
}

void known_free(known_list *list)
{
    SC_EACH (entry, list)
        free_entry(entry);
    free(list->items);
    *list = (known_list){0};
}

char *known_suggest(const struct collector *collector, const char *signature, const char *proof)
{
    char *mode = collector_option(collector, "mode");
    char *entry = words_format("%s%s%s %s -- REASON", signature, mode ? " with=mode=" : "",
                               mode ? mode : "", proof);
    free(mode);
    return entry;
}
