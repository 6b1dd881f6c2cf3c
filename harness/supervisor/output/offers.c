#include "supervisor/output/offers.h"

#include <string.h>
#include <sys/param.h>

enum { HEADING_WIDTH = 32, LEAST_WIDTH = 9 };

static const char *const kinds[SC_NAME_KINDS] = {"shapes",
                                                 "paths",
                                                 "named slots",
                                                 "places for a hold",
                                                 "modes to change between",
                                                 "settings",
                                                 "tiers",
                                                 "phases that a step stops at"};

/* What a row shows of each collector. Its key is a kind of name, a trait or an ability. */
enum row { NAME, RULE, VERSION, NAMES, TRAIT, ABILITY };

static void print_rule(int width)
{
    for (int i = 0; i < width + 2; i++)
        putchar('-');
    putchar('|');
}

static void print_cell(const struct collector *collector, enum row row, uint32_t key)
{
    const struct sc_offer *offer = &collector->offer;
    int width = (int)MAX(LEAST_WIDTH, MAX(strlen(collector->spec), strlen(offer->version)));
    unsigned count = row == NAMES ? sc_offer_count(offer, key) : 0;
    for (uint32_t shape = 0; row == TRAIT && shape < sc_offer_count(offer, SC_SHAPE_NAMES); shape++)
        count += (offer->shapes[shape].traits & key) != 0;
    if (row == RULE)
        print_rule(width);
    else if (row == NAMES || row == TRAIT)
        printf(" %-*u |", width, count);
    else if (row == ABILITY)
        printf(" %-*s |", width, offer->abilities & key ? "yes" : "-");
    else
        printf(" %-*s |", width, row == NAME ? collector->spec : offer->version);
}

static void print_row(const collectors *used, const char *heading, enum row row, uint32_t key)
{
    putchar('|');
    if (row == RULE)
        print_rule(HEADING_WIDTH);
    else
        printf(" %-*s |", HEADING_WIDTH, heading);
    SC_EACH (collector, used)
        print_cell(*collector, row, key);
    putchar('\n');
}

static void print_names(const struct collector *collector)
{
    printf("\n%s:\n", collector->spec);
    for (unsigned kind = 0; kind < SC_NAME_KINDS; kind++) {
        const struct sc_names *names = &collector->offer.names[kind];
        if (!names->count)
            continue;
        printf("- %s:", kinds[kind]);
        for (uint32_t i = 0; i < names->count; i++)
            printf("%s %s", i ? "," : "", names->items[i]);
        putchar('\n');
    }
}

void offers_print(const collectors *used)
{
    print_row(used, "", NAME, 0);
    print_row(used, "", RULE, 0);
    print_row(used, "version", VERSION, 0);
    for (unsigned kind = 0; kind < SC_NAME_KINDS; kind++)
        print_row(used, kinds[kind], NAMES, kind);
    print_row(used, "weak shapes", TRAIT, SC_WEAK_HOLDER);
    print_row(used, "ephemeron shapes", TRAIT, SC_EPHEMERON);
    print_row(used, "unprotected shapes", TRAIT, SC_UNPROTECTED);
    print_row(used, "pinnable shapes", TRAIT, SC_PINNABLE);
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (sc_ability_name(bit))
            print_row(used, sc_ability_name(bit), ABILITY, bit);
    SC_EACH (collector, used)
        print_names(*collector);
}
