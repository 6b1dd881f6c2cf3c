#include "supervisor/process/environment.h"

#include "supervisor/system/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Those that bear on any collector. */
static const char common_patterns[] =
    "GLIBC_TUNABLES MALLOC_* LD_PRELOAD LD_LIBRARY_PATH *SAN_OPTIONS";

static bool is_setting(const struct collector *collector, const char *variable)
{
    char *patterns = words_format("%s %s", common_patterns, collector->environment_patterns);
    char *name = words_format("%.*s", (int)strcspn(variable, "="), variable);
    bool matches = false;
    for (char *rest = patterns; rest && *name && variable[strlen(name)];)
        matches |= fnmatch(strsep(&rest, " "), name, 0) == 0;
    free(name);
    free(patterns);
    return matches;
}

strings environment_of(const struct collector *collector)
{
    strings settings = {0};
    for (char **variable = environ; *variable; variable++)
        if (is_setting(collector, *variable))
            sc_push(&settings, *variable);
    return settings;
}

char *environment_tell(const struct collector *collector)
{
    strings settings = environment_of(collector);
    struct draft line;
    draft_open(&line);
    SC_EACH (setting, &settings) {
        const char *value = strchr(*setting, '=') + 1;
        fprintf(line.file, "%s%.*s", setting == settings.items ? "" : " ", (int)(value - *setting),
                *setting);
        words_quote(line.file, value);
    }
    draft_close(&line);
    words_clean(line.text, line.size + 1, "");
    free(settings.items);
    return line.text;
}
