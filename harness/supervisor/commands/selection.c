#include "supervisor/commands/selection.h"

#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static bool matches(const char *pattern, const char *case_name)
{
    const char *slash = strchr(case_name, '/');
    char family[sizeof((struct sc_case_entry){0}).name];
    sc_set_text(family, "%.*s", slash ? (int)(slash - case_name + 1) : 0, case_name);
    return fnmatch(pattern, case_name, FNM_LEADING_DIR) == 0 ||
           (slash && (fnmatch(pattern, family, 0) == 0 || fnmatch(pattern, slash + 1, 0) == 0));
}

bool selection_has(const strings *patterns, const char *case_name)
{
    SC_EACH (pattern, patterns)
        if (matches(*pattern, case_name))
            return true;
    return patterns->count == 0;
}

static void check_pattern(const char *pattern, const collectors *used)
{
    SC_EACH (collector, used)
        SC_EACH (entry, &(*collector)->cases)
            if (matches(pattern, entry->name))
                return;
    if (!files_is_folder(pattern) && access(pattern, X_OK) == 0)
        process_fail("'%s' is no case; put -c before a worker", pattern);
    struct sc_nearest nearest = {.word = pattern};
    SC_EACH (collector, used) {
        SC_EACH (entry, &(*collector)->cases) {
            sc_consider(&nearest, entry->name);
            int family = (int)strcspn(entry->name, "/");
            sc_consider(&nearest, words_format("%.*s", family, entry->name));
            if (entry->name[family])
                sc_consider(&nearest, entry->name + family + 1);
        }
    }
    process_unknown("case", &nearest);
}

void selection_check(const strings *patterns, const collectors *used)
{
    SC_EACH (pattern, patterns)
        check_pattern(*pattern, used);
}
