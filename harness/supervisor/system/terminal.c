#include "supervisor/system/terminal.h"

#include "supervisor/system/words.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 120, GAP = 2 };

static bool is_showing_progress;

static bool is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

static size_t width_of(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

void terminal_print(enum colour colour, const char *format, ...)
{
    static const int codes[] = {[BOLD] = 1, [DIM] = 2, [RED] = 31, [GREEN] = 32, [YELLOW] = 33};
    const char *refusal = getenv("NO_COLOR");
    bool paints = colour != PLAIN && !(refusal && *refusal) && is_capable(STDOUT_FILENO);
    if (paints)
        printf("\033[%dm", codes[colour]);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    if (paints)
        fputs("\033[0m", stdout);
}

/* With blanks rather than an escape sequence, so that NO_COLOR leaves none at all. */
static void write_progress(const char *text)
{
    int width = (int)width_of(STDERR_FILENO) - 1;
    fprintf(stderr, "\r%-*.*s\r", width, width, text);
}

void terminal_show_progress(const char *text)
{
    is_showing_progress = is_capable(STDERR_FILENO);
    if (is_showing_progress)
        write_progress(text);
}

void terminal_erase_progress(void)
{
    if (is_showing_progress)
        write_progress("");
    is_showing_progress = false;
}

void table_add(struct table *table, enum colour colour, const char *text)
{
    sc_push(&table->cells, (struct cell){words_format("%s", text), colour});
}

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

static void print_part(const struct table *table, const size_t *widths, size_t first, size_t end)
{
    for (size_t row = 0; row < table->cells.count; row += table->columns) {
        for (size_t column = 0; column < end; column = column ? column + 1 : first) {
            const struct cell *cell = &table->cells.items[row + column];
            terminal_print(row ? cell->colour : BOLD, "%s", cell->text);
            if (column + 1 < end)
                printf("%*s", (int)(widths[column] - text_width(cell->text)), "");
        }
        putchar('\n');
    }
}

void table_print(struct table *table)
{
    size_t *widths = words_allocate(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = text_width(table->cells.items[i].text) + GAP;
        widths[i % table->columns] = MAX(widths[i % table->columns], width);
    }
    for (size_t first = 1, end; first < table->columns; first = end) {
        size_t used = widths[0] + widths[first];
        for (end = first + 1; end < table->columns; end++)
            if ((used += widths[end]) > width_of(STDOUT_FILENO))
                break;
        if (first > 1)
            putchar('\n');
        print_part(table, widths, first, end);
    }
    SC_EACH (cell, &table->cells)
        free(cell->text);
    free(table->cells.items);
    free(widths);
}
