// Whoever finds that the piece that is due is finished delivers it. So no thread waits for
// another's turn, and none spins while its neighbour has lost the core.
#include "runtime/base/pipeline.h"

#include <glib.h>

typedef struct {
  const Pipeline *pipeline;
  size_t n_slots; // piece p uses slot p % n_slots

  GMutex lock; // guards the rest
  GCond changed;
  bool *finished; // by slot
  size_t taken, delivered;
  bool taking, delivering, exhausted, stopped;
} Run;

// These two are called with the lock held, and release it while they work.

static void make_piece(Run *run) {
  size_t slot = run->taken % run->n_slots;
  run->taking = true;
  g_mutex_unlock(&run->lock);
  bool found = run->pipeline->take(run->pipeline->context, slot);
  g_mutex_lock(&run->lock);
  run->taking = false;
  run->taken += found;
  run->exhausted = !found;
  g_cond_broadcast(&run->changed);
  if (!found)
    return;
  g_mutex_unlock(&run->lock);
  run->pipeline->make(run->pipeline->context, slot);
  g_mutex_lock(&run->lock);
  run->finished[slot] = true;
}

static void deliver_piece(Run *run, size_t slot) {
  run->delivering = true;
  g_mutex_unlock(&run->lock);
  bool going = run->pipeline->deliver(run->pipeline->context, slot);
  g_mutex_lock(&run->lock);
  run->delivering = run->finished[slot] = false;
  run->delivered++;
  run->stopped = !going;
  g_cond_broadcast(&run->changed);
}

static void work(Run *run) {
  g_mutex_lock(&run->lock);
  while (!run->stopped && !(run->exhausted && run->delivered == run->taken)) {
    size_t due = run->delivered % run->n_slots;
    if (run->finished[due] && !run->delivering)
      deliver_piece(run, due);
    else if (!run->exhausted && !run->taking && run->taken < run->delivered + run->n_slots)
      make_piece(run);
    else
      g_cond_wait(&run->changed, &run->lock);
  }
  g_mutex_unlock(&run->lock);
}

// Many small files each come through here, and one thread needs no lock.
static bool run_alone(const Pipeline *pipeline) {
  while (pipeline->take(pipeline->context, 0)) {
    pipeline->make(pipeline->context, 0);
    if (!pipeline->deliver(pipeline->context, 0))
      return false;
  }
  return true;
}

bool pipeline_run(const Pipeline *pipeline) {
  if (pipeline->threads == 1)
    return run_alone(pipeline);
  size_t n_slots = (size_t)pipeline->threads + (size_t)pipeline->spare_slots;
  Run run = {pipeline, n_slots, .finished = g_new0(bool, n_slots)};
#pragma omp parallel num_threads(pipeline->threads)
  work(&run);
  g_free(run.finished);
  g_mutex_clear(&run.lock);
  g_cond_clear(&run.changed);
  return !run.stopped;
}
