// The threads are GLib's and not OpenMP's, which ends the process when one cannot be started, and
// keeps its settings where a library cannot own them. Nor are they from GLib's pool, which keeps
// idle ones for later, and in the child of a fork waits for them in vain.
#include "base/run.h"

#include "base/platform.h"

#include <sys/resource.h>
#include <unistd.h>

// The addresses that a thread takes for its stack and its own heap, used or not.
static const size_t THREAD_ADDRESSES = (size_t)80 << 20;

static size_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? MIN(limit.rlim_cur, SIZE_MAX) : SIZE_MAX;
}

Run run_new(int threads) {
  size_t allowed = MIN(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));
  size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  size_t wanted = threads > 0 ? (size_t)threads : g_get_num_processors();
  return (Run){.threads = (int)MIN(wanted, 1 + allowed / 8 / THREAD_ADDRESSES),
               .memory = MIN(allowed, MIN(installed, platform_memory_limit())) / 4 * 3};
}

bool run_affords(Run *run, size_t bytes, const char *work) {
  if (bytes > run->memory)
    diag_add_at(&run->diagnostics, SEVERITY_ERROR, NULL, 0, CODE_MEMORY,
                "%s needs %zu MB of memory, but only %zu MB can be spared", work, (bytes >> 20) + 1,
                run->memory >> 20);
  return bytes <= run->memory;
}

typedef struct {
  size_t count, grain;
  void (*work)(void *context, size_t index, int thread);
  void *context;
  atomic_size_t next;
  atomic_int threads;    // that have joined
  GAsyncQueue *finished; // gets an entry from each thread that has helped
} Loop;

static void take_turns(Loop *loop) {
  int thread = loop->threads++;
  for (size_t first; (first = atomic_fetch_add(&loop->next, loop->grain)) < loop->count;)
    for (size_t i = first; i < MIN(first + loop->grain, loop->count); i++)
      loop->work(loop->context, i, thread);
}

// Takes part in each loop that comes through the queue, until the queue itself does.
static void *help(void *queue) {
  for (Loop *loop; (loop = g_async_queue_pop(queue)) != queue;) {
    g_autoptr(GAsyncQueue) finished = g_async_queue_ref(loop->finished);
    take_turns(loop);
    g_async_queue_push(finished, loop);
  }
  return NULL;
}

static size_t start_helpers(Run *run) {
  if (run->helpers)
    return run->helpers->len;
  run->helpers = g_ptr_array_new();
  run->loops = g_async_queue_new();
  for (GThread *thread; (int)run->helpers->len < run->threads - 1 &&
                        (thread = g_thread_try_new("pnet", help, run->loops, NULL));)
    g_ptr_array_add(run->helpers, thread);
  return run->helpers->len;
}

void run_end_threads(Run *run) {
  if (!run->helpers)
    return;
  for (guint i = 0; i < run->helpers->len; i++)
    g_async_queue_push(run->loops, run->loops);
  for (guint i = 0; i < run->helpers->len; i++)
    g_thread_join(run->helpers->pdata[i]);
  g_clear_pointer(&run->helpers, g_ptr_array_unref);
  g_clear_pointer(&run->loops, g_async_queue_unref);
}

void run_clear(Run *run) {
  run_end_threads(run);
  diag_free(&run->diagnostics);
}

void run_each_by_thread(Run *run, size_t count, size_t grain,
                        void (*work)(void *context, size_t index, int thread), void *context) {
  Loop loop = {count, MAX(grain, 1), work, context, .next = 0};
  if (count <= loop.grain || run_threads(run) == 1 || atomic_exchange(&run->busy, true)) {
    take_turns(&loop);
    return;
  }
  g_autoptr(GAsyncQueue) finished = loop.finished = g_async_queue_new();
  size_t started = start_helpers(run), helpers = MIN(started, (count - 1) / loop.grain);
  for (size_t i = 0; i < helpers; i++)
    g_async_queue_push(run->loops, &loop);
  take_turns(&loop);
  for (size_t i = 0; i < helpers; i++)
    g_async_queue_pop(finished);
  run->busy = false;
}

typedef struct {
  void (*work)(void *context, size_t index);
  void *context;
} PlainWork;

static void work_plainly(void *context, size_t index, G_GNUC_UNUSED int thread) {
  const PlainWork *plain = context;
  plain->work(plain->context, index);
}

void run_each(Run *run, size_t count, size_t grain, void (*work)(void *context, size_t index),
              void *context) {
  run_each_by_thread(run, count, grain, work_plainly, &(PlainWork){work, context});
}

int run_threads(const Run *run) {
  return run && !run->busy ? run->threads : 1;
}

void run_progress(Run *run, double done) {
  if (run && run->progress && !run->progress(run->context, done))
    run->cancelled = true;
}
