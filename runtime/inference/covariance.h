// The posterior covariance of one person's complete-data score.
#pragma once

#include "runtime/inference/slopes.h"

// One thread's room to work.
typedef struct Covariance Covariance;

// For plans of at most `cells`, which the posterior is to make.
Covariance *covariance_new(const NetworkScores *scores, size_t cells, Posterior *posterior,
                           Arena *arena);
size_t covariance_bytes(const NetworkScores *scores, size_t cells);

// Adds the covariance, times the person's weight, to those columns of a square matrix, on and above
// the diagonal. Entries below it may be spoilt. Someone whose responses are impossible adds
// nothing.
void covariance_add(Covariance *covariance, const Person *person, Stripe stripe, double *matrix);

// Adds what is still held back. It must follow the last person for each stripe and matrix.
void covariance_finish(Covariance *covariance, Stripe stripe, double *matrix);
