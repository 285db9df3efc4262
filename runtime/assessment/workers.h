// A loop on all cores whose turns need room to work, which each thread has of its own.
#pragma once

#include "base/run.h"

typedef struct {
  void (*work)(void *context, int worker, size_t index); // `worker` is below `threads`
  void *context;
  size_t count;
  atomic_size_t next;
} WorkerLoop;

static inline void worker_take_turns(void *context, size_t worker) {
  WorkerLoop *loop = context;
  for (size_t index; (index = loop->next++) < loop->count;)
    loop->work(loop->context, (int)worker, index);
}

static inline void workers_each(Run *run, int threads, size_t count,
                                void (*work)(void *context, int worker, size_t index),
                                void *context) {
  WorkerLoop loop = {work, context, count, 0};
  run_each(run, MIN((size_t)threads, count), 1, worker_take_turns, &loop);
}
