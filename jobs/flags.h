// The options of score, simulate, fit and assess as they were given, and what they come to. A text
// is NULL where its option is not given, and a list ends with NULL. The results last as long as the
// job and the flags.
#pragma once

#include "jobs/job.h"
#include "runtime/estimation/fit.h"
#include "runtime/responses/score_rows.h"
#include "runtime/responses/simulation_file.h"

typedef struct {
  char **observe, **missing, **carry, *lowest, *encoding, *weight, *long_columns, *repeats;
  gboolean netica;
} ResponseFlags;

bool response_flags_are_given(const ResponseFlags *flags);
ResponseOptions job_response_options(Job *job, const Model *model, const ResponseFlags *flags);

typedef struct {
  char **nodes, *draws, *seed, *woe;
  gboolean profile, history;
} ScoreFlags;

// The first needs no model, and the second adds what does.
Scoring job_scoring(Job *job, const ScoreFlags *flags);
void job_choose_scored(Job *job, const Model *model, const ScoreFlags *flags, Scoring *scoring);

typedef struct {
  char *people, *seed;
  gboolean skills;
} SimulationFlags;

// Without its model.
Simulation job_simulation(Job *job, const SimulationFlags *flags);

typedef struct {
  char *only, *tolerance, *prior_weight, *seed, *most_iterations, *starts;
  gboolean standard_errors;
} FitFlags;

FitOptions job_fit_options(Job *job, const FitFlags *flags);

typedef struct {
  char *label, *people, *seed;
} AssessFlags;

// What is simulated where there are no responses.
typedef struct {
  size_t people; // 0 for the default
  uint64_t seed;
} DesignTrial;

DesignTrial job_design_trial(Job *job, const AssessFlags *flags, const ResponseFlags *reading,
                             bool has_responses);
void job_check_label(Job *job, const Model *model, const char *label);
