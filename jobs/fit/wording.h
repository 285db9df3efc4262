// A fit's findings in words, for both the summary and the JSON.
#pragma once

#include "runtime/estimation/fit.h"

// A node's name, or that of a shared number.
static inline const char *parameter_owner(const Model *model, const Parameter *parameter) {
  return parameter->shared ? parameter->shared : model->nodes[parameter->node].name;
}

// With the language's brackets: "beta[Full](Reading)", or "table(Reading: High)[Full]".
void estimate_append(GString *out, const Fit *fit, const Estimate *estimate);

// The same after its owner, so that no other estimate is called so: "Q1 beta[Full](Reading)".
void estimate_append_name(GString *out, const Fit *fit, const Estimate *estimate);

// A scale is held as such, also where the source has `r2`.
const char *held_parameter_name(const Held *held);
void held_append(GString *out, const Fit *fit, const Held *held);
void held_append_reason(GString *out, const Fit *fit, const Held *held);

// A sentence that starts with the node's name.
void fall_append(GString *out, const Fall *fall);

void prior_append(GString *out, const Fit *fit);

static inline bool fit_has_prior(const Fit *fit) {
  return fit->most_weight > 0 || fit->has_unlearnt_prior;
}

#define SINGULAR_REASON "the responses do not tell it from other parameters"
