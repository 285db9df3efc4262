#include "cli/response_options.h"
#include "jobs/fit/save.h"
#include "jobs/fit/summary.h"

#include <stdio.h>

static FitFlags flags;
static struct {
  char *output;
  gboolean write, json, force;
} options;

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

static Status save(const Compilation *compilation, const Fit *fit) {
  g_autoptr(GPtrArray) notes = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  if (!output_is_dash)
    job_save_fit(cli_job(), compilation, &fit->model, options.output, notes);
  else if (job_append_fit(cli_job(), compilation, &fit->model, false, text))
    return cli_print(text);
  for (guint i = 0; i < notes->len; i++)
    fprintf(stderr, "pnet: %s\n", (const char *)notes->pdata[i]);
  return cli_report_job();
}

static Status print(const Fit *fit, const FitOptions *fit_options, const Diagnostics *warnings) {
  OutFile file;
  outfile_open(&file, NULL, 0);
  g_autoptr(GString) text = g_string_new(NULL);
  if (options.json)
    fit_append_json(text, fit, warnings);
  else
    fit_write_summary(&file, fit, fit_options);
  outfile_drain(&file, text);
  return cli_commit(&file);
}

// Saving comes first, so that a reader who closes the pipe early does not cost the result.
static Status conclude(const Compilation *compilation, const Fit *fit,
                       const FitOptions *fit_options, const Diagnostics *warnings) {
  bool wanted = options.write || options.output || output_is_dash,
       saves = wanted && (fit->converged || options.force);
  Status saved = saves ? save(compilation, fit) : STATUS_DONE;
  Status printed = output_is_dash ? STATUS_DONE : print(fit, fit_options, warnings);
  if (!fit->converged)
    fprintf(stderr, "pnet: the fit did not converge%s; --max-iterations allows more\n",
            wanted && !saves ? ", so nothing was saved (--force saves it as it is)" : "");
  return MAX(MAX(saved, printed), fit->converged ? STATUS_DONE : STATUS_ERRORS);
}

static Status run(char **arguments) {
  FitOptions fit_options = job_fit_options(cli_job(), &flags);
  if ((options.output || output_is_dash) && options.write)
    cli_usage_error("-o and --write cannot be used together");
  if (output_is_dash && options.json)
    cli_usage_error("-o - and --json would both write to standard output");
  cli_check_job();
  Compilation *compilation = load(arguments[0]);
  g_auto(Diagnostics) warnings = {0};
  fit_keep_warnings(&warnings, &compilation->diagnostics);
  if (options.write)
    job_check_fit_write(cli_job(), compilation);
  cli_check_job();
  cli_check_responses_output(options.output, compilation, arguments[1], options.force);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, arguments[1], false);
  strangers_note_unused(&responses->columns);
  fit_keep_warnings(&warnings, &cli_run()->diagnostics);
  cli_report_responses(responses);
  cli_progress_start("fitting");
  Store *store = responses_store(responses);
  g_auto(Arena) arena = {0};
  const Fit *fit = store ? fit_run(&arena, cli_run(), store, &fit_options) : NULL;
  cli_progress_end();
  fit_keep_warnings(&warnings, &cli_run()->diagnostics);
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
            {"se", 0, 0, G_OPTION_ARG_NONE, &flags.standard_errors, "Add standard errors", NULL},
            {"prior-weight", 0, 0, G_OPTION_ARG_FILENAME, &flags.prior_weight,
             "Replace every prior_weight; 0 gives maximum likelihood", "N"},
            {"starts", 0, 0, G_OPTION_ARG_FILENAME, &flags.starts,
             "Also climb from N - 1 random starts, and keep the best", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed,
             "The seed of those starts (default: 1)", "S"},
            {"only", 0, 0, G_OPTION_ARG_FILENAME, &flags.only, "Fit only the skills or the items",
             "skills|items"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print the summary as JSON", NULL},
            RESPONSE_OPTIONS,
            {"max-iterations", 0, 0, G_OPTION_ARG_FILENAME, &flags.most_iterations,
             "Give up after N iterations (default: 5000)", "N"},
            {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &flags.tolerance,
             "Stop when an M step gains less than X (default: 1e-7)", "X"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force,
             "Save a fit that did not converge, and let -o overwrite a .pnet file", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
