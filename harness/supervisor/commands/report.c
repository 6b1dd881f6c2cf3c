/* sweepcheck report, compare and knockout, which are written in Python: see scripts/report. */
#include "supervisor/commands/commands.h"
#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *find_python(void)
{
    const char *chosen = getenv("SWEEPCHECK_PYTHON");
    if (chosen && *chosen)
        return chosen;
    return access(SWEEPCHECK_PYTHON, X_OK) == 0 ? SWEEPCHECK_PYTHON : "python3";
}

int command_report(int argc, char **argv)
{
    char *package = words_format("%s/share/sweepcheck/report", files_prefix());
    if (access(package, R_OK) != 0)
        process_fail("cannot read %s: %s", package, strerror(errno));

    const char *python[] = {find_python(), "-B", package};
    char **words = words_allocate(1, sizeof python + ((size_t)argc + 1) * sizeof *words);
    memcpy(mempcpy(words, python, sizeof python), argv, (size_t)argc * sizeof *words);

    /* The supervisor blocks interrupts, and that would outlive the exec. */
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    execvp(words[0], words);
    process_fail("%s needs Python 3.10 or later, but cannot run %s: %s", argv[0], words[0],
                 strerror(errno));
}
