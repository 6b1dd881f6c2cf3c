#include "supervisor/trials/bisection.h"

#include "trace/trace.h"

#include <ctype.h>
#include <string.h>

/* A saved trace has "# KIND: MESSAGE" under its header. Returns the kind, or none. */
static uint32_t read_comment(const char *path, char *message, size_t size)
{
    enum { HEADER_LINES = 3 };
    uint32_t found = SC_NO_VIOLATION;
    char line[SC_MAX_LINE], name[32];
    FILE *file = fopen(path, "re");
    for (int i = 0; file && !found && i < HEADER_LINES && fgets(line, sizeof line, file);
         i += line[strspn(line, " \t\r\n")] != 0) {
        int rest = 0;
        if (sscanf(line, " # %31[a-z-]: %n", name, &rest) != 1 || !rest)
            continue;
        found = sc_violation_named(name, &(struct sc_error){0});
        snprintf(message, size, "%s", line + rest);
    }
    if (file)
        fclose(file);
    return found;
}

/* Whether the saved message starts with this one. Figures may differ, unless they must not. */
static bool says_the_same(const char *saved, const char *message, bool has_same_figures)
{
    while (*message) {
        if (!has_same_figures && isdigit((unsigned char)*saved) &&
            isdigit((unsigned char)*message)) {
            saved += strspn(saved, "0123456789");
            message += strspn(message, "0123456789");
        } else if (*saved++ != *message++) {
            return false;
        }
    }
    return true;
}

bool bisection_seeks(const struct trial *trial, struct runner *runner,
                     const struct incident *incident)
{
    char message[SC_MAX_LINE];
    const sc_ops *ops = trial->context;
    uint32_t kind = read_comment(trial->origin.name, message, sizeof message);
    if (!kind)
        return true;
    /* A trace is saved up to its violation. How a worker dies is left to chance. */
    return kind == incident->finding.signature.kind &&
           runner->ending.progress.started + SC_ENDING_OPS >= ops->count &&
           (runner->ending.kind != ENDED_VIOLATION ||
            says_the_same(message, incident->finding.message, kind == SC_PREMATURE_SWEEP)) &&
           !(strstr(message, LEDGER_MINIMAL_MARK) &&
             shrink_goes_further(runner_spare(runner), incident));
}
