// How good an assessment is: what its scores are worth, and where responses contradict its model.
// docs/assess.md gives the methods. A number that cannot be worked out is NAN.
//
// A score is a state's rank as a share of the highest, from 0 to 1.
#pragma once

#include "base/run.h"
#include "runtime/inference/store.h"

// What must be reached to matter.
#define LEAST_MISFIT 0.05
#define LEAST_DIF 0.05
#define LEAST_PAIR_RESIDUAL 0.1
#define LEAST_RELIABILITY 0.7
#define LEAST_FORM_GAP 0.1
#define LEAST_INFORMATION 0.01

// The people whose EAP is nearest to one state of a grid.
typedef struct {
  double share, sd;
} Precision;

typedef struct {
  const Node *node;
  int n_items;                         // that are its children, and have responses
  double responses;                    // to those, by a person on average
  double reliability, mean, sd, error; // of the EAPs; the last is the root mean posterior variance
  double accuracy, kappa, lambda;
  double *confusion;    // shares, with a row a true state and a column a mode; NULL for a grid
  Precision *precision; // by state; NULL but for a grid
} SkillQuality;

// People count towards a point by how likely their other responses make it.
typedef struct {
  const int *states; // by parent, with -1 for a group; NULL where the point is a band of theta
  double theta, n;
  double *observed, *expected, *low, *high; // by state: shares, and a 95% interval of the observed
} CurvePoint;

typedef struct {
  const Node *node;
  double n;
  double *information; // by skill, in bits
  int n_points;
  CurvePoint *curve; // the weakest first
  double misfit;
  double observed, expected; // mean scores
  double steepness;          // the observed rise in score, as a multiple of the expected
  double discrimination;     // the correlation of the score with the parents' theta
  double impossible;         // how many gave a response that their others rule out
  bool flagged, reversed;
  bool set_aside; // it is so far off that the other items were judged without it
} ItemFit;

typedef struct {
  double n, observed, expected; // mean scores
} GroupScore;

typedef struct {
  const ItemFit *item;
  const Node *group;
  GroupScore *scores; // by the group's state
  int state;          // that differs most from the rest,
  double size;        // and by how much
  bool in_slope;      // whether it is in the rise of the score, and not in its level
  bool is_higher, flagged;
} Dif;

typedef struct {
  double n;
  double *means; // by skill: of the EAPs
  double lead;   // over the other states, beyond the model's, in the median item's score
  bool flagged;
} GroupState;

typedef struct {
  const Node *node;
  GroupState *states;
} GroupSummary;

typedef struct {
  int a, b; // among the items
  double n, observed, implied;
  bool flagged;
} ItemPair;

static inline double pair_residual(const ItemPair *pair) {
  return pair->observed - pair->implied;
}

// The items with one label, taken alone.
typedef struct {
  const char *label;
  int n_items;
  double *reliability; // by skill
  bool *is_parent;     // by skill: whether one of the items is its child
} Form;

typedef struct {
  const Model *model;
  const char *label; // or NULL
  bool simulated;    // if so, nothing is said of fit
  double people, effective_people;

  int n_skills, n_items, n_groups, n_forms;
  SkillQuality *skills; // the top-level ones
  ItemFit *items;
  GroupSummary *groups; // those that were observed
  Form *forms;

  size_t n_difs, n_pairs;
  Dif *difs;       // by item
  ItemPair *pairs; // the flagged first, and then by falling size
  double srmsr;

  Arena arena;
} Assessment;

// These return NULL after an error, or if the run was cancelled. A `label` that is not NULL keeps
// only the items that have it.

Assessment *assess_responses(Run *run, const Store *store, const char *label);

// Simulates `people`; or for 0, as many as take no more than a few seconds.
Assessment *assess_design(Run *run, const Model *model, const char *label, size_t people,
                          uint64_t seed);

void assessment_free(Assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)

// The labels of items and of their tasks, each once. The array does not own them.
GPtrArray *item_labels(const Model *model);
