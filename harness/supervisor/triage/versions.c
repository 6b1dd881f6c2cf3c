#include "supervisor/triage/versions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static unsigned long long next_number(const char **text)
{
    char *end;
    *text += strcspn(*text, digits);
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    return number;
}

int versions_compare(const char *version, const char *bound)
{
    while (strpbrk(bound, digits)) {
        unsigned long long have = next_number(&version), limit = next_number(&bound);
        if (have != limit)
            return have < limit ? -1 : 1;
    }
    return 0;
}

/* "5.4.4", "Ruby 3.1.2p20", "go1.22" and "17" have one, but not "g116f3ab" or "1bd4726". */
static bool has_number(const char *version)
{
    const char *first = version + strcspn(version, digits), *after = first + strspn(first, digits);
    bool starts_word = first == version || !isalpha((unsigned char)first[-1]) || first[-1] == 'v';
    return *first && (*after == '.' || (starts_word && !isalpha((unsigned char)*after)));
}

static bool is_bound(const char *bound)
{
    return !*bound || (isdigit((unsigned char)*bound) && !strstr(bound, ".."));
}

bool versions_check(const char *range, const char *version, bool *is_within, struct sc_error *error)
{
    const char *dots = strstr(range, "..");
    const char *high = dots ? dots + 2 : range;
    char low[SC_MAX_LINE];
    sc_set_text(low, "%.*s", dots ? (int)(dots - range) : SC_MAX_LINE, range);
    *is_within = strcmp(range, version) == 0 || strcmp(range, "..") == 0;
    /* Alone, "0.9-1.2" would pass for one version with four numbers. */
    bool is_hash = !dots && strpbrk(range, digits) && !strchr(range, '.') && !has_number(range);
    if (*is_within || is_hash)
        return true;
    if (!is_bound(low) || !is_bound(high) || (!dots && strchr(range, '-')))
        return sc_refuse(error, "expected LOW..HIGH, such as 5.4.0..5.4.6, not '%.100s'", range);
    if (versions_compare(low, high) > 0)
        return sc_refuse(error, "the versions run backwards, from %.100s to %.100s", low, high);
    *is_within = has_number(version) && versions_compare(version, low) >= 0 &&
                 versions_compare(version, high) <= 0;
    return true;
}
