#include "api/call.h"

enum { PROGRESS_MICROSECONDS = 100000, MOST_THREADS = 1024 };

const char *pnet_version(void) {
  return PNET_VERSION;
}

void pnet_free(char *text) {
  g_free(text);
}

static bool note_progress(void *run, double done) {
  ((pnet_run *)run)->done = done;
  return true;
}

// Finding the machine's limits takes many times as long as a small call, so it is done once.
static Run machine_run(int threads) {
  static Run *machine;
  if (g_once_init_enter(&machine)) {
    static Run found;
    found = run_new(0);
    g_once_init_leave(&machine, &found);
  }
  return (Run){.threads = threads > 0 ? MIN(threads, MOST_THREADS) : machine->threads,
               .memory = machine->memory};
}

pnet_run *pnet_run_new(int threads) {
  pnet_run *run = g_new(pnet_run, 1);
  *run = (pnet_run){.engine = machine_run(threads),
                    .messages = g_string_new(NULL),
                    .diagnostics = g_string_new("[]")};
  run->engine.progress = note_progress;
  run->engine.context = run;
  return run;
}

void pnet_run_free(pnet_run *run) {
  if (!run)
    return;
  run_clear(&run->engine);
  g_string_free(run->messages, TRUE);
  g_string_free(run->diagnostics, TRUE);
  g_free(run);
}

void pnet_run_on_progress(pnet_run *run, pnet_progress progress, void *context) {
  run->progress = progress;
  run->context = context;
}

void pnet_run_cancel(pnet_run *run) {
  run->engine.cancelled = true;
}

pnet_status pnet_run_status(const pnet_run *run) {
  return run->status;
}

const char *pnet_run_messages(const pnet_run *run) {
  return run->messages->str;
}

const char *pnet_run_diagnostics(const pnet_run *run) {
  return run->diagnostics->str;
}

// As an argument in R or Python: max_iterations, lowest = 1, carry = "Name".
static const char *spell_option(Arena *arena, const char *option, const char *value) {
  const char *key = g_strdelimit(arena_strdup(arena, option), "-", '_');
  if (!value)
    return arena_printf(arena, "'%s'", key);
  bool is_number = *value && !value[strspn(value, G_CSET_DIGITS "-")];
  return arena_printf(arena, is_number ? "%s = %s" : "%s = \"%s\"", key, value);
}

Job *call_begin(pnet_run *run) {
  run->job = (Job){&run->engine, .spell = spell_option};
  run->done = 0;
  return &run->job;
}

typedef struct {
  void (*work)(void *context);
  void *context;
  GAsyncQueue *finished;
} Errand;

static void *do_errand(void *context) {
  Errand *errand = context;
  errand->work(errand->context);
  g_async_queue_push(errand->finished, errand);
  return NULL;
}

// R and Python can look for Ctrl-C on their own thread only, and the engines report from any, and
// not at regular times. So the caller's thread does nothing but watch.
void call_watch(pnet_run *run, void (*work)(void *context), void *context) {
  g_autoptr(GAsyncQueue) finished = g_async_queue_new();
  Errand errand = {work, context, finished};
  GThread *thread = run->progress ? g_thread_try_new("pnet", do_errand, &errand, NULL) : NULL;
  if (!thread) {
    work(context);
    return;
  }
  while (!g_async_queue_timeout_pop(finished, PROGRESS_MICROSECONDS)) {
    double done = run->done;
    if (!run->engine.cancelled && !run->progress(run->context, done > 0 ? MIN(done, 1) : 0))
      pnet_run_cancel(run);
  }
  g_thread_join(thread);
}

static pnet_status find_status(const Job *job, const Diagnostics *diagnostics) {
  static const pnet_status by_failure[] = {[JOB_MISUSED] = PNET_USAGE,
                                           [JOB_REFUSED] = PNET_USAGE,
                                           [JOB_FILE] = PNET_FILE,
                                           [JOB_UNSAVED] = PNET_ERROR};
  if (job->failure)
    return by_failure[job->failure];
  return diagnostics->errors ? PNET_ERROR : PNET_OK;
}

static void render(pnet_run *run, Diagnostics *diagnostics) {
  const Job *job = &run->job;
  if (job->failure)
    diag_add_at(diagnostics, SEVERITY_ERROR, NULL, 0, CODE_CALL, "%s", job->message);
  if (job->details)
    g_string_append(run->messages, job->details);
  if (diagnostics->count == 0)
    return;
  diag_render(run->messages, diagnostics, false);
  diag_render_json(g_string_truncate(run->diagnostics, 0), diagnostics);
}

bool call_end_with(pnet_run *run, Diagnostics *diagnostics) {
  run_end_threads(&run->engine);
  g_string_truncate(run->messages, 0);
  g_string_assign(run->diagnostics, "[]");
  bool cancelled = atomic_exchange(&run->engine.cancelled, false);
  run->status = cancelled ? PNET_CANCELLED : find_status(&run->job, diagnostics);
  if (!cancelled)
    render(run, diagnostics);
  diag_free(&run->engine.diagnostics);
  arena_free(&run->job.arena);
  return run->status == PNET_OK;
}

bool call_end(pnet_run *run) {
  return call_end_with(run, &run->engine.diagnostics);
}

char *call_end_with_text(pnet_run *run, GString *text) {
  return g_string_free(text, !call_end(run));
}
