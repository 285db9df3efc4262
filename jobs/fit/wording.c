#include "jobs/fit/wording.h"

#include "base/number.h"

void estimate_append(GString *out, const Fit *fit, const Estimate *estimate) {
  parameter_append(out, &fit->model, estimate->parameter);
  if (estimate->parameter->kind == PARAMETER_TABLE) {
    node_append_row(out, estimate->node, estimate->row);
    g_string_append_printf(out, "[%s]", estimate->node->states[estimate->state]);
  }
}

void estimate_append_name(GString *out, const Fit *fit, const Estimate *estimate) {
  g_string_append_printf(out, "%s ", parameter_owner(&fit->model, estimate->parameter));
  estimate_append(out, fit, estimate);
}

static void parameter_append_whole(GString *out, const Model *model, const Parameter *parameter) {
  g_string_append(out, parameter_owner(model, parameter));
  if (!parameter->shared)
    parameter_append(g_string_append_c(out, ' '), model, parameter);
}

static bool stands_for_scale(const Held *held) {
  return held->parameter->spelling == SPELLING_R2 && held->value != held->parameter->value;
}

const char *held_parameter_name(const Held *held) {
  return !held->parameter || stands_for_scale(held) ? parameter_names[held->kind]
                                                    : parameter_name(held->parameter);
}

void held_append(GString *out, const Fit *fit, const Held *held) {
  const Parameter *parameter = held->parameter;
  if (!parameter || stands_for_scale(held))
    g_string_append_printf(out, "%s %s", held->node->name, held_parameter_name(held));
  else
    parameter_append_whole(out, &fit->model, parameter);
  if (held->kind == PARAMETER_TABLE)
    node_append_row(out, held->node, held->row);
  else
    g_string_append_printf(out, parameter ? " = %s" : ", %s", number_text(held->value, 6).text);
}

void held_append_reason(GString *out, const Fit *fit, const Held *held) {
  static const char *const reasons[] = {
      [HELD_REDUNDANT] = "any change of it can be undone by others, such as ",
      [HELD_LOCATION] = "it sets the origin of the skill, which has none of its own",
      [HELD_UNIT] = "it sets the unit of the skill, which has none of its own",
      [HELD_UNINFORMED] = "no response bears on it",
      [HELD_IMPOSSIBLE] = "these states of the parents cannot occur together",
      [HELD_CONSTANT] = "it is a constant beside a shared number"};
  g_string_append(out, reasons[held->reason]);
  if (held->partner)
    parameter_append_whole(out, &fit->model, held->partner);
}

void fall_append(GString *out, const Fall *fall) {
  const Node *node = fall->node;
  if (fall->opposite) {
    g_string_append_printf(out,
                           "%s looks reversed: people who do well on %s and the items like it do "
                           "worse on it; check the keys and the order of states of both",
                           node->name, fall->opposite->name);
    return;
  }
  if (fall->is_reversed && node->kind == NODE_SKILL) {
    g_string_append_printf(out,
                           "%s looks reversed: it falls as %s rises; check the keys and the order "
                           "of states of the items of both",
                           node->name, node_parent_name(node, fall->parent));
    return;
  }
  if (fall->is_reversed) {
    g_string_append_printf(out,
                           "%s looks reversed: people high on %s score %.0f%% on it, and those low "
                           "score %.0f%%; check its key and the order of its states",
                           node->name, node_parent_name(node, fall->parent), 100 * fall->higher,
                           100 * fall->lower);
    return;
  }
  g_string_append_printf(out, "%s falls with %s: %s%s has %.3f in ", node->name,
                         node_parent_name(node, fall->parent), node->states[fall->state],
                         fall->state > 0 ? " or better" : "", fall->higher);
  node_append_row(out, node, fall->higher_row);
  g_string_append_printf(out, ", but %.3f in ", fall->lower);
  node_append_row(out, node, fall->lower_row);
}

void prior_append(GString *out, const Fit *fit) {
  if (!fit_has_prior(fit))
    g_string_append(out, "none");
  if (fit->most_weight > 0) {
    g_string_append(out, "what is written, as ");
    if (fit->least_weight < fit->most_weight)
      g_string_append_printf(out, "%s to ", number_text(fit->least_weight, 6).text);
    g_string_append_printf(out, "%s case%s a node or written row",
                           number_text(fit->most_weight, 6).text, fit->most_weight == 1 ? "" : "s");
  }
  if (fit->has_unlearnt_prior)
    g_string_append_printf(out, "%sone case for a node's ? rows", fit->most_weight > 0 ? "; " : "");
  if (fit->has_slope_prior)
    g_string_append(out, "; normal on ln alpha beside guess or slip");
}
