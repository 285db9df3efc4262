// What a person's other responses predict for one of them.
//
// The posterior of an item's parents, divided by the likelihood of the response, is their posterior
// without it. So one inference a person serves all items. Under the model, the difference between a
// response and that prediction has a mean of 0 and a known variance, however short the test is.
#pragma once

#include "runtime/assessment/predictor.h"
#include "runtime/inference/beliefs.h"

enum { UNCERTAIN = -1, UNKNOWN_GROUP = -1 };

typedef struct {
  int item;              // among the assessment's
  int state;             // or UNCERTAIN for a likelihood
  const double *shares;  // of an uncertain one, by state: its posterior
  const double *chances; // by state, as predicted
  const double *points;  // by point of the item's curve: how likely the person is to be there
  double theta;          // the mean of the item's parents' theta
  double score, expected, variance;

  // Of a doubted item, and else NULL: the gradient of the log-likelihood, were each of its states
  // made likelier, or its score made to rise faster with theta, or made higher at each point.
  const double *gradient;
} Prediction;

static inline int gradient_length(const ItemFit *item) {
  return item->node->n_states + 1 + item->n_points;
}

// One thread's room to work.
typedef struct PredictionRoom PredictionRoom;

PredictionRoom *prediction_room_new(Arena *owner, const Predictor *predictor);

// For the person whom `beliefs` have turned to, whose weight must be 1. `groups` holds their state
// of each of the assessment's. Fills `out` for each response to an item, and returns how many.
size_t predict(PredictionRoom *room, Beliefs *beliefs, const Person *person, const int *groups,
               Arena *arena, Prediction *out);

// Predictions that are equal differ by rounding, and in a way that follows the response. So people
// are sorted into classes by this, which puts all that are near a round bound on it.
static inline double without_noise(double x) {
  return (float)x;
}

// A response that is predicted to be less likely is one that the model rules out.
#define RULED_OUT 1e-13
