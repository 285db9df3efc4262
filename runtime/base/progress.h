// How long work tells its caller how far it has come.
#pragma once

typedef struct {
  // `done` runs from 0 to 1. It may be called from any thread. NULL reports nothing.
  void (*report)(void *context, double done);
  void *context;
} Progress;

static inline void progress_report(const Progress *progress, double done) {
  if (progress && progress->report)
    progress->report(progress->context, done);
}
