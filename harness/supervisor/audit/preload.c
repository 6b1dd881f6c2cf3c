#include "supervisor/audit/preload.h"

#include "audit/records.h"
#include "supervisor/system/files.h"
#include "supervisor/system/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The loader splits LD_PRELOAD at the first two and expands the third. Nothing escapes them. */
static bool can_be_preloaded(const char *path)
{
    return !strpbrk(path, " :$");
}

/* Sorted, and without the suffix. */
static strings libraries_in(const char *folder)
{
    static const char suffix[] = ".so";
    strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (words_end_with(name, suffix))
            words_add(&names, "%.*s", (int)(strlen(name) - strlen(suffix)), name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

/* Its path is absolute, since the command may change its folder, and can hold a preloaded link. */
static char *make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || !can_be_preloaded(parent) ||
        strlen(parent) > AUDIT_MAX_FOLDER_BYTES / 2)
        parent = "/tmp";
    char *folder = words_format("%s/sweepcheck-audit-XXXXXX", parent);
    if (!mkdtemp(folder))
        process_fail("cannot make a folder in %s: %s; set TMPDIR to an absolute path with no "
                     "space, colon or dollar sign",
                     parent, strerror(errno));
    return folder;
}

static char *preloadable_path(const char *libraries, const char *name, const char *folder)
{
    char *path = words_format("%s/%s.so", libraries, name);
    if (can_be_preloaded(path))
        return path;
    char *link = words_format("%s/%s.so", folder, name);
    if (symlink(path, link) != 0)
        process_fail("LD_PRELOAD cannot hold the path %s, and the link %s cannot be made: %s", path,
                     link, strerror(errno));
    free(path);
    return link;
}

/* Ours come first, so that they see the calls to an allocator that the user preloads. */
static char *preload_setting(const char *libraries, const strings *names, const char *folder)
{
    const char *own = getenv("LD_PRELOAD");
    struct draft setting;
    draft_open(&setting);
    fputs("LD_PRELOAD=", setting.file);
    SC_EACH (name, names) {
        char *path = preloadable_path(libraries, *name, folder);
        fprintf(setting.file, "%s%s", name > names->items ? ":" : "", path);
        free(path);
    }
    if (own && *own)
        fprintf(setting.file, ":%s", own);
    draft_close(&setting);
    return setting.text;
}

struct preload preload_open(bool is_thorough)
{
    char *libraries = words_format("%s/lib/sweepcheck/audit", files_prefix());
    strings names = libraries_in(libraries);
    if (!names.count)
        process_fail(
            "there is no library to preload in %s; a build with SWEEPCHECK_ADAPTERS=none has none",
            libraries);

    struct preload preload = {.folder = make_folder()};
    strings *environment = &preload.environment;
    for (char **setting = environ; *setting; setting++)
        if (!words_after(*setting, "LD_PRELOAD=") &&
            !words_after(*setting, AUDIT_FOLDER_VARIABLE "=") &&
            !words_after(*setting, AUDIT_THOROUGH_VARIABLE "="))
            words_add(environment, "%s", *setting);
    sc_push(environment, preload_setting(libraries, &names, preload.folder));
    words_add(environment, AUDIT_FOLDER_VARIABLE "=%s", preload.folder);
    if (is_thorough)
        words_add(environment, AUDIT_THOROUGH_VARIABLE "=1");
    sc_push(environment, NULL);

    char runtimes[200] = "";
    SC_EACH (name, &names)
        sc_add_text(runtimes, "%s%s", *runtimes ? " or " : "", *name);
    preload.runtimes = words_format("%s", runtimes);
    words_free(&names);
    free(libraries);
    return preload;
}

void preload_remove_folder(const struct preload *preload)
{
    DIR *folder = opendir(preload->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name,
                 strcmp(entry->d_name, AUDIT_LOST_NAME) == 0 ? AT_REMOVEDIR : 0);
    if (folder)
        closedir(folder);
    rmdir(preload->folder);
}

void preload_free(struct preload *preload)
{
    free(preload->folder);
    free(preload->runtimes);
    words_free(&preload->environment);
}
