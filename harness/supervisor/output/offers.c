#include "supervisor/output/offers.h"

#include <string.h>
#include <sys/param.h>

enum { HEADING_WIDTH = 32, LEAST_WIDTH = 9 };

typedef char cell_text[sizeof((struct sc_offer){0}).version];

/* Each kind of row fills a cell from a collector and the row's own number. */
typedef void fill_cell(const struct collector *collector, uint32_t key, cell_text cell);

static const char *const kinds[SC_NAME_KINDS] = {"shapes", "store paths", "named slots",
                                                 "places for a hold", "modes to change between"};

static void fill_version(const struct collector *collector, uint32_t key, cell_text cell)
{
    (void)key;
    snprintf(cell, sizeof(cell_text), "%s", collector->offer.version);
}

static void fill_count(const struct collector *collector, uint32_t kind, cell_text cell)
{
    snprintf(cell, sizeof(cell_text), "%u", sc_offer_count(&collector->offer, kind));
}

static void fill_ability(const struct collector *collector, uint32_t bit, cell_text cell)
{
    snprintf(cell, sizeof(cell_text), "%s", collector->offer.abilities & bit ? "yes" : "-");
}

static void fill_trait(const struct collector *collector, uint32_t bit, cell_text cell)
{
    unsigned count = 0;
    for (uint32_t shape = 0; shape < sc_offer_count(&collector->offer, SC_SHAPE_NAMES); shape++)
        count += (collector->offer.shapes[shape].traits & bit) != 0;
    snprintf(cell, sizeof(cell_text), "%u", count);
}

static int width_of(const struct collector *collector)
{
    return (int)MAX(LEAST_WIDTH, MAX(strlen(collector->spec), strlen(collector->offer.version)));
}

static void print_row(const collectors *used, const char *heading, fill_cell *fill, uint32_t key)
{
    printf("| %-*s |", HEADING_WIDTH, heading);
    SC_EACH (collector, used) {
        cell_text cell;
        fill(*collector, key, cell);
        printf(" %-*s |", width_of(*collector), cell);
    }
    putchar('\n');
}

static void print_rule(int width)
{
    for (int i = 0; i < width + 2; i++)
        putchar('-');
    putchar('|');
}

static void print_head(const collectors *used)
{
    printf("| %*s |", HEADING_WIDTH, "");
    SC_EACH (collector, used)
        printf(" %-*s |", width_of(*collector), (*collector)->spec);
    fputs("\n|", stdout);
    print_rule(HEADING_WIDTH);
    SC_EACH (collector, used)
        print_rule(width_of(*collector));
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
    print_head(used);
    print_row(used, "version", fill_version, 0);
    for (unsigned kind = 0; kind < SC_NAME_KINDS; kind++)
        print_row(used, kinds[kind], fill_count, kind);
    print_row(used, "weak shapes", fill_trait, SC_WEAK_HOLDER);
    print_row(used, "ephemeron shapes", fill_trait, SC_EPHEMERON);
    print_row(used, "unprotected shapes", fill_trait, SC_UNPROTECTED);
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (sc_ability_name(bit))
            print_row(used, sc_ability_name(bit), fill_ability, bit);
    SC_EACH (collector, used)
        print_names(*collector);
}
