// What the library's functions share. A call is a job on the caller's run: it begins, does its
// work, and ends by turning what went wrong into the run's status and messages.
#pragma once

// All else is compiled as hidden.
#pragma GCC visibility push(default)
#include "api/pnet.h"
#pragma GCC visibility pop

#include "compiler/compile.h"
#include "jobs/job.h"

struct pnet_run {
  Job job;
  Run engine; // the job's
  pnet_progress progress;
  void *context;
  _Atomic double done; // as the engine last told

  pnet_status status;
  GString *messages, *diagnostics;
};

// It is counted, since what is made from it may outlive the caller's handle.
struct pnet_model {
  Compilation *compilation;
  atomic_int users;
};

pnet_model *model_keep(const pnet_model *model);

static inline const Model *model_of(const pnet_model *model) {
  return &model->compilation->model;
}

// Ends a call with a compilation, which may be NULL or have errors, and takes it over.
pnet_model *call_end_with_model(pnet_run *run, Compilation *compilation);

Job *call_begin(pnet_run *run);

// Whether nothing has gone wrong so far.
static inline bool job_is_sound(const Job *job) {
  return !job->failure && !job->run->diagnostics.errors && !job->run->cancelled;
}

// Does long work while the caller's `progress` is kept informed.
void call_watch(pnet_run *run, void (*work)(void *context), void *context);

// Returns whether the call has succeeded. The second tells of other diagnostics than the run's own.
bool call_end(pnet_run *run);
bool call_end_with(pnet_run *run, Diagnostics *diagnostics);

// Takes over the text, and returns it or NULL.
char *call_end_with_text(pnet_run *run, GString *text);
