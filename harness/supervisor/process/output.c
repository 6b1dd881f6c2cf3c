#include "supervisor/process/output.h"

#include "supervisor/system/words.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static bool starts_report(const char *line)
{
    /* UBSan puts a place in the source before these words, where a runtime's panic has a word. */
    const char *error = strstr(line, ": runtime error: ");
    return (error && error > line && !islower((unsigned char)error[-1])) ||
           (strstr(line, "Sanitizer: ") && (strstr(line, "ERROR: ") || strstr(line, "WARNING: ")));
}

/* Returns the text that follows the first line of a report, or else the end of the text. */
static const char *find_report(struct output *output, const char *text)
{
    const size_t half = sizeof output->line / 2;
    while (*text && !*output->report) {
        size_t length = strcspn(text, "\n"), kept = strlen(output->line);
        length = MIN(length, half - 1);
        if (kept > half)
            memmove(output->line, output->line + kept - half, half + 1);
        strncat(output->line, text, length);
        text += length;
        if (starts_report(output->line))
            sc_set_text(output->report, "%s", output->line);
        else if (*text == '\n' && text++)
            output->line[0] = '\0';
    }
    return text;
}

void output_add(struct output *output, const char *clean_text)
{
    sc_add_text(output->head, "%.*s", (int)sizeof output->head, clean_text);
    const char *rest = find_report(output, clean_text);
    sc_add_text(output->report, "%.*s", (int)sizeof output->report, rest);
    /* Either may have been cut inside a character. */
    words_clean(output->head, sizeof output->head, "\n\t");
    words_clean(output->report, sizeof output->report, "\n\t");
}
