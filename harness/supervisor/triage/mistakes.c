#include "supervisor/triage/mistakes.h"

#include "supervisor/process/collector.h"
#include "supervisor/triage/needs.h"
#include "trace/trace.h"

#include <stdlib.h>

static struct sc_ingredients unlawful_ingredients(const struct sc_offer *offer)
{
    struct sc_ingredients unlawful = {0};
    for (uint32_t path = 0; path < sc_offer_count(offer, SC_PATH_NAMES); path++)
        if (offer->paths[path].flags & SC_NO_BARRIER)
            sc_add_ingredient(&unlawful, SC_PATH_INGREDIENTS + path);
    for (uint32_t shape = 0; shape < sc_offer_count(offer, SC_SHAPE_NAMES); shape++)
        if (offer->shapes[shape].traits & SC_UNREGISTERED_STACK)
            sc_add_ingredient(&unlawful, SC_SHAPE_INGREDIENTS + shape);
    return unlawful;
}

enum blame mistakes_assign_blame(struct runner *runner, struct incident *incident)
{
    enum blame blame = incident_blame(&runner->ending);
    if (blame == BLAME_COLLECTOR || blame == BLAME_PROGRAM)
        incident_capture(incident, runner);
    if (blame != BLAME_PROGRAM)
        return blame;

    const struct sc_offer *offer = &runner->collector->offer;
    struct sc_ingredients unlawful = unlawful_ingredients(offer);
    sc_ops lawful = {0};
    needs_take_out(&lawful, &incident->ops, offer, &unlawful, true);
    incident_free(incident);
    sc_trace_end(&lawful);
    struct runner *spare = runner_spare(runner);
    runner_begin_replay(spare, runner->collector, &lawful);
    sc_set_text(spare->job.source, "%s", runner->job.source);
    spare->job.is_lenient = true;
    if (incident_blame(runner_run(spare)) == BLAME_COLLECTOR) {
        blame = BLAME_COLLECTOR;
        incident_capture(incident, spare);
    }
    free(lawful.items);
    return blame;
}
