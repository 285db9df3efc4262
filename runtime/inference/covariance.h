// The posterior covariance of one person's complete-data score.
#pragma once

#include "runtime/inference/slopes.h"

enum { DIRECTIONS = 16 }; // parameters that go through a person's tree together

// One thread's room to work.
typedef struct Covariance Covariance;

// For plans of at most `cells`.
Covariance *covariance_new(const NetworkScores *scores, size_t cells);
size_t covariance_bytes(const NetworkScores *scores, size_t cells);
void covariance_free(Covariance *covariance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Covariance, covariance_free)

// The columns c for which c / DIRECTIONS % count == index. No entry depends on how they are cut.
typedef struct {
  size_t index, count;
} Stripe;

// Adds the covariance, times the person's weight, to those columns of a square matrix, on and above
// the diagonal. Entries below it may be spoilt. Someone whose responses are impossible adds
// nothing.
void covariance_add(Covariance *covariance, const Plan *plan, const Person *person, Stripe stripe,
                    double *matrix);
