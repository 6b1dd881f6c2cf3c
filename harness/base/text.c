#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool sc_refuse(struct sc_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void sc_append_text(char *buffer, size_t size, const char *format, ...)
{
    size_t used = strnlen(buffer, size - 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

static size_t edit_distance(const char *word, const char *choice)
{
    enum { COMPARED = 127 };
    size_t row[COMPARED + 1];
    size_t length = strnlen(choice, COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; word[i] && i < COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)word[i]) != choice[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool sc_consider(struct sc_nearest *nearest, const char *choice)
{
    /* A choice that contains the word beats a short one that merely needs few edits. */
    bool contains = strlen(nearest->word) > 2 && strcasestr(choice, nearest->word);
    size_t distance = edit_distance(nearest->word, choice);
    distance = contains ? MIN(distance * 100, 150 + distance) : distance * 100;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = choice;
        nearest->distance = distance;
    }
    return strcmp(nearest->word, choice) == 0;
}

bool sc_refuse_unknown(struct sc_error *error, const char *what, const struct sc_nearest *nearest)
{
    if (!nearest->best)
        return sc_refuse(error, "unknown %s '%.100s'; there are none", what, nearest->word);
    return sc_refuse(error, "unknown %s '%.100s'; the nearest is '%s'", what, nearest->word,
                     nearest->best);
}

int sc_look_up_in(const void *items, size_t count, size_t item_bytes, const char *what,
                  const char *word, struct sc_error *error)
{
    const char *const *names = items;
    size_t stride = item_bytes / sizeof *names;
    for (size_t i = 0; i < count; i++) /* first without the distances, which are slow */
        if (strcmp(names[i * stride], word) == 0)
            return (int)i;
    struct sc_nearest nearest = {.word = word};
    for (size_t i = 0; i < count; i++)
        sc_consider(&nearest, names[i * stride]);
    sc_refuse_unknown(error, what, &nearest);
    return -1;
}

bool sc_parse_number(const char *word, uint64_t max, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && !errno && *number <= max;
}

static bool read_line(struct sc_lines *lines, struct sc_error *error)
{
    size_t length = 0;
    int byte;
    lines->number++;
    while ((byte = getc_unlocked(lines->file)) != EOF && byte != '\n') {
        if (byte == '\r') {
            if ((byte = getc_unlocked(lines->file)) != '\n')
                ungetc(byte, lines->file);
            byte = '\n';
            break;
        }
        lines->failed = byte == '\0' || length == SC_MAX_LINE;
        if (byte == '\0')
            return sc_refuse(error, "a NUL byte: this is not text, or not saved as UTF-8");
        if (length == SC_MAX_LINE)
            return sc_refuse(error, "the line is longer than the limit of %d bytes", SC_MAX_LINE);
        lines->buffer[length++] = (char)byte;
    }
    lines->buffer[length] = '\0';
    lines->failed = byte == EOF && ferror(lines->file);
    if (lines->failed)
        return sc_refuse(error, "%s", strerror(errno));
    return byte != EOF || length > 0;
}

/* A # starts one where a word could start, but not in the free text that follows the word --. */
static char *find_comment(char *line)
{
    for (char *word = line;; word += strcspn(word, " \t")) {
        word += strspn(word, " \t");
        if (!*word || *word == '#')
            return word;
        if (strncmp(word, "--", 2) == 0 && isblank((unsigned char)word[2]))
            return strchr(word, '\0');
    }
}

static char *strip(char *line)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(line, byte_order_mark, 3) == 0)
        line += 3;
    line += strspn(line, " \t");
    char *end = find_comment(line);
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return line;
}

char *sc_next_line(struct sc_lines *lines, struct sc_error *error)
{
    while (read_line(lines, error)) {
        char *line = strip(lines->buffer);
        if (*line)
            return line;
    }
    return NULL;
}

bool sc_locate(struct sc_error *error, const char *path, unsigned line)
{
    struct sc_error cause = *error;
    return sc_refuse(error, "%s:%u: %s", path, line, cause.text);
}
