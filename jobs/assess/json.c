#include "base/json.h"
#include "base/number.h"
#include "jobs/assess/results.h"

#include <math.h>

enum { LISTED_PAIRS = 20, CURVE_DIGITS = 6 };

static json_t *numbers_json(const double *numbers, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++)
    json_array_append_new(list, json_double(numbers[i]));
  return list;
}

static json_t *by_skill_json(const Assessment *a, const double *numbers) {
  json_t *object = json_object();
  for (int i = 0; i < a->n_skills; i++)
    json_object_set_new(object, a->skills[i].node->name, json_double(numbers[i]));
  return object;
}

static json_t *finding_json(const void *context, size_t index) {
  const Results *results = context;
  const Finding *finding = &g_array_index(results->findings, Finding, index);
  Span span = finding_span(results, finding);
  return json_pack("{ss ss? so so so so}", "kind", finding->kind, "node",
                   finding->node ? finding->node->name : NULL, "file",
                   json_text(span.source ? span.source->path : NULL), "line",
                   span.source ? json_integer(span_line(span)) : json_null(), "message",
                   json_text(finding->message), "hint", json_text(finding->hint));
}

static json_t *confusion_json(const SkillQuality *skill) {
  size_t n_states = (size_t)skill->node->n_states;
  json_t *rows = skill->confusion ? json_array() : json_null();
  for (size_t s = 0; skill->confusion && s < n_states; s++)
    json_array_append_new(rows, numbers_json(skill->confusion + s * n_states, (int)n_states));
  return rows;
}

static json_t *precision_json(const SkillQuality *skill) {
  json_t *list = skill->precision ? json_array() : json_null();
  for (int s = skill->node->n_states - 1; skill->precision && s >= 0; s--)
    if (skill->precision[s].share > 0)
      json_array_append_new(list,
                            json_pack("{so so so}", "eap", json_double(skill->node->values[s]),
                                      "share", json_double(skill->precision[s].share), "sd",
                                      json_double(skill->precision[s].sd)));
  return list;
}

static json_t *skill_json(const void *context, size_t index) {
  const SkillQuality *skill = &((const Assessment *)context)->skills[index];
  return json_pack("{ss si so so so so so so so so so so}", "name", skill->node->name, "items",
                   skill->n_items, "reliability", json_double(skill->reliability), "mean",
                   json_double(skill->mean), "sd", json_double(skill->sd), "error",
                   json_double(skill->error), "accuracy", json_double(skill->accuracy), "kappa",
                   json_double(skill->kappa), "lambda", json_double(skill->lambda), "states",
                   skill->confusion ? json_texts(skill->node->states, skill->node->n_states)
                                    : json_null(),
                   "confusion", confusion_json(skill), "precision", precision_json(skill));
}

// Curves are most of the text for a large bank, so they are written without Jansson.

static void append_shares(GString *out, const char *key, const double *shares, int count) {
  g_string_append(g_string_append(g_string_append(out, ", \""), key), "\": [");
  for (int s = 0; s < count; s++)
    number_append(g_string_append(out, s ? ", " : ""), shares[s], CURVE_DIGITS);
  g_string_append_c(out, ']');
}

static void append_point(GString *out, const Node *node, const CurvePoint *point) {
  g_string_append(out, point->states ? "{\"parents\": {" : "{\"parents\": null");
  for (int k = 0, listed = 0; point->states && k < node->n_parents; k++)
    if (point->states[k] >= 0) {
      json_append_text(g_string_append(out, listed++ ? ", " : ""), node->parents[k]->name);
      json_append_text(g_string_append(out, ": "), node->parents[k]->states[point->states[k]]);
    }
  g_string_append(out, point->states ? "}, \"theta\": " : ", \"theta\": ");
  number_append(out, point->theta, CURVE_DIGITS);
  number_append(g_string_append(out, ", \"n\": "), point->n, CURVE_DIGITS);
  append_shares(out, "observed", point->observed, node->n_states);
  append_shares(out, "expected", point->expected, node->n_states);
  append_shares(out, "low", point->low, node->n_states);
  append_shares(out, "high", point->high, node->n_states);
  g_string_append_c(out, '}');
}

static void append_item(GString *out, const Assessment *a, const ItemFit *item) {
  json_t *entry =
      json_pack("{ss so so so sb sb sb so so so so so}", "name", item->node->name, "n",
                json_double(item->n), "information", by_skill_json(a, item->information), "misfit",
                json_double(item->misfit), "flagged", item->flagged, "reversed", item->reversed,
                "set_aside", item->set_aside, "observed", json_double(item->observed), "expected",
                json_double(item->expected), "discrimination", json_double(item->discrimination),
                "impossible", json_double(item->impossible), "states",
                json_texts(item->node->states, item->node->n_states));
  json_append(g_string_append_c(out, '{'), entry, JSON_EMBED);
  g_string_append(out, ", \"curve\": [");
  for (int k = 0; k < item->n_points; k++)
    append_point(g_string_append(out, k ? ", " : ""), item->node, &item->curve[k]);
  g_string_append(out, "]}");
}

static json_t *dif_json(const void *context, size_t index) {
  const Dif *dif = &((const Assessment *)context)->difs[index];
  json_t *states = json_array();
  for (int s = 0; s < dif->group->n_states; s++)
    if (dif->scores[s].n > 0)
      json_array_append_new(states, json_pack("{ss so so so}", "state", dif->group->states[s], "n",
                                              json_double(dif->scores[s].n), "observed",
                                              json_double(dif->scores[s].observed), "expected",
                                              json_double(dif->scores[s].expected)));
  static const char *const kinds[2][2] = {{"harder", "easier"}, {"flatter", "steeper"}};
  return json_pack("{ss ss so sb ss ss so}", "item", dif->item->node->name, "group",
                   dif->group->name, "size", json_double(dif->size), "flagged", dif->flagged,
                   "state", dif->group->states[dif->state], "kind",
                   kinds[dif->in_slope][dif->is_higher], "states", states);
}

static json_t *group_json(const void *context, size_t index) {
  const Assessment *a = context;
  const GroupSummary *group = &a->groups[index];
  json_t *states = json_array();
  for (int s = 0; s < group->node->n_states; s++) {
    const GroupState *state = &group->states[s];
    json_array_append_new(states,
                          json_pack("{ss so so so sb}", "state", group->node->states[s], "n",
                                    json_double(state->n), "means", by_skill_json(a, state->means),
                                    "lead", json_double(state->lead), "flagged", state->flagged));
  }
  return json_pack("{ss so}", "name", group->node->name, "states", states);
}

static json_t *pair_json(const void *context, size_t index) {
  const Assessment *a = context;
  const ItemPair *pair = &a->pairs[index];
  return json_pack("{ss ss so sb so so so}", "a", a->items[pair->a].node->name, "b",
                   a->items[pair->b].node->name, "residual", json_double(pair_residual(pair)),
                   "flagged", pair->flagged, "n", json_double(pair->n), "observed",
                   json_double(pair->observed), "implied", json_double(pair->implied));
}

static json_t *form_json(const void *context, size_t index) {
  const Assessment *a = context;
  const Form *form = &a->forms[index];
  return json_pack("{ss si so}", "label", form->label, "items", form->n_items, "reliability",
                   by_skill_json(a, form->reliability));
}

static GString *add_key(GString *out, const char *key) {
  g_string_append_printf(out, ",\n\"%s\": ", key);
  return out;
}

void assessment_append_json(GString *out, const Results *results) {
  const Assessment *a = results->assessment;
  g_string_append_c(out, '{');
  json_append(out,
              json_pack("{sb so so so so}", "simulated", a->simulated, "label", json_text(a->label),
                        "people", json_double(a->people), "effective_people",
                        json_double(a->effective_people), "srmsr", json_double(a->srmsr)),
              JSON_EMBED);
  json_append_lines(add_key(out, "findings"), results->findings->len, finding_json, results);
  json_append_lines(add_key(out, "skills"), (size_t)a->n_skills, skill_json, a);
  g_string_append_c(add_key(out, "items"), '[');
  for (int i = 0; i < a->n_items; i++)
    append_item(g_string_append(out, i ? ",\n  " : "\n  "), a, &a->items[i]);
  g_string_append(out, "\n]");
  json_append_lines(add_key(out, "dif"), a->n_difs, dif_json, a);
  json_append_lines(add_key(out, "groups"), (size_t)a->n_groups, group_json, a);
  size_t listed = MIN(a->n_pairs, LISTED_PAIRS);
  while (listed < a->n_pairs && a->pairs[listed].flagged)
    listed++;
  json_append_lines(add_key(out, "pairs"), listed, pair_json, a);
  json_append_lines(add_key(out, "forms"), (size_t)a->n_forms, form_json, a);
  g_string_append(out, "}\n");
}
