#include "runtime/tables/validity.h"

#include "runtime/model/numbers.h"
#include "runtime/tables/analysis.h"
#include "runtime/tables/links.h"

#include <math.h>

static bool has_valid_betas(const Step *step) {
  int present = 0, count = step_beta_count(step);
  for (int i = 0; i < count; i++) {
    if (!isfinite(step->beta[i]) && step->beta[i] != rule_absent_beta(step->rule))
      return false;
    present += isfinite(step->beta[i]) != 0;
  }
  return present == count || (present > 0 && step->alpha[0] > 0);
}

ParameterKind variant_out_of_range(const Node *variant) {
  for (const Step *step = variant->steps; step < variant->steps + variant->n_steps; step++) {
    for (int i = 0; i < step_alpha_count(step); i++)
      if (!(step->alpha[i] >= 0 && isfinite(step->alpha[i])))
        return PARAMETER_ALPHA;
    if (!has_valid_betas(step))
      return PARAMETER_BETA;
  }
  if (variant->link->one_step && !(variant->scale > 0 && isfinite(variant->scale)))
    return PARAMETER_SCALE;
  if (!(variant->guess >= 0 && variant->guess < 1))
    return PARAMETER_GUESS;
  return variant->slip >= 0 && variant->guess + variant->slip < 1 ? PARAMETER_KINDS
                                                                  : PARAMETER_SLIP;
}

static const char *variant_fault(Run *run, const Node *variant, ParameterKind *kind) {
  static const char *const range_faults[] = {
      "has a slope that is below 0 or not finite", "has a difficulty that is not finite",
      "has a scale that is not finite and above 0", "has a guess that is no probability below 1",
      "has a slip that is below 0, or that brings guess + slip to 1"};
  *kind = variant_out_of_range(variant);
  if (*kind != PARAMETER_KINDS)
    return range_faults[*kind];
  *kind = PARAMETER_BETA;
  StepRow at;
  if (analysis_find_infinite_z(run, variant, &at))
    return "gets a Z that is not finite from its rule";
  if (analysis_find_improper_z(run, variant, &at))
    return "gets a Z that is no probability, as directLink needs";
  if (variant->link->parallel && analysis_find_crossing(run, variant, &at))
    return "has curves that cross or touch";
  return NULL;
}

bool variant_is_valid(const Node *variant) {
  ParameterKind kind;
  return !variant_fault(NULL, variant, &kind);
}

const char *node_fault(Run *run, Arena *arena, const Node *node, ParameterKind *kind) {
  for (int v = 0; v < node_variant_count(node); v++) {
    const char *fault = variant_fault(run, node_variant(node, v), kind);
    if (!fault)
      continue;
    GString *text = g_string_new(fault);
    variant_append(g_string_append(text, node->n_groups ? " for " : ""), node, v);
    return arena_take(arena, text);
  }
  return NULL;
}
