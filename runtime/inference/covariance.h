// The posterior covariance of one person's complete-data score.
#pragma once

#include "runtime/inference/slopes.h"

// One thread's room to work.
typedef struct Covariance Covariance;

// For plans of at most `cells`.
Covariance *covariance_new(const NetworkScores *scores, size_t cells);
size_t covariance_bytes(const NetworkScores *scores, size_t cells);
void covariance_free(Covariance *covariance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Covariance, covariance_free)

// Adds the covariance, times the person's weight, to those columns of a square matrix, on and above
// the diagonal. Entries below it may be spoilt. Someone whose responses are impossible adds
// nothing.
void covariance_add(Covariance *covariance, const Plan *plan, const Person *person, Stripe stripe,
                    double *matrix);

// Adds what is still held back. It must follow the last person for each stripe and matrix.
void covariance_finish(Covariance *covariance, Stripe stripe, double *matrix);
