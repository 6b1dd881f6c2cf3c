#include "supervisor/system/files.h"

#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *files_prefix(void)
{
    static char path[PATH_MAX];
    static const char *prefix;
    if (prefix)
        return prefix;
    if (!realpath("/proc/self/exe", path))
        process_fail("cannot read /proc/self/exe: %s", strerror(errno));
    prefix = dirname(dirname(path));
    return prefix;
}

bool files_is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

void files_make_folder(const char *path)
{
    if (files_is_folder(path))
        return;
    char *copy = words_format("%s", path);
    const char *parent = dirname(copy);
    if (strcmp(parent, path) != 0)
        files_make_folder(parent);
    free(copy);
    if (mkdir(path, 0777) == 0)
        return;
    int error = errno;
    if (!files_is_folder(path))
        process_fail("cannot make the folder %s: %s", path, strerror(error));
}

/* Under the lock, so that an interrupt leaves no temporary file. */
void files_supersede(const char *path, const char *aside, const char *text, size_t size)
{
    process_lock();
    char *temporary = words_format("%s.%d.%.0f.tmp", path, getpid(), sc_now());
    FILE *file = fopen(temporary, "wxe");
    if (!file)
        process_fail("cannot write %s: %s", path, strerror(errno));
    if (fwrite(text, 1, size, file) != size || fclose(file) != 0 ||
        (aside && rename(path, aside) != 0 && errno != ENOENT) || rename(temporary, path) != 0) {
        int error = errno;
        unlink(temporary);
        process_fail("cannot write %s: %s", path, strerror(error));
    }
    free(temporary);
    process_unlock();
}

void files_replace(const char *path, const char *text, size_t size)
{
    files_supersede(path, NULL, text, size);
}

static bool holds_text(const char *path, const char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *content = words_allocate(size + 1, 1);
    bool is_same = fread(content, 1, size + 1, file) == size && memcmp(content, text, size) == 0;
    free(content);
    fclose(file);
    return is_same;
}

bool files_create(const char *path, const char *text, size_t size)
{
    struct stat file;
    if (lstat(path, &file) == 0)
        return S_ISREG(file.st_mode) && holds_text(path, text, size);
    files_replace(path, text, size);
    return true;
}
