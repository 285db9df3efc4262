// What a piece of work may use, and how it speaks to its caller. The library has no other state.
#pragma once

#include "base/diag.h"

#include <stdatomic.h>

typedef struct {
  int threads;   // the most to use, the caller's included
  size_t memory; // the bytes that the work may plan to take
  Diagnostics diagnostics;

  // Told how much is done, from 0 to 1, from any thread; returns false to cancel. It may be NULL.
  bool (*progress)(void *context, double done);
  void *context;
  atomic_bool cancelled; // work then ends early as a failure, with no message

  // The rest is private.
  GPtrArray *helpers; // of GThread; NULL until a loop needs them
  GAsyncQueue *loops; // for them to take part in
  atomic_bool busy;
} Run;

// A run with all the cores and memory that this process may use. `threads` above 0 replaces the
// number of cores.
Run run_new(int threads);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

// Ends the threads that its loops have started. The next loop starts them again.
void run_end_threads(Run *run);

// Whether `bytes` are within the budget. If not, it adds an error that says what `work` needs.
bool run_affords(Run *run, size_t bytes, const char *work);

// In the rest, a NULL run has one thread and tells nobody.

// Calls `work` for each index below `count`. A thread takes `grain` of them at a time, so no
// thread is started for that many or fewer. Nor is one for a call from inside `work`. Where threads
// cannot be started, those that can do it all.
void run_each(Run *run, size_t count, size_t grain, void (*work)(void *context, size_t index),
              void *context);

// The same for work that keeps something for each thread. Those are numbered below run_threads.
void run_each_by_thread(Run *run, size_t count, size_t grain,
                        void (*work)(void *context, size_t index, int thread), void *context);

// How many threads a call of run_each would have now.
int run_threads(const Run *run);

void run_progress(Run *run, double done);

static inline bool run_is_cancelled(const Run *run) {
  return run && run->cancelled;
}
