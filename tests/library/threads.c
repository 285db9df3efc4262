// Many threads use one model, one fit and one assessment at once, each with threads of its own, and
// must get what a single one does. It is for ThreadSanitizer, and takes the models as arguments.
#include "api/pnet.h"

#include <glib.h>
#include <stdio.h>

enum { CALLERS = 3 };

typedef struct {
  const pnet_model *model;
  const pnet_frame *people;
  const pnet_calibration *fit;
  const pnet_assessment *assessment;
} Shared;

static const char FIT[] = "{\"se\": true, \"max_iterations\": 3}";

static void add_text(GChecksum *sum, char *text) {
  g_assert_nonnull(text);
  g_checksum_update(sum, (const guchar *)text, -1);
  pnet_free(text);
}

static void add_numbers(GChecksum *sum, pnet_frame *frame) {
  g_assert_nonnull(frame);
  for (size_t i = 0; i < frame->n_columns; i++)
    if (frame->columns[i].type == PNET_DOUBLES)
      g_checksum_update(sum, frame->columns[i].values, (gssize)(frame->n_rows * sizeof(double)));
  pnet_frame_free(frame);
}

static void use_model(GChecksum *sum, pnet_run *run, const Shared *shared) {
  const pnet_model *model = shared->model;
  add_text(sum, pnet_describe(model));
  add_text(sum, pnet_serialize(model));
  add_numbers(sum, pnet_parameters(run, model));
  add_numbers(sum, pnet_simulate(run, model, "{\"people\": 10000, \"skills\": true}"));
  add_numbers(sum, pnet_score(run, model, shared->people, "{\"profile\": true, \"draws\": 2}"));
  pnet_server *server = pnet_server_new(run, model, NULL);
  add_text(sum, g_strdup(pnet_query(server, "{\"next\": {\"count\": 3}}")));
  pnet_server_free(server);
  pnet_calibration *fit = pnet_fit(run, model, shared->people, FIT);
  add_text(sum, pnet_calibration_json(fit));
  pnet_calibration_free(fit);
  pnet_assessment *assessment = pnet_assess(run, model, shared->people, NULL);
  add_text(sum, pnet_assessment_json(assessment));
  pnet_assessment_free(assessment);
}

static void use_results(GChecksum *sum, pnet_run *run, const Shared *shared) {
  add_text(sum, pnet_calibration_summary(shared->fit));
  add_numbers(sum, pnet_calibration_covariance(run, shared->fit));
  pnet_model *fitted = pnet_calibration_model(run, shared->fit);
  add_numbers(sum, pnet_parameters(run, fitted));
  pnet_model_free(fitted);
  add_text(sum, pnet_assessment_summary(shared->assessment));
  add_text(sum, pnet_assessment_page(run, shared->assessment, NULL));
}

static bool go_on(G_GNUC_UNUSED void *context, G_GNUC_UNUSED double done) {
  return true;
}

static char *digest(const Shared *shared, int threads) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  pnet_run *run = pnet_run_new(threads);
  pnet_run_on_progress(run, go_on, NULL);
  use_results(sum, run, shared);
  use_model(sum, run, shared);
  pnet_run_free(run);
  return g_strdup(g_checksum_get_string(sum));
}

static void *call(void *shared) {
  return digest(shared, 3);
}

// The single thread comes last, so that whatever is made at its first use is raced for.
static void compare_threads(const Shared *shared) {
  GThread *threads[CALLERS];
  char *digests[CALLERS];
  for (int i = 0; i < CALLERS; i++)
    threads[i] = g_thread_new("caller", call, (void *)shared);
  for (int i = 0; i < CALLERS; i++)
    digests[i] = g_thread_join(threads[i]);
  g_autofree char *alone = digest(shared, 1);
  for (int i = 0; i < CALLERS; i++) {
    g_assert_cmpstr(digests[i], ==, alone);
    g_free(digests[i]);
  }
}

int main(int argc, char **argv) {
  pnet_run *run = pnet_run_new(1);
  for (int i = 1; i < argc; i++) {
    pnet_model *model = pnet_compile(run, argv[i], NULL);
    g_assert_nonnull(model);
    pnet_frame *people = pnet_simulate(run, model, "{\"people\": 1100}");
    pnet_calibration *fit = pnet_fit(run, model, people, FIT);
    pnet_assessment *assessment = pnet_assess(run, model, people, NULL);
    g_assert_true(fit && assessment);
    compare_threads(&(Shared){model, people, fit, assessment});
    printf("%s: %d threads agree\n", argv[i], CALLERS);
    pnet_assessment_free(assessment);
    pnet_calibration_free(fit);
    pnet_frame_free(people);
    pnet_model_free(model);
  }
  pnet_run_free(run);
  return 0;
}
