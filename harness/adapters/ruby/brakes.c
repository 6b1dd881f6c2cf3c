/* Makes steps of marking end inside the program's graph.
 *
 * A step marks thousands of objects, and no setting lowers that. But the adapter allocates as many
 * to bring the step about. So a brake spends the rest of a step on that garbage: each piece marks
 * the next, until Ruby ends the step. */
#include "cruby.h"

/* What is marked survives the cycle, so without a limit the heap would grow with each one. */
enum { MOST_BALLAST = 8192 };

/* Ruby has pages for five steps of marking, after the one that takes the roots. The last is left
 * free, so that it ends with all of a small graph traced. */
enum { MOST_BRAKES = 4, HOLDERS_PER_BRAKE = 3 };

/* No root. Nothing is freed or moved before marking ends, and then the list is forgotten. */
static VALUE ballast[MOST_BALLAST];
static size_t ballast_count;

/* A piece's data is the address of one of these: the step in which it goes on to the next. */
static char any_step, steps[2];
static char *this_step;                      /* NULL outside a step that the program asked for */
static unsigned holders_traced, brakes_used; /* in this cycle */

static void mark_ballast(char *step)
{
    if (!this_step || ballast_count == 0)
        return;
    VALUE piece = ballast[--ballast_count];
    RTYPEDDATA_DATA(piece) = step;
    rb_gc_mark(piece);
}

static void brake(void)
{
    if (this_step && brakes_used++ < MOST_BRAKES)
        mark_ballast(this_step);
}

static void on_mark(void *step)
{
    if (step == this_step)
        mark_ballast(this_step);
    else if (step == &any_step)
        brake();
}

void cruby_brake_later(void)
{
    mark_ballast(&any_step);
}

void cruby_brake_after_holder(void)
{
    if (this_step && ++holders_traced % HOLDERS_PER_BRAKE == 0)
        brake();
}

void cruby_allocate_garbage(void)
{
    /* Unprotected, or an old holder would make it old. */
    static const rb_data_type_t type = {.wrap_struct_name = "ballast",
                                        .function = {.dmark = on_mark},
                                        .flags = RUBY_TYPED_FREE_IMMEDIATELY};
    if (this_step && ballast_count < MOST_BALLAST) {
        VALUE piece = TypedData_Wrap_Struct(0, &type, NULL);
        if (this_step) /* that may have ended the marking */
            ballast[ballast_count++] = piece;
    } else {
        rb_ary_new();
    }
}

void cruby_set_braking(bool on)
{
    static unsigned count;
    this_step = on ? &steps[count++ % 2] : NULL;
}

void cruby_release_brakes(void)
{
    this_step = NULL;
    ballast_count = holders_traced = brakes_used = 0;
}
