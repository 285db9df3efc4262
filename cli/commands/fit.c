#include "base/number.h"
#include "base/text.h"
#include "cli/fit/save.h"
#include "cli/fit/summary.h"
#include "cli/response_options.h"
#include "runtime/responses/strangers.h"

#include <math.h>
#include <stdio.h>

enum { MOST_STARTS = 10000 };

static struct {
  char *output, *only, *tolerance, *prior_weight, *seed;
  int most_iterations, starts;
  gboolean write, json, force, standard_errors;
} options = {.most_iterations = DEFAULT_MOST_ITERATIONS, .starts = 1};

// NAN unless all of the text is a finite number.
static double read_number(const char *text) {
  const char *end;
  double number = number_read(text, &end);
  return *end || end == text || isinf(number) ? NAN : number;
}

static FitOptions read_options(void) {
  static double prior_weight;
  FitOptions fit = {.skills = !options.only || text_equal(options.only, "skills"),
                    .items = !options.only || text_equal(options.only, "items"),
                    .most_iterations = options.most_iterations,
                    .tolerance =
                        options.tolerance ? read_number(options.tolerance) : DEFAULT_TOLERANCE,
                    .prior_weight = options.prior_weight ? &prior_weight : NULL,
                    .standard_errors = options.standard_errors,
                    .random_starts = MAX(options.starts, 1) - 1,
                    .seed = cli_read_seed(options.seed)};
  prior_weight = options.prior_weight ? read_number(options.prior_weight) : 0;
  if (options.output && options.write)
    cli_usage_error("-o and --write cannot be used together");
  if (!fit.skills && !fit.items)
    cli_usage_error("--only takes skills or items, not '%s'", options.only);
  if (fit.most_iterations < 1)
    cli_usage_error("--max-iterations takes a number from 1 up");
  if (options.starts < 1 || options.starts > MOST_STARTS)
    cli_usage_error("--starts takes a number from 1 to %d", MOST_STARTS);
  if (!(fit.tolerance > 0))
    cli_usage_error("--tolerance takes a number above 0, not '%s'", options.tolerance);
  if (!(prior_weight >= 0 && prior_weight <= 1e15))
    cli_usage_error("--prior-weight takes a number from 0 to 10^15, not '%s'",
                    options.prior_weight);
  return fit;
}

static void keep_warnings(Diagnostics *kept, const Diagnostics *from) {
  for (size_t i = 0; i < from->count; i++) {
    const Diagnostic *d = from->items[i];
    if (d->severity != SEVERITY_ERROR)
      diag_add_at(kept, d->severity, NULL, 0, d->code, "%s", d->message);
  }
}

// That `?` rows are not learnt yet is no news to one who fits them.
static Compilation *load(const char *path) {
  bool makes_sheet = options.write || (options.output && names_sheet(options.output));
  Compilation *compilation = cli_load(path, LOAD_QUIET | (makes_sheet ? LOAD_RECALIBRATING : 0));
  Diagnostics *diagnostics = &compilation->diagnostics;
  g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < diagnostics->count; i++)
    if (diagnostics->items[i]->code == CODE_UNCALIBRATED)
      g_hash_table_add(dropped, diagnostics->items[i]);
  diag_drop(diagnostics, dropped);
  cli_report(diagnostics);
  return compilation;
}

// Saving comes first, so that a reader who closes the pipe early does not cost the result.
static Status conclude(const Compilation *compilation, const Fit *fit,
                       const FitOptions *fit_options, const Diagnostics *warnings) {
  bool wanted = options.write || options.output,
       saves = wanted && (fit->converged || options.force);
  Status saved = saves ? save_fit(compilation, &fit->model, options.output) : STATUS_DONE;
  Status printed =
      options.json ? print_fit_json(fit, warnings) : print_fit_summary(fit, fit_options);
  if (!fit->converged)
    fprintf(stderr, "pnet: the fit did not converge%s; --max-iterations allows more\n",
            wanted && !saves ? ", so nothing was saved (--force saves it as it is)" : "");
  return MAX(MAX(saved, printed), fit->converged ? STATUS_DONE : STATUS_ERRORS);
}

static Status run(char **arguments) {
  FitOptions fit_options = read_options();
  Compilation *compilation = load(arguments[0]);
  g_auto(Diagnostics) warnings = {0};
  keep_warnings(&warnings, &compilation->diagnostics);
  if (options.write)
    check_fit_write(compilation);
  cli_check_responses_output(options.output, compilation, arguments[1], options.force);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, arguments[1]);
  strangers_note_unused(&responses->columns);
  keep_warnings(&warnings, &cli_run()->diagnostics);
  cli_report_responses(responses);
  cli_progress_start("fitting");
  g_autoptr(Store) store = responses_store(responses);
  g_autoptr(Fit) fit = store ? fit_run(cli_run(), store, &fit_options) : NULL;
  cli_progress_end();
  keep_warnings(&warnings, &cli_run()->diagnostics);
  Status status = cli_report_responses(responses);
  return fit ? conclude(compilation, fit, &fit_options, &warnings) : status;
}

const Command command_fit = {
    .name = "fit",
    .arguments = "MODEL RESPONSES",
    .summary = "calibrate a model's parameters to responses",
    .description = "Finds the parameters that make RESPONSES most likely, with the written ones "
                   "counting as prior_weight cases, and prints each before and after. Nothing is "
                   "saved without --write or -o. What is fixed stays as it is, and so does "
                   "what the responses cannot tell.",
    .example = "pnet fit model.pnet responses.csv --se --write",
    .min_arguments = 2,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Save a calibration sheet, or the fitted model as one file", "FILE.csv|OUT.pnet"},
            {"write", 0, 0, G_OPTION_ARG_NONE, &options.write,
             "Save the fitted numbers in the model's calibration sheet, or else in its source",
             NULL},
            {"se", 0, 0, G_OPTION_ARG_NONE, &options.standard_errors, "Add standard errors", NULL},
            {"prior-weight", 0, 0, G_OPTION_ARG_FILENAME, &options.prior_weight,
             "Replace every prior_weight; 0 gives maximum likelihood", "N"},
            {"starts", 0, 0, G_OPTION_ARG_INT, &options.starts,
             "Also climb from N - 1 random starts, and keep the best", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &options.seed,
             "The seed of those starts (default: 1)", "S"},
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
