/* A control is a case that shows, for one collector, that the harness would see a kind of loss. A
 * pass counts only with the controls that it depends on. Each runs once, when it is first needed.
 */
#pragma once

#include "supervisor/trials/trial.h"

/* Makes a pass inconclusive if a control is lacking. It uses the runner for jobs of its own. */
void controls_review(struct trial *trial, struct runner *runner);
/* For programs that are no case: why the harness would not see their losses; or empty. */
struct sc_error controls_doubt(const struct collector *collector, bool ran_minors);
