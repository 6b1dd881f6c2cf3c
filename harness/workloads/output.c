/* Gathers a benchmark's figures and prints them. Every string here is the harness's own or has been
 * checked, and needs no escaping. */
#include "base/array.h"
#include "workloads/benchmark.h"

#include <locale.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_ROWS = 400 };

struct figure {
    const char *key;
    double value;
};
typedef SC_ARRAY(struct figure) figures;

struct column {
    const char *name;
    SC_ARRAY(double) values;
};

struct table {
    const char *name;
    SC_ARRAY(struct column) columns;
};

static figures notes, measures;
static SC_ARRAY(struct table) tables;

void sc_note(const char *key, double value)
{
    sc_push(&notes, (struct figure){key, value});
}

void sc_measure(const char *key, double value)
{
    sc_push(&measures, (struct figure){key, value});
}

static struct table *table_named(const char *name)
{
    SC_EACH (table, &tables)
        if (strcmp(table->name, name) == 0)
            return table;
    sc_push(&tables, (struct table){.name = name});
    return &tables.items[tables.count - 1];
}

static struct column *column_named(struct table *table, const char *name)
{
    SC_EACH (column, &table->columns)
        if (strcmp(column->name, name) == 0)
            return column;
    sc_push(&table->columns, (struct column){.name = name});
    return &table->columns.items[table->columns.count - 1];
}

void sc_tabulate(const char *table, const char *column, double value)
{
    struct column *found = column_named(table_named(table), column);
    sc_push(&found->values, value);
}

void sc_discard_column(const char *table, const char *column)
{
    if (sc_benchmark.wants_timeline)
        column_named(table_named(table), column)->values.count = 0;
}

static void print_number(double value)
{
    printf(value == (double)(int64_t)value ? "%.0f" : "%.9f", value);
}

static void print_figures(const figures *list, const char *separator)
{
    SC_EACH (figure, list) {
        printf("%s\"%s\": ", separator, figure->key);
        print_number(figure->value);
        separator = ", ";
    }
}

/* A long one is thinned evenly, and keeps its first and last rows. */
static void print_column(const struct column *column)
{
    size_t rows = MIN(column->values.count, MAX_ROWS);
    printf("\"%s\": [", column->name);
    for (size_t row = 0; row < rows; row++) {
        print_number(column->values.items[row * (column->values.count - 1) / MAX(rows - 1, 1)]);
        fputs(row + 1 < rows ? ", " : "]", stdout);
    }
}

static void print_table(const struct table *table)
{
    const char *separator = "";
    printf("%s\"%s\": {", table == tables.items ? "" : ", ", table->name);
    SC_EACH (column, &table->columns) {
        if (column->values.count > 0) {
            fputs(separator, stdout);
            print_column(column);
            separator = ", ";
        }
    }
    putchar('}');
}

static void print_way(void)
{
    const struct sc_port *port = sc_benchmark.port;
    if (sc_benchmark.is_ported) {
        printf(", \"through\": \"port\", \"language\": \"%s\"", port->language);
        return;
    }
    printf(", \"through\": \"%s\"", sc_benchmark.is_native ? "native" : "registers");
    if (port)
        printf(", \"bridge\": \"%s\"", port->bridge);
}

static void print_result(void)
{
    print_way();
    printf("%s%s", sc_benchmark.is_paced ? ", \"is_paced\": true" : "",
           sc_benchmark.has_plain_pointers ? ", \"has_plain_pointers\": true" : "");
    print_figures(&notes, ", ");
    fputs(", \"sample\": {", stdout);
    print_figures(&measures, "");
    fputs("}, \"timeline\": {", stdout);
    SC_EACH (table, &tables)
        print_table(table);
    putchar('}');
}

void sc_end_benchmark(const char *outcome, const char *reason)
{
    flockfile(stdout);                            /* for good, in case another thread fails too */
    uselocale(newlocale(LC_ALL_MASK, "C", NULL)); /* a runtime may have chosen decimal commas */
    printf("{\"outcome\": \"%s\"", outcome);
    if (reason)
        printf(", \"reason\": \"%s\"", reason);
    else
        print_result();
    puts("}");
    fflush(stdout);
    _exit(strcmp(outcome, "fail") == 0);
}
