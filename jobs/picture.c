#include "jobs/picture.h"

#include "jobs/names.h"
#include "runtime/plots/chart.h"
#include "runtime/plots/diagram.h"

Colour job_read_colour(Job *job, const char *given) {
  Colour colour = DEFAULT_COLOUR;
  if (!given || colour_parse(given, &colour))
    return colour;
  g_autofree char *name = g_utf8_make_valid(given, -1);
  const char *meant = colour_suggest(name);
  if (meant)
    job_fail(job, JOB_REFUSED, "there is no colour '%s'; did you mean '%s'?", name, meant);
  else
    job_fail(job, JOB_MISUSED, "%s takes a CSS name such as teal, or '#rrggbb', not '%s'",
             job_option(job, "color"), name);
  return colour;
}

// Names the "where" options that would be enough.
static bool refuse_large(Job *job, const Excerpt *excerpt, size_t rows) {
  const Node *node = excerpt->node;
  g_autoptr(GString) advice = g_string_new(NULL);
  for (int k = 0; k < node->n_parents; k++) {
    if (!excerpt->kept[k].held)
      continue;
    const char *state = node->parents[k]->states[excerpt->kept[k].states[0]];
    const char *value = arena_printf(&job->arena, "%s=%s", node_parent_name(node, k), state);
    g_string_append_printf(advice, " %s", job->spell(&job->arena, "where", value));
  }
  const char *limit =
      excerpt_has_curves(excerpt)
          ? arena_printf(&job->arena, "%d panels of curves", MAX_CURVE_PANELS)
          : arena_printf(&job->arena, "%d rows and %d cells", MAX_SHOWN_ROWS, MAX_SHOWN_CELLS);
  return job_fail(job, JOB_REFUSED,
                  "'%s' has %zu rows of %d states, and a chart holds %s; draw a slice, as with%s",
                  node->name, rows, node->n_states, limit, advice->str);
}

static bool draw_table(Job *job, GString *svg, const Node *node, char **where, Colour colour) {
  g_autofree Slice *slice = g_new0(Slice, 1);
  if (!job_read_where(job, node, where, slice))
    return false;
  g_auto(Excerpt) excerpt = excerpt_of(node, slice);
  if (excerpt.n_held)
    return refuse_large(job, &excerpt, excerpt.n_wanted);
  chart_append(svg, &excerpt, colour, true);
  return true;
}

bool job_draw(Job *job, GString *svg, const Model *model, const char *name, char **where,
              Colour colour) {
  if (name) {
    const Node *node = job_find_node(job, model, name);
    return node && draw_table(job, svg, node, where, colour);
  }
  if (where)
    return job_fail(job, JOB_MISUSED, "%s needs a NODE", job_option(job, "where"));
  GError *error = NULL;
  return network_append(svg, model, colour, true, &error) || job_fail_file(job, error);
}
