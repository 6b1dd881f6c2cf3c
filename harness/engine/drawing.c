/* Draws the heap at a violation, for Graphviz. Names need no escaping: see declaration.c. */
#include "engine/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DRAWN = 60 };
static const char blamed[] = ", color=\"#d55e00\", fontcolor=\"#d55e00\", penwidth=2";

struct drawing {
    struct sc_model *model;
    FILE *file;
    sc_object culprit;
    sc_objects objects;
};

static bool is_drawn(struct drawing *drawing, sc_object object)
{
    SC_EACH (other, &drawing->objects)
        if (*other == object)
            return true;
    return false;
}

static void include(struct drawing *drawing, sc_object object)
{
    if (object && drawing->objects.count < MOST_DRAWN && !is_drawn(drawing, object))
        sc_push(&drawing->objects, object);
}

/* The culprit and its path come first, then what is nearest to the roots. */
static void choose_objects(struct drawing *drawing)
{
    struct sc_model *model = drawing->model;
    const sc_visits *visits = &model->search.visits;
    sc_search_must_live(model);
    include(drawing, drawing->culprit);
    for (uint32_t position = 0; position < visits->count; position++)
        if (visits->items[position].object == drawing->culprit)
            for (uint32_t hop = position; hop != SC_NO_PARENT; hop = visits->items[hop].parent)
                include(drawing, visits->items[hop].object);
    SC_EACH (visit, visits)
        include(drawing, visit->object);
}

static void draw_holds(struct drawing *drawing, sc_object stack, uint32_t top_hold)
{
    const struct sc_model *model = drawing->model;
    FILE *file = drawing->file;
    const struct sc_model_hold *holds = model->holds.items;
    for (uint32_t hold = top_hold; hold; hold = holds[hold].below)
        if (is_drawn(drawing, holds[hold].edge.target))
            fprintf(file, "  o%u -> o%u [label=\"%s\"%s];\n", stack, holds[hold].edge.target,
                    sc_offer_name(model->offer, SC_PLACE_NAMES, holds[hold].place),
                    holds[hold].edge.target == drawing->culprit ? blamed : "");
}

static void draw_object(struct drawing *drawing, sc_object object)
{
    const struct sc_model *model = drawing->model;
    FILE *file = drawing->file;
    const struct sc_offer_shape *shape = sc_model_shape(model, object);
    fprintf(file, "  o%u [label=\"#%u %s\\n%s%s\"%s];\n", object, object,
            sc_offer_name(model->offer, SC_SHAPE_NAMES, sc_model_at(model, object)->shape),
            sc_model_tell_age(model, object, model->now).text,
            sc_model_is(model, object, SC_IS_RECLAIMED) ? "\\nreclaimed" : "",
            object == drawing->culprit ? blamed : "");
    unsigned edges = 0;
    for (uint32_t index = 0; index < sc_model_slot_count(model, object); index++) {
        sc_object target = sc_model_edge(model, object, index)->target;
        if (!target || !is_drawn(drawing, target) ||
            (edges++ >= MOST_DRAWN && target != drawing->culprit))
            continue;
        int32_t label = sc_slot_label(shape, index);
        fprintf(file, "  o%u -> o%u [label=\"", object, target);
        if (label < 0)
            fputs(sc_slot_kind(model->offer, label), file);
        else
            fprintf(file, "%d", label);
        fprintf(file, "\"%s%s];\n",
                sc_slot_at(shape, index)->strength == SC_STRONG ? "" : ", style=dashed",
                target == drawing->culprit ? blamed : "");
    }
    draw_holds(drawing, object, sc_model_at(model, object)->top_hold);
}

void sc_draw_heap(struct sc_model *model, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        sc_fatal("%s: %s", path, strerror(errno));
    struct drawing *drawing = &(struct drawing){model, file, model->fault.object, {0}};
    choose_objects(drawing);
    fputs("digraph heap {\n  rankdir=LR;\n  node [shape=box];\n", file);
    if (sc_model_at(model, 0)->top_hold || model->threads.started)
        fprintf(file, "  o0 [label=\"%s\", shape=plaintext];\n",
                model->threads.started ? "threads' stacks" : "main stack");
    draw_holds(drawing, 0, sc_model_at(model, 0)->top_hold);
    for (unsigned thread = 0; thread < SC_MAX_THREADS; thread++)
        draw_holds(drawing, 0, model->threads.parked[thread].top_hold);
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++)
        if (is_drawn(drawing, model->registers[reg]))
            fprintf(file, "  r%u [shape=plaintext];\n  r%u -> o%u;\n", reg, reg,
                    model->registers[reg]);
    SC_EACH (object, &drawing->objects)
        draw_object(drawing, *object);
    fputs("}\n", file);
    free(drawing->objects.items);
    if (fclose(file) != 0)
        sc_fatal("%s: %s", path, strerror(errno));
}
