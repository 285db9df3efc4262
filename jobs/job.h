// What a command and a call of the library have in common: they read the same options, refuse the
// same mistakes in the same words, and give the same results.
//
// A job keeps its first failure. So the functions that read options go on after one, with harmless
// values, and the caller looks once, before it uses what they gave.
#pragma once

#include "base/run.h"
#include "runtime/responses/options.h"

typedef enum {
  JOB_SOUND,
  JOB_MISUSED, // an option has a value that it does not take, or does not go with another
  JOB_REFUSED, // it names something that is not there, or asks for what cannot be done
  JOB_FILE,    // one could not be read or written
  JOB_UNSAVED, // a fitted model does not pass the checker
} JobFailure;

typedef struct {
  Run *run;
  OptionSpeller spell;
  JobFailure failure;
  const char *message; // of the failure
  const char *details; // or NULL: rendered diagnostics that lead up to it
  Arena arena;         // holds those, and whatever the options come to
} Job;

// These return false.
bool job_fail(Job *job, JobFailure failure, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool job_fail_file(Job *job, GError *error); // and frees it

// Says that `name` is no `what` ("format"), and offers the nearest of `known` or lists them.
bool job_fail_unknown(Job *job, const char *what, const char *name, const char *const *known,
                      int count);

// An option, named as on the command line, as this job's user writes it.
static inline const char *job_option(Job *job, const char *option) {
  return job->spell(&job->arena, option, NULL);
}

// Refuses an output `path` that is one of `inputs` (which ends with NULL), or an existing .pnet
// file without `force`. A NULL path is standard output.
bool job_check_output(Job *job, const char *path, const char *const *inputs, bool force);
