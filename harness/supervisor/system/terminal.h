/* Colour, the progress line and tables. Off a terminal there is neither colour nor progress. */
#pragma once

#include "base/array.h"
#include "base/text.h"

enum colour { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

/* Prints on standard output. */
SC_PRINTF(2) void terminal_print(enum colour colour, const char *format, ...);

/* Both need the process lock. Erase the line before printing anything else. */
void terminal_show_progress(const char *text);
void terminal_erase_progress(void);

/* Cells are added row by row. The first row and the first column are headings. A table that is too
 * wide is printed in several parts. */
struct cell {
    char *text;
    enum colour colour;
};
struct table {
    size_t columns;
    SC_ARRAY(struct cell) cells;
};
void table_add(struct table *table, enum colour colour, const char *text);
/* Also frees the cells. */
void table_print(struct table *table);
