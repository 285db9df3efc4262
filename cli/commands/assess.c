#include "cli/picture.h"
#include "cli/response_options.h"

static PictureOptions page;
static AssessFlags flags;
static gboolean json;

// These two print the messages, and return NULL with the status after an error.

static Assessment *judge_design(const Model *model, DesignTrial trial, Status *status) {
  cli_progress_start("assessing");
  Assessment *assessment = assess_design(cli_run(), model, flags.label, trial.people, trial.seed);
  cli_progress_end();
  *status = cli_report_run();
  return assessment;
}

static Assessment *judge_responses(Compilation *compilation, const char *path, Status *status) {
  cli_check_responses_output(page.output, compilation, path, page.force);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, path, false);
  cli_progress_start("assessing");
  Store *store = responses_store(responses);
  Assessment *assessment = store ? assess_responses(cli_run(), store, flags.label) : NULL;
  cli_progress_end();
  *status = cli_report_responses(responses);
  return assessment;
}

static Status print_results(const Results *results) {
  OutFile file;
  outfile_open(&file, NULL, 0);
  g_autoptr(GString) text = g_string_new(NULL);
  if (json)
    assessment_append_json(text, results);
  else
    assessment_write_summary(&file, results);
  outfile_drain(&file, text);
  return cli_commit(&file);
}

static Status run(char **arguments) {
  DesignTrial trial = job_design_trial(cli_job(), &flags, &response_flags, arguments[1]);
  cli_check_job();
  if (output_is_dash && json)
    cli_usage_error("-o - and --json would both write to standard output");
  bool has_page = page.output || output_is_dash;
  Compilation *compilation = has_page ? picture_begin(&page, arguments[0], "html")
                                      : cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  job_check_label(cli_job(), &compilation->model, flags.label);
  cli_check_job();
  Status status;
  g_autoptr(Assessment) assessment = arguments[1]
                                         ? judge_responses(compilation, arguments[1], &status)
                                         : judge_design(&compilation->model, trial, &status);
  if (!assessment)
    return status;
  g_autoptr(GArray) findings = findings_new(assessment);
  Results results = {compilation, assessment, findings};
  Status saved = has_page ? save_report(compilation, &page, &results) : STATUS_DONE;
  Status printed = output_is_dash ? STATUS_DONE : print_results(&results);
  return MAX(saved, printed);
}

const Command command_assess = {
    .name = "assess",
    .arguments = "MODEL [RESPONSES]",
    .summary = "say how reliable the scores are, and which items do not fit",
    .description =
        "Gives each skill's reliability and accuracy, and lists what needs a look, worst first: "
        "items that do not fit, are reversed, differ by group or depend on each other, and skills "
        "with too little evidence. Without RESPONSES it simulates people, and so judges a design "
        "before anyone has taken it. The page of -o is that of report, with the findings and their "
        "charts.",
    .example = "pnet assess model.pnet --label formB\n"
               "pnet assess model.pnet responses.csv -o review.html",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &page.output,
             "Also write a page with the charts", "FILE.html"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print all results as JSON", NULL},
            {"label", 0, 0, G_OPTION_ARG_FILENAME, &flags.label,
             "Keep only the items with this label, or in a task with it", "LABEL"},
            {"people", 'n', 0, G_OPTION_ARG_FILENAME, &flags.people,
             "Without RESPONSES: simulate N people (default: up to 10000)", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed,
             "Start their random numbers from S (default: 1)", "S"},
            RESPONSE_OPTIONS,
            {"color", 0, 0, G_OPTION_ARG_FILENAME, &page.colour_name,
             "Draw the page in a CSS colour name or #rrggbb", "COLOUR"},
            {"colour", 0, 0, G_OPTION_ARG_FILENAME, &page.colour_name, "The same as --color",
             "COLOUR"},
            {"force", 0, 0, G_OPTION_ARG_NONE, &page.force, "Let -o overwrite a .pnet file", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
