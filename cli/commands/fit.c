#include "base/number.h"
#include "base/text.h"
#include "cli/fit/save.h"
#include "cli/fit/summary.h"
#include "cli/response_options.h"
#include "runtime/responses/strangers.h"

#include <math.h>
#include <stdio.h>

static struct {
  char *output, *only, *tolerance;
  int most_iterations;
  gboolean write, json, force;
} options = {.most_iterations = DEFAULT_MOST_ITERATIONS};

static void read_options(FitOptions *fit) {
  const char *end = "";
  *fit = (FitOptions){.skills = !options.only || text_equal(options.only, "skills"),
                      .items = !options.only || text_equal(options.only, "items"),
                      .most_iterations = options.most_iterations,
                      .tolerance = options.tolerance ? number_read(options.tolerance, &end)
                                                     : DEFAULT_TOLERANCE};
  if (options.output && options.write)
    cli_usage_error("-o and --write cannot be used together");
  if (!fit->skills && !fit->items)
    cli_usage_error("--only takes skills or items, not '%s'", options.only);
  if (fit->most_iterations < 1)
    cli_usage_error("--max-iterations takes a number from 1 up");
  if (*end || !(fit->tolerance > 0) || isinf(fit->tolerance))
    cli_usage_error("--tolerance takes a number above 0, not '%s'", options.tolerance);
}

// Saving comes first, so that a reader who closes the pipe early does not cost the result.
static Status conclude(const Compilation *compilation, const Fit *fit) {
  bool wanted = options.write || options.output,
       saves = wanted && (fit->converged || options.force);
  Status saved = saves ? save_fit(compilation, &fit->model, options.output) : STATUS_DONE;
  Status printed = options.json ? print_fit_json(fit) : print_fit_summary(fit);
  if (!fit->converged)
    fprintf(stderr, "pnet: the fit did not converge%s; --max-iterations allows more\n",
            wanted && !saves ? ", so nothing was saved (--force saves it as it is)" : "");
  return MAX(MAX(saved, printed), fit->converged ? STATUS_DONE : STATUS_ERRORS);
}

static Status run(char **arguments) {
  FitOptions fit_options;
  read_options(&fit_options);
  Compilation *compilation = cli_load(arguments[0], LOAD_QUIET);
  cli_check_responses_output(options.output, compilation, arguments[1], options.force);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, arguments[1]);
  strangers_note_unused(&responses->columns);
  cli_report_responses(responses);
  cli_progress_start("fitting");
  g_autoptr(Store) store = responses_store(responses);
  g_autoptr(Fit) fit = store ? fit_run(cli_run(), store, &fit_options) : NULL;
  cli_progress_end();
  Status status = cli_report_responses(responses);
  return fit ? conclude(compilation, fit) : status;
}

const Command command_fit = {
    .name = "fit",
    .arguments = "MODEL RESPONSES",
    .summary = "calibrate a model's parameters to responses",
    .description = "Finds the parameters that make RESPONSES most likely, with the written ones "
                   "counting as prior_weight cases, and prints each before and after. Nothing is "
                   "saved without --write or -o. What is fixed stays as it is.",
    .example = "pnet fit model.pnet responses.csv --write",
    .min_arguments = 2,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Save the fitted model as one file", "OUT.pnet"},
            {"write", 0, 0, G_OPTION_ARG_NONE, &options.write,
             "Change the fitted numbers in the model's own files", NULL},
            {"only", 0, 0, G_OPTION_ARG_FILENAME, &options.only, "Fit only the skills or the items",
             "skills|items"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the summary as JSON", NULL},
            RESPONSE_OPTIONS,
            {"max-iterations", 0, 0, G_OPTION_ARG_INT, &options.most_iterations,
             "Give up after N iterations (default: 5000)", "N"},
            {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &options.tolerance,
             "Stop when an M step gains less than X (default: 1e-7)", "X"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force,
             "Save a fit that did not converge, and let -o overwrite a .pnet file", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
