#include "cli/response_options.h"

ResponseFlags response_flags;

ResponseOptions cli_response_options(const Model *model) {
  ResponseOptions options = job_response_options(cli_job(), model, &response_flags);
  cli_check_job();
  return options;
}

Responses *cli_open_responses(const Model *model, const char *path, bool heeds_pauses) {
  ResponseOptions options = cli_response_options(model);
  options.heeds_pauses = heeds_pauses;
  Responses *responses = responses_open(cli_run(), model, path, NULL, 0, &options);
  cli_exit_on_failure(cli_report_responses(responses));
  return responses;
}

Status cli_report_responses(Responses *responses) {
  Status status = cli_report_run();
  return responses->sheet->error ? cli_trouble("%s", responses->sheet->error->message) : status;
}

void cli_check_responses_output(const char *path, Compilation *compilation, const char *responses,
                                bool force) {
  cli_check_output(path, compilation_paths(compilation), true);
  const char *inputs[] = {g_str_equal(responses, "-") ? "/dev/stdin" : responses, NULL};
  cli_check_output(path, inputs, force);
}
