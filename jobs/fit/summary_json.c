#include "base/json.h"
#include "jobs/fit/summary.h"
#include "jobs/fit/wording.h"

static json_t *row_json(const Node *node, size_t row) {
  json_t *states = json_object();
  for (int k = 0; k < node->n_parents; k++)
    json_object_set_new(states, node_parent_name(node, k),
                        json_text(node->parents[k]->states[node_parent_state(node, row, k)]));
  return states;
}

// It is named even where the node has only one.
static const char *estimated_step(const Model *model, const Parameter *parameter) {
  return parameter->step == ALL_STEPS
             ? NULL
             : node_step_name(&model->nodes[parameter->node], parameter->step);
}

// Says whose it is. `parameter` is NULL for a constant.
static json_t *parameter_json(const Fit *fit, const Node *node, const Parameter *parameter,
                              const char *name, size_t row) {
  const char *shared = parameter ? parameter->shared : NULL;
  json_t *entry =
      json_pack("{ss? ss? ss ss?}", "node", shared ? NULL : node->name, "shared", shared,
                "parameter", name, "group", parameter ? parameter->group : NULL);
  if (parameter && parameter->kind == PARAMETER_TABLE)
    json_object_set_new(entry, "row", row_json(node, row));
  else if (parameter)
    json_object_update_new(entry,
                           json_pack("{ss? ss?}", "step", estimated_step(&fit->model, parameter),
                                     "parent", parameter_parent(&fit->model, parameter)));
  return entry;
}

static json_t *estimate_json(const void *fit, size_t index) {
  const Estimate *e = &g_array_index(((const Fit *)fit)->estimates, Estimate, index);
  json_t *entry = parameter_json(fit, e->node, e->parameter, parameter_name(e->parameter), e->row);
  if (e->parameter->kind == PARAMETER_TABLE)
    json_object_set_new(entry, "state", json_text(e->node->states[e->state]));
  g_autoptr(GString) name = g_string_new(NULL);
  estimate_append_name(name, fit, e);
  json_object_update_new(entry, json_pack("{so so so sb so}", "before", json_double(e->before),
                                          "after", json_double(e->after), "se", json_double(e->se),
                                          "ran_off", e->ran_off, "name", json_text(name->str)));
  return entry;
}

static json_t *held_json(const void *fit, size_t index) {
  const Held *held = &g_array_index(((const Fit *)fit)->held, Held, index);
  json_t *entry =
      parameter_json(fit, held->node, held->parameter, held_parameter_name(held), held->row);
  g_autoptr(GString) reason = g_string_new(NULL);
  held_append_reason(reason, fit, held);
  json_object_update_new(
      entry, json_pack("{so ss}", "value", json_double(held->value), "reason", reason->str));
  return entry;
}

void fit_keep_warnings(Diagnostics *kept, const Diagnostics *from) {
  for (size_t i = 0; i < from->count; i++) {
    const Diagnostic *d = from->items[i];
    if (d->severity != SEVERITY_ERROR && d->code != CODE_UNCALIBRATED)
      diag_add_at(kept, d->severity, NULL, 0, d->code, "%s", d->message);
  }
}

static void add_warning(json_t *list, const char *code, const char *node, const char *message) {
  json_array_append_new(
      list, json_pack("{ss ss? so}", "code", code, "node", node, "message", json_text(message)));
}

static json_t *warnings_json(const Fit *fit, const Diagnostics *others) {
  json_t *list = json_array();
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < others->count; i++)
    add_warning(list, explanations[others->items[i]->code].name, NULL, others->items[i]->message);
  for (guint i = 0; i < fit->falls->len; i++) {
    const Fall *fall = &g_array_index(fit->falls, Fall, i);
    fall_append(g_string_truncate(text, 0), fall);
    add_warning(list, fall->is_reversed ? "reversed" : "falling", fall->node->name, text->str);
  }
  for (guint i = 0; i < fit->estimates->len; i++) {
    const Estimate *e = &g_array_index(fit->estimates, Estimate, i);
    if (!e->is_singular)
      continue;
    estimate_append_name(g_string_truncate(text, 0), fit, e);
    add_warning(list, "singular", e->parameter->shared ? NULL : e->node->name,
                g_string_append(text, " has no standard error, since " SINGULAR_REASON)->str);
  }
  return list;
}

static json_t *entry_of(const void *list, size_t index) {
  return json_incref(json_array_get(list, index));
}

static json_t *unreached_json(const void *context, size_t index) {
  const Fit *fit = context;
  Answer answer = g_array_index(fit->unreached, Answer, index);
  const Node *node = &fit->model.nodes[answer.node];
  return json_pack("{ss ss}", "node", node->name, "state", node->states[answer.state]);
}

static json_t *thin_row_json(const void *fit, size_t index) {
  const ThinRow *thin = &g_array_index(((const Fit *)fit)->thin_rows, ThinRow, index);
  return json_pack("{ss so so}", "node", thin->node->name, "row", row_json(thin->node, thin->row),
                   "cases", json_double(thin->cases));
}

static json_t *overview_json(const Fit *fit) {
  json_t *objective = json_array();
  for (guint i = 0; i < fit->objective->len; i++)
    json_array_append_new(objective, json_double(g_array_index(fit->objective, double, i)));
  g_autoptr(GString) prior = g_string_new(NULL);
  prior_append(prior, fit);
  return json_pack("{sb si so sI so so so so ss si si so}", "converged", fit->converged,
                   "iterations", (int)fit->objective->len, "people", json_double(fit->cases),
                   "free_parameters", (json_int_t)fit->n_free, "loglik", json_double(fit->loglik),
                   "loglik_before", json_double(fit->loglik_before), "aic", json_double(fit->aic),
                   "bic", json_double(fit->bic), "prior", prior->str, "starts", fit->starts,
                   "starts_at_best", fit->starts_at_best, "objective", objective);
}

void fit_append_json(GString *out, const Fit *fit, const Diagnostics *warnings) {
  g_string_append_c(out, '{');
  json_append(out, overview_json(fit), JSON_EMBED);
  json_append_lines(g_string_append(out, ",\n\"parameters\": "), fit->estimates->len, estimate_json,
                    fit);
  json_append_lines(g_string_append(out, ",\n\"unreached_states\": "), fit->unreached->len,
                    unreached_json, fit);
  json_append_lines(g_string_append(out, ",\n\"thin_rows\": "), fit->thin_rows->len, thin_row_json,
                    fit);
  json_append_lines(g_string_append(out, ",\n\"held\": "), fit->held->len, held_json, fit);
  json_t *list = warnings_json(fit, warnings);
  json_append_lines(g_string_append(out, ",\n\"warnings\": "), json_array_size(list), entry_of,
                    list);
  json_decref(list);
  g_string_append(out, "}\n");
}
