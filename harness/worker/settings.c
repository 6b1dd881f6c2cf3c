/* Which of the adapter's settings this worker starts with. */
#include "base/random.h"
#include "worker/worker.h"

#include <sys/param.h>

/* Half of a search's batches, the first among them, have the default. */
static uint32_t setting_for_batch(const struct sc_offer *offer, const struct sc_job *job)
{
    uint64_t batch = job->first_program / SC_BATCH_PROGRAMS, luck = sc_mix(batch + job->seed);
    uint32_t others = sc_other_settings(offer);
    return batch && others && luck % 2 ? sc_bit_in_turn(others, luck / 2) : 0;
}

static uint32_t setting_for_job(const struct sc_engine *engine)
{
    const struct sc_channel *channel = engine->channel;
    if (channel->job.kind == SC_JOB_FUZZ)
        return setting_for_batch(&engine->offer, &channel->job);
    if (channel->progress.written && channel->journal[0].kind == SC_OP_SETTING)
        return channel->journal[0].name;
    return channel->job.setting;
}

unsigned sc_setting(const struct sc_setting *settings)
{
    struct sc_engine *engine = sc_process_engine();
    struct sc_offer *offer = &engine->offer;
    const char *names[SC_MAX_SETTINGS + 2] = {0};
    unsigned count = 0;
    for (; count <= SC_MAX_SETTINGS && settings[count].name; count++)
        names[count] = settings[count].name;
    if (!count || sc_offer_count(offer, SC_SETTING_NAMES))
        sc_fatal("sc_setting takes a list of at least one setting, and is called once");

    /* One that the user has fixed is the only one on offer. */
    unsigned first = sc_option("setting", names);
    count = sc_is_option_given("setting") ? 1 : count;
    for (unsigned i = 0; i < count; i++) {
        sc_declare_name(offer, SC_SETTING_NAMES, names[first + i], SC_MAX_SETTINGS);
        offer->limited_settings |= (uint32_t)(settings[first + i].heap_limit != 0) << i;
        offer->automatic_settings |= (uint32_t)settings[first + i].is_for_automatic << i;
    }
    offer->setting = MIN(setting_for_job(engine), count - 1);
    offer->heap_limit = settings[first + offer->setting].heap_limit;
    return first + offer->setting;
}
