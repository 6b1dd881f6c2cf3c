#include "supervisor/trials/summary.h"

#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"
#include "supervisor/trials/footprint.h"
#include "supervisor/trials/hints.h"

#include <stdlib.h>
#include <string.h>

enum { TOLD_INCONCLUSIVE = 5 };

struct counts {
    unsigned outcomes[OUTCOME_INCONCLUSIVE + 1];
    unsigned known, over_bound; /* of the failures */
    unsigned lacking_control;   /* of the inconclusive */
    uint64_t variants;
};

static bool is_in_family(const struct trial *trial, const char *family)
{
    const char *rest = words_after(trial->origin.name, family);
    return rest && (*rest == '/' || !*rest);
}

/* NULL stands for every collector, or every family. */
static struct counts count(const trial_list *trials, const struct collector *collector,
                           const char *family)
{
    struct counts counts = {0};
    SC_EACH (trial, trials) {
        if ((collector && trial->collector != collector) ||
            (family && !is_in_family(trial, family)))
            continue;
        counts.outcomes[trial->outcome]++;
        counts.known += trial->has_known && !trial->has_unexpected;
        counts.over_bound += trial->has_unexpected && !trial->has_defect;
        counts.lacking_control += trial->lacks_control;
        counts.variants += trial->tally.variants;
    }
    return counts;
}

static void add_count(struct sc_error *cell, unsigned number, const char *words)
{
    if (number)
        sc_add_text(cell->text, "%s%u %s", *cell->text ? ", " : "", number, words);
}

static struct sc_error tell_counts(const struct counts *counts)
{
    struct sc_error cell = {""};
    add_count(&cell, counts->outcomes[OUTCOME_PASS], "pass");
    add_count(&cell, counts->outcomes[OUTCOME_FAIL] - counts->known - counts->over_bound, "FAIL");
    add_count(&cell, counts->over_bound, "over a bound");
    add_count(&cell, counts->known, "known fail");
    add_count(&cell, counts->outcomes[OUTCOME_INCONCLUSIVE], "inconclusive");
    add_count(&cell, counts->outcomes[OUTCOME_SKIP], "skip");
    return cell;
}

static void add_row(struct table *table, const trial_list *trials, const collectors *used,
                    const char *family)
{
    table_add(table, PLAIN, family);
    SC_EACH (collector, used) {
        struct counts counts = count(trials, *collector, family);
        const unsigned *outcomes = counts.outcomes;
        enum colour colour = outcomes[OUTCOME_FAIL] > counts.known            ? RED
                             : counts.known || outcomes[OUTCOME_INCONCLUSIVE] ? YELLOW
                             : outcomes[OUTCOME_PASS]                         ? GREEN
                                                                              : DIM;
        struct sc_error cell = tell_counts(&counts);
        table_add(table, colour, *cell.text ? cell.text : "-");
        if (outcomes[OUTCOME_INCONCLUSIVE] > counts.lacking_control && !outcomes[OUTCOME_PASS] &&
            !outcomes[OUTCOME_FAIL] && !outcomes[OUTCOME_NONE] && !options.is_strict)
            ledger_note_untested("every case of %s that could run on %s was inconclusive", family,
                                 (*collector)->spec);
    }
}

static void add_family_rows(struct table *table, const trial_list *trials, const collectors *used)
{
    strings families = {0};
    SC_EACH (trial, trials) {
        bool is_new = true;
        SC_EACH (family, &families)
            is_new &= !is_in_family(trial, *family);
        const char *name = trial->origin.name;
        if (is_new)
            words_add(&families, "%.*s", (int)strcspn(name, "/"), name);
    }
    SC_EACH (family, &families) {
        add_row(table, trials, used, *family);
        free(*family);
    }
    free(families.items);
}

static void print_table(const trial_list *trials, const collectors *used)
{
    struct table table = {.columns = used->count + 1};
    table_add(&table, PLAIN, "");
    SC_EACH (collector, used)
        table_add(&table, PLAIN, (*collector)->spec);
    table_add(&table, DIM, "version");
    SC_EACH (collector, used)
        table_add(&table, DIM, *(*collector)->offer.version ? (*collector)->offer.version : "-");
    add_family_rows(&table, trials, used);
    footprint_add_rows(&table, used);
    table_print(&table);
    SC_EACH (collector, used)
        if (*(*collector)->offer.left_out)
            printf("%s leaves out %s\n", (*collector)->spec, (*collector)->offer.left_out);
}

static void print_inconclusive(const trial_list *trials)
{
    size_t seen = 0;
    SC_EACH (trial, trials)
        if (trial->outcome == OUTCOME_INCONCLUSIVE && seen++ < TOLD_INCONCLUSIVE)
            trial_print(trial);
    if (seen > TOLD_INCONCLUSIVE)
        printf("and %zu more; --verbose tells them all\n", seen - TOLD_INCONCLUSIVE);
}

static const char *hint_of(const struct trial *trial)
{
    return trial->outcome == OUTCOME_INCONCLUSIVE ? hint_for(trial->reason) : NULL;
}

/* Each once, under the first case that it is for. */
static void print_hints(const trial_list *trials)
{
    SC_EACH (trial, trials) {
        const char *hint = hint_of(trial);
        size_t earlier = 0, later = 0;
        for (size_t i = 0; hint && !earlier && i < trials->count; i++) {
            const struct trial *other = &trials->items[i];
            earlier += other < trial && hint_of(other) == hint;
            later += other > trial && hint_of(other) == hint;
        }
        if (!hint || earlier)
            continue;
        terminal_print(YELLOW, "%-13s", "hint");
        printf("for %s on %s", trial->origin.name, trial->collector->spec);
        if (later)
            printf(" and %zu more", later);
        printf(": %s\n", hint);
    }
}

void summary_print(const trial_list *trials, const collectors *used, double wall_s)
{
    if (options.is_verbose) {
        SC_EACH (trial, trials)
            if (trial->outcome != OUTCOME_NONE)
                trial_print(trial);
        putchar('\n');
    }
    print_table(trials, used);
    struct counts total = count(trials, NULL, NULL);
    printf("\n%s: %llu variant%s in %.1f s\n", tell_counts(&total).text,
           (unsigned long long)total.variants, sc_plural(total.variants), wall_s);
    if (!options.is_verbose)
        print_inconclusive(trials);
    print_hints(trials);
    if (!options.is_verbose && total.outcomes[OUTCOME_SKIP] > trials->count / 2)
        puts("Most cases were skipped; --verbose tells what each needs of the adapter");
    SC_EACH (collector, used)
        if (!((*collector)->offer.abilities & SC_RECLAMATION))
            printf("%s reports no reclamation: losses were judged by reading back, and missed "
                   "sweeps not at all\n",
                   (*collector)->spec);
}
