#include "api/frame.h"
#include "api/input.h"
#include "jobs/fit/save.h"
#include "jobs/fit/summary.h"
#include "jobs/fit/wording.h"

struct pnet_calibration {
  pnet_model *model;
  Fit *fit;
  bool has_errors;
  char *responses;      // the path of their file, or NULL
  Diagnostics warnings; // for the JSON
  Arena arena;
};

typedef struct {
  Job *job;
  const pnet_frame *input;
  ResponseFlags reading;
  FitOptions options;
  pnet_calibration *result;
} FitCall;

static void calibrate(void *context) {
  const FitCall *call = context;
  pnet_calibration *result = call->result;
  Run *run = call->job->run;
  Responses *responses =
      input_open(call->job, model_of(result->model), call->input, &call->reading);
  if (!responses)
    return;
  result->responses = arena_strdup(&result->arena, call->input->path);
  strangers_note_unused(&responses->columns);
  Store *store = responses_store(responses);
  result->fit = store ? fit_run(&result->arena, run, store, &call->options) : NULL;
  input_close(call->job, responses);
  fit_keep_warnings(&result->warnings, &result->model->compilation->diagnostics);
  fit_keep_warnings(&result->warnings, &run->diagnostics);
  if (result->fit && !result->fit->converged)
    diag_add_at(&run->diagnostics, SEVERITY_WARNING, NULL, 0, CODE_UNCONVERGED,
                "the fit did not converge; %s allows more",
                job_option(call->job, "max-iterations"));
}

pnet_calibration *pnet_fit(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                           const char *options) {
  FitCall call = {call_begin(run), responses, .result = g_new0(pnet_calibration, 1)};
  FitFlags flags = {0};
  const Option known[] = {{"se", OPTION_SWITCH, &flags.standard_errors},
                          {"prior_weight", OPTION_TEXT, &flags.prior_weight},
                          {"starts", OPTION_TEXT, &flags.starts},
                          {"seed", OPTION_TEXT, &flags.seed},
                          {"only", OPTION_TEXT, &flags.only},
                          {"max_iterations", OPTION_TEXT, &flags.most_iterations},
                          {"tolerance", OPTION_TEXT, &flags.tolerance},
                          RESPONSE_OPTIONS(call.reading),
                          {0}};
  options_read(call.job, options, known);
  call.options = job_fit_options(call.job, &flags);
  call.options.covariance = call.result->has_errors = flags.standard_errors;
  call.result->model = model_keep(model);
  if (job_is_sound(call.job))
    call_watch(run, calibrate, &call);
  if (!call_end(run))
    g_clear_pointer(&call.result, pnet_calibration_free);
  return call.result;
}

void pnet_calibration_free(pnet_calibration *fit) {
  if (!fit)
    return;
  arena_free(&fit->arena);
  diag_free(&fit->warnings);
  pnet_model_free(fit->model);
  g_free(fit);
}

char *pnet_calibration_json(const pnet_calibration *fit) {
  GString *out = g_string_new(NULL);
  fit_append_json(out, fit->fit, &fit->warnings);
  return g_string_free(out, FALSE);
}

char *pnet_calibration_summary(const pnet_calibration *fit) {
  GString *out = g_string_new(NULL);
  OutFile file;
  outfile_open_memory(&file, out);
  fit_write_summary(&file, fit->fit, &(FitOptions){.standard_errors = fit->has_errors});
  return g_string_free(out, FALSE);
}

pnet_frame *pnet_calibration_covariance(pnet_run *run, const pnet_calibration *calibration) {
  Job *job = call_begin(run);
  const Fit *fit = calibration->fit;
  if (!calibration->has_errors) {
    job_fail(job, JOB_MISUSED, "there are covariances only for a fit with %s",
             job_option(job, "se"));
    return call_end_with_frame(run, NULL);
  }
  Frame *frame = frame_new();
  size_t count = fit->estimates->len;
  g_autoptr(GString) name = g_string_new(NULL);
  for (size_t i = 0; i < count; i++) {
    estimate_append_name(g_string_truncate(name, 0), fit,
                         &g_array_index(fit->estimates, Estimate, i));
    frame_add(frame, name->str, PNET_DOUBLES);
  }
  if (frame_reserve(job->run, frame, count))
    frame->public.n_rows = count;
  for (size_t i = 0; i < frame->public.n_rows; i++)
    memcpy(FRAME_VALUES(frame, i, double), fit->covariance + i * count, count * sizeof(double));
  return call_end_with_frame(run, frame);
}

pnet_model *pnet_calibration_model(pnet_run *run, const pnet_calibration *fit) {
  return call_end_with_model(
      run, job_compile_fit(call_begin(run), fit->model->compilation, &fit->fit->model));
}

// The model's files and the responses, ending with NULL.
static const char *const *list_inputs(Arena *arena, const pnet_calibration *fit) {
  const Compilation *compilation = fit->model->compilation;
  const char **paths = ARENA_NEW(arena, const char *, compilation->trees->len + 2);
  for (guint i = 0; i < compilation->trees->len; i++)
    paths[i] = compilation_source(compilation, i)->path;
  paths[compilation->trees->len] = fit->responses;
  return paths;
}

bool pnet_calibration_save(pnet_run *run, const pnet_calibration *fit, const char *path,
                           const char *options) {
  Job *job = call_begin(run);
  gboolean force = FALSE;
  options_read(job, options, (Option[]){{"force", OPTION_SWITCH, &force}, {0}});
  if (!fit->fit->converged && !force)
    job_fail(job, JOB_REFUSED,
             "the fit did not converge, so nothing was saved (%s saves it as it is)",
             job_option(job, "force"));
  job_check_output(job, path, list_inputs(&job->arena, fit), force);
  g_autoptr(GPtrArray) notes = g_ptr_array_new();
  if (job_is_sound(job))
    job_save_fit(job, fit->model->compilation, &fit->fit->model, path, notes);
  for (guint i = 0; i < notes->len; i++)
    diag_add_at(&job->run->diagnostics, SEVERITY_NOTE, NULL, 0, CODE_CALIBRATION, "%s",
                (const char *)notes->pdata[i]);
  return call_end(run);
}
