/* The starter's adapter with a port of binary-trees, whose steps only work out their answers. Its
 * option spoils the port. */
#define sc_adapter_main starter_main
#include "starter/adapter.c" // NOLINT(bugprone-suspicious-include)
#undef sc_adapter_main

#include <string.h>
#include <sweepcheck/port.h>

void sc_adapter_main(void);

enum { NONE, WRONG_WHEN_COLD, WRONG_WHEN_WARM, LACKS_A_STEP, ILL_NAMED };
static unsigned flaw;
static uint32_t kept_depth, laps;

static uint32_t build_and_count(uint32_t depth, uint32_t trees)
{
    return trees * ((2U << depth) - 1);
}

static uint32_t keep(uint32_t depth, uint32_t unused)
{
    (void)unused;
    kept_depth = depth;
    return 0;
}

static uint32_t finish(uint32_t first, uint32_t second)
{
    (void)first, (void)second;
    laps++;
    bool is_wrong = (flaw == WRONG_WHEN_COLD && laps == 1) || (flaw == WRONG_WHEN_WARM && laps > 5);
    return build_and_count(kept_depth, 1) + is_wrong;
}

static struct step {
    const char *name;
    uint32_t (*take)(uint32_t first, uint32_t second);
} steps[] = {{"keep", keep}, {"buildAndCount", build_and_count}, {"finish", finish}, {0}};

static void *find(void *context, const char *program, const char *name)
{
    (void)context;
    for (struct step *step = steps + (flaw == LACKS_A_STEP); step->name; step++)
        if (strcmp(program, "BinaryTrees") == 0 && strcmp(name, step->name) == 0)
            return step;
    return NULL;
}

static uint32_t call(void *context, void *step, uint32_t first, uint32_t second)
{
    (void)context;
    return ((struct step *)step)->take(first, second);
}

void sc_adapter_main(void)
{
    flaw = sc_option("flaw", (const char *[]){"none", "wrong-when-cold", "wrong-when-warm",
                                              "lacks-a-step", "ill-named", NULL});
    sc_offer_port(
        &(struct sc_port){flaw == ILL_NAMED ? "a \"tongue\"" : "Toy#", "toycalls", find, call});
    starter_main();
}
