#include "api/input.h"
#include "jobs/picture.h"
#include "jobs/report_page.h"

struct pnet_assessment {
  pnet_model *model;
  char *label;
  Assessment *assessment;
  GArray *findings;
};

typedef struct {
  Job *job;
  const pnet_frame *input; // or NULL
  ResponseFlags reading;
  DesignTrial trial;
  pnet_assessment *result;
} AssessCall;

static Assessment *judge_responses(const AssessCall *call, const Model *model, const char *label) {
  Responses *responses = input_open(call->job, model, call->input, &call->reading);
  Store *store = responses ? responses_store(responses) : NULL;
  Assessment *assessment = store ? assess_responses(call->job->run, store, label) : NULL;
  input_close(call->job, responses);
  return assessment;
}

static void assess(void *context) {
  const AssessCall *call = context;
  pnet_assessment *result = call->result;
  const Model *model = model_of(result->model);
  result->assessment = call->input ? judge_responses(call, model, result->label)
                                   : assess_design(call->job->run, model, result->label,
                                                   call->trial.people, call->trial.seed);
  result->findings = result->assessment ? findings_new(result->assessment) : NULL;
}

pnet_assessment *pnet_assess(pnet_run *run, const pnet_model *model, const pnet_frame *responses,
                             const char *options) {
  AssessCall call = {call_begin(run), responses, .result = g_new(pnet_assessment, 1)};
  AssessFlags flags = {0};
  const Option known[] = {{"label", OPTION_TEXT, &flags.label},
                          {"people", OPTION_TEXT, &flags.people},
                          {"seed", OPTION_TEXT, &flags.seed},
                          RESPONSE_OPTIONS(call.reading),
                          {0}};
  options_read(call.job, options, known);
  call.trial = job_design_trial(call.job, &flags, &call.reading, responses);
  job_check_label(call.job, model_of(model), flags.label);
  *call.result = (pnet_assessment){model_keep(model), .label = g_strdup(flags.label)};
  if (job_is_sound(call.job))
    call_watch(run, assess, &call);
  if (!call_end(run))
    g_clear_pointer(&call.result, pnet_assessment_free);
  return call.result;
}

void pnet_assessment_free(pnet_assessment *assessment) {
  if (!assessment)
    return;
  g_clear_pointer(&assessment->findings, g_array_unref);
  g_clear_pointer(&assessment->assessment, assessment_free);
  g_free(assessment->label);
  pnet_model_free(assessment->model);
  g_free(assessment);
}

static Results results_of(const pnet_assessment *assessment) {
  return (Results){assessment->model->compilation, assessment->assessment, assessment->findings};
}

char *pnet_assessment_json(const pnet_assessment *assessment) {
  Results results = results_of(assessment);
  GString *out = g_string_new(NULL);
  assessment_append_json(out, &results);
  return g_string_free(out, FALSE);
}

char *pnet_assessment_summary(const pnet_assessment *assessment) {
  Results results = results_of(assessment);
  GString *out = g_string_new(NULL);
  OutFile file;
  outfile_open_memory(&file, out);
  assessment_write_summary(&file, &results);
  return g_string_free(out, FALSE);
}

char *pnet_assessment_page(pnet_run *run, const pnet_assessment *assessment, const char *options) {
  Job *job = call_begin(run);
  char *colour_name = NULL;
  options_read(job, options, (Option[]){{"color", OPTION_TEXT, &colour_name}, {0}});
  Colour colour = job_read_colour(job, colour_name);
  Results results = results_of(assessment);
  GString *out = g_string_new(NULL);
  OutFile file;
  outfile_open_memory(&file, out);
  const char *note =
      job_is_sound(job) ? job_write_page(job, &file, results.compilation, colour, &results) : NULL;
  if (note)
    diag_add_at(&job->run->diagnostics, SEVERITY_NOTE, NULL, 0, CODE_DROPPED, "%s", note);
  return call_end_with_text(run, out);
}
