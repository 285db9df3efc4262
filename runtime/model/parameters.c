#include "runtime/model/parameters.h"

#include "runtime/tables/formula.h"
#include "runtime/tables/links.h"

#include <math.h>

double spelling_to_setting(Spelling spelling, double written) {
  if (spelling == SPELLING_LOGARITHM)
    return exp(written);
  return spelling == SPELLING_NEGATED ? 0 - written : written;
}

double spelling_from_setting(Spelling spelling, double setting) {
  return spelling == SPELLING_LOGARITHM ? log(setting) : spelling_to_setting(spelling, setting);
}

const char *parameter_name(const Parameter *parameter) {
  static const char *const names[] = {NULL, "ln_alpha", "intercept", "r2"};
  return parameter->spelling ? names[parameter->spelling] : parameter_names[parameter->kind];
}

const char *parameter_step(const Model *model, const Parameter *parameter) {
  const Node *node = &model->nodes[parameter->node];
  return parameter->step == ALL_STEPS || node->n_steps < 2 ? NULL : node->states[parameter->step];
}

const char *parameter_parent(const Model *model, const Parameter *parameter) {
  return parameter->parent == NO_PARENT
             ? NULL
             : node_parent_name(&model->nodes[parameter->node], parameter->parent);
}

void parameter_append(GString *out, const Model *model, const Parameter *parameter) {
  g_string_append(out, parameter_name(parameter));
  if (parameter_step(model, parameter))
    g_string_append_printf(out, "[%s]", parameter_step(model, parameter));
  if (parameter_parent(model, parameter))
    g_string_append_printf(out, "(%s)", parameter_parent(model, parameter));
  if (parameter->group && !parameter->shared)
    g_string_append_printf(out, "[%s]", parameter->group);
}

ParameterKind node_number_kind(const Node *node, int number) {
  int past_steps = number - node_whole_number(node, PARAMETER_SCALE);
  if (past_steps >= 0)
    return (ParameterKind)(PARAMETER_SCALE + past_steps);
  const Step *step = node->steps + node->n_steps - 1;
  while (step->first_number > number)
    step--;
  return number < step_first_number(step, PARAMETER_BETA) ? PARAMETER_ALPHA : PARAMETER_BETA;
}

bool step_number_moves(const Node *node, const Step *step, ParameterKind kind, int slot) {
  bool is_alpha = kind == PARAMETER_ALPHA;
  const Formula *formula = step->rule->formula;
  if (!node->link->derive || (formula && !formula_uses(formula, is_alpha ? OP_ALPHA : OP_BETA)))
    return false;
  if (node->terms && node->terms[step_first_number(step, kind) + slot])
    return true;
  return is_alpha ? step->alpha[slot] != 0 : isfinite(step->beta[slot]);
}

static const Parameter *own_parameter(const Node *node, int number) {
  int index = node->parameter_of[number];
  return index == NO_PARAMETER ? NULL : &node->parameters[index];
}

bool step_shares(const Node *node, const Step *step, ParameterKind kind) {
  for (int slot = 0; slot < step_number_count(step, kind); slot++) {
    const Parameter *parameter = own_parameter(node, step_first_number(step, kind) + slot);
    if (parameter)
      return parameter->step == ALL_STEPS;
  }
  return true;
}

const Parameter *node_parameter(const Node *node, ParameterKind kind) {
  if (!node->parameters || !node->link != (kind == PARAMETER_TABLE))
    return NULL;
  return node->link ? own_parameter(node, node_whole_number(node, kind)) : node->parameters;
}
