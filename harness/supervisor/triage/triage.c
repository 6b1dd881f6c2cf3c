#include "supervisor/triage/triage.h"

#include <stdlib.h>
#include <string.h>

/* A refused allocation has few amounts to compare, and takes long to shrink. */
static const double triage_s = 5, refusal_triage_s = 1;

typedef SC_ARRAY(struct known_entry *) candidates;

static bool part_matches(const char *listed, const char *found)
{
    return !*listed || strcmp(listed, found) == 0;
}

static bool is_in_scope(const struct known_entry *entry, const struct sc_finding *finding,
                        const char *case_name)
{
    const struct sc_signature *listed = &entry->signature, *found = &finding->signature;
    return !entry->misfit && !known_is_too_wide(entry) &&
           (!entry->case_name || (case_name && strcmp(entry->case_name, case_name) == 0)) &&
           part_matches(listed->shape, found->shape) && part_matches(listed->slot, found->slot) &&
           part_matches(listed->path, found->path) && part_matches(entry->rule, finding->rule);
}

static bool has_its_ingredients(const struct known_entry *entry, const struct incident *incident)
{
    return entry->kinds >> incident->finding.signature.kind & 1 &&
           needs_are_met(&entry->needs, &incident->ops);
}

/* Once this is false, no further shrinking makes it true. */
static bool may_be(const struct known_entry *entry, const struct incident *incident)
{
    const struct witness *witness = &entry->witness;
    struct amounts amounts = amounts_of(incident);
    if (!has_its_ingredients(entry, incident))
        return false;
    return !witness->ops.count || (!amounts_are_simpler(&amounts, &witness->amounts) &&
                                   (incident->finding.signature.kind != SC_MEMORY_BOUND ||
                                    strcmp(incident->finding.rule, witness->rule) == 0));
}

static bool is_surely_new(const struct incident *incident, void *context)
{
    SC_EACH (entry, (const candidates *)context)
        if (may_be(*entry, incident))
            return false;
    return true;
}

static bool hangs_in_its_place(const struct known_entry *entry, const struct incident *incident)
{
    return incident->hang.place && incident->hang.place == entry->witness.hang_place;
}

/* For an incident that has been shrunk as far as it goes: why the entry is not for it, or NULL. */
static const char *difference(const struct known_entry *entry, const struct incident *incident,
                              const struct shrinkage *shrinkage)
{
    const struct witness *witness = &entry->witness;
    struct amounts amounts = amounts_of(incident);
    if (!shrinkage->repeats)
        return "it does not repeat, so it cannot be compared with";
    if (!has_its_ingredients(entry, incident))
        return "it fails without something that is needed by";
    if (!may_be(entry, incident))
        return "it is simpler than the witness of";
    if (!witness->ops.count || hangs_in_its_place(entry, incident))
        return NULL;
    if (shrinkage->is_minimal && amounts_are_far_greater(&amounts, &witness->amounts))
        return "it takes far more stores than the witness of";
    /* A witness alone vouches for one symptom. Stated needs are its author's word for the rest. */
    if (entry->has_stated_needs || incident->finding.signature.kind != witness->signature.kind)
        return NULL;
    if (!sc_signature_equals(&incident->finding.signature, &witness->signature) ||
        strcmp(incident->finding.rule, witness->rule) != 0)
        return "it has another signature or rule than the witness of";
    if (!incident->is_hang_or_limit && incident->wait_status != witness->wait_status)
        return "the worker dies in another way than in the witness of";
    return amounts_lack_oddity(&amounts, &witness->amounts)
               ? "it does without the slot, or the kind of store, in the witness of"
               : NULL;
}

static struct triage shrink_and_compare(const candidates *entries, struct runner *runner,
                                        struct incident *incident)
{
    need_list needs = {0};
    struct shrink_goal goal = {
        incident->finding.signature.kind == SC_MEMORY_BOUND ? refusal_triage_s : triage_s,
        .first = &needs, .is_reached = is_surely_new, .context = (void *)entries};
    SC_EACH (entry, entries) {
        goal.kinds |= (*entry)->kinds;
        SC_EACH (need, &(*entry)->needs)
            sc_push(&needs, *need);
        /* Here each try is slow, and the ingredients tell all that shrinking could. */
        if (sc_finding_is_slow(&incident->finding) || hangs_in_its_place(*entry, incident))
            goal.seconds = 0;
    }
    struct triage triage = {.shrinkage = shrink(runner, incident, &goal)};
    free(needs.items);
    SC_EACH (entry, entries) {
        const char *why = difference(*entry, incident, &triage.shrinkage);
        if (!why) {
            triage.known = *entry;
            break;
        }
        if (!*triage.near_miss.text || has_its_ingredients(*entry, incident))
            sc_set_text(triage.near_miss.text, "%s %s:%u", why, (*entry)->file, (*entry)->line);
    }
    return triage;
}

/* Whether it still fails, and only with all that the entry needs. */
static bool needs_as_much(const struct known_entry *entry, struct runner *runner,
                          const struct incident *incident)
{
    struct incident tried;
    incident_copy(&tried, incident);
    struct shrink_goal goal = {.kinds = entry->kinds, .first = &entry->needs};
    bool does = shrink(runner, &tried, &goal).repeats && may_be(entry, &tried);
    incident_free(&tried);
    return does;
}

/* A case's variants are much alike, and to shrink each that meets one defect would take most of a
 * run. So once two with the same signature have proved to be that defect, the rest only have its
 * ingredients taken out. */
static struct triage compare_variant(const candidates *entries, struct runner *runner,
                                     struct incident *incident, const char *case_name)
{
    enum { ENOUGH = 2 };
    char *text =
        words_format("%s %s %s %s", incident->collector->spec, case_name, incident->finding.rule,
                     sc_signature_format(&incident->finding.signature).text);
    uint64_t key = words_hash(text, strlen(text));
    free(text);
    struct precedent *precedent = &runner->precedents[key % SC_COUNT(runner->precedents)];
    SC_EACH (entry, entries)
        if (precedent->key == key && precedent->entry == *entry && precedent->count >= ENOUGH &&
            (*entry)->needs.count && needs_as_much(*entry, runner, incident))
            return (struct triage){.known = *entry};
    struct triage triage = shrink_and_compare(entries, runner, incident);
    bool is_again = precedent->key == key && precedent->entry == triage.known;
    *precedent = (struct precedent){key, triage.known, 1 + (is_again ? precedent->count : 0)};
    return triage;
}

struct triage triage_find(known_list *list, struct runner *runner, struct incident *incident,
                          const char *case_name)
{
    candidates entries = {0};
    struct triage triage = {0};
    SC_EACH (entry, list) {
        if (!is_in_scope(entry, &incident->finding, case_name) ||
            !has_its_ingredients(entry, incident))
            continue;
        if (!entry->witness.ops.count && !entry->needs.count) {
            triage.known = triage.known ? triage.known : entry;
            entry->was_shown = true;
        } else if (!entry->witness.ops.count ||
                   witness_holds(&entry->witness, runner, incident->collector, entry->kinds)) {
            sc_push(&entries, entry);
        }
    }
    if (!triage.known && entries.count && !is_surely_new(incident, &entries))
        triage = case_name ? compare_variant(&entries, runner, incident, case_name)
                           : shrink_and_compare(&entries, runner, incident);
    if (triage.known)
        triage.known->was_shown = true;
    free(entries.items);
    return triage;
}

struct sc_ingredients triage_ingredients_to_avoid(const known_list *list, bool only_shown)
{
    struct sc_ingredients avoided = {0};
    /* The first need is the rarest. A flood needs what every flood does, and floods are few. */
    SC_EACH (entry, list)
        for (size_t i = 0; i < SC_COUNT(avoided.words); i++)
            if ((entry->was_shown || !only_shown) && entry->needs.count &&
                !sc_rule_is_policy(entry->witness.rule))
                avoided.words[i] |= entry->needs.items[0].words[i];
    return avoided;
}
