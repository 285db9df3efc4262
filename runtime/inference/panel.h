// The covariance of the score for people with one variable, as in item response theory. It is a sum
// of one square for each likely state, and those of many people are added as one matrix product.
#pragma once

#include "runtime/inference/slopes.h"

typedef struct Panel Panel;

Panel *panel_new(const NetworkScores *scores, Arena *arena);
size_t panel_bytes(const NetworkScores *scores);

// Whether the plan has one variable, and touches so many parameters that zeros are not worth
// skipping.
bool panel_suits(const Panel *panel, const Plan *plan);

// These are as covariance_add and covariance_finish. The posterior has been collected.
void panel_add(Panel *panel, const Posterior *posterior, double weight, Stripe stripe,
               double *matrix);
void panel_flush(Panel *panel, Stripe stripe, double *matrix);
