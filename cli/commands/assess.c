#include "base/text.h"
#include "cli/assess/response_flags.h"
#include "cli/assess/results.h"
#include "cli/report_page.h"

static const guint64 MOST_PEOPLE = 100000000;

static PictureOptions page;
static struct {
  char *label, *people, *seed;
  gboolean json;
} options;

static size_t read_people(void) {
  guint64 people = 0;
  if (options.people &&
      !g_ascii_string_to_unsigned(options.people, 10, 1, MOST_PEOPLE, &people, NULL))
    cli_usage_error("-n takes a whole number from 1 to 10^8, not '%s'", options.people);
  return (size_t)people;
}

static void check_label(const Model *model) {
  g_autoptr(GPtrArray) labels = item_labels(model);
  const char *const *known = (const char *const *)labels->pdata;
  if (options.label && text_find(known, (int)labels->len, options.label) < 0)
    cli_unknown("label", options.label, known, (int)labels->len);
}

// These two print the messages, and return NULL with the status after an error.

static Assessment *judge_design(const Model *model, Status *status) {
  size_t people = read_people();
  uint64_t seed = cli_read_seed(options.seed);
  cli_progress_start("assessing");
  Assessment *assessment = assess_design(cli_run(), model, options.label, people, seed);
  cli_progress_end();
  *status = cli_report_run();
  return assessment;
}

static Assessment *judge_responses(Compilation *compilation, const char *path, Status *status) {
  cli_check_responses_output(page.output, compilation, path, page.force);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, path);
  cli_progress_start("assessing");
  g_autoptr(Store) store = responses_store(responses);
  Assessment *assessment = store ? assess_responses(cli_run(), store, options.label) : NULL;
  cli_progress_end();
  *status = cli_report_responses(responses);
  return assessment;
}

static Status save_page(Compilation *compilation, const Results *results) {
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < results->findings->len; i++) {
    Span span = finding_span(results, &g_array_index(results->findings, Finding, i));
    // A page is passed on, and the folders of its author's machine are not the reader's business.
    g_autofree char *file = span.source ? g_filename_display_basename(span.source->path) : NULL;
    g_ptr_array_add(places, file ? g_strdup_printf("%s, line %u", file, span_line(span)) : NULL);
  }
  ReportFindings findings = {results->assessment, results->findings,
                             (const char *const *)places->pdata};
  return save_report(compilation, &page, &findings);
}

static Status run(char **arguments) {
  if (!arguments[1] && response_flags_are_given())
    cli_usage_error("the options that say how a file is read need RESPONSES");
  if (arguments[1] && (options.people || options.seed))
    cli_usage_error("%s is for simulated people; with RESPONSES nothing is random",
                    options.people ? "-n" : "--seed");
  Compilation *compilation = page.output ? picture_begin(&page, arguments[0], "html")
                                         : cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  check_label(&compilation->model);
  Status status;
  g_autoptr(Assessment) assessment = arguments[1]
                                         ? judge_responses(compilation, arguments[1], &status)
                                         : judge_design(&compilation->model, &status);
  if (!assessment)
    return status;
  g_autoptr(GArray) findings = findings_new(assessment);
  Results results = {compilation, assessment, findings};
  Status saved = page.output ? save_page(compilation, &results) : STATUS_DONE;
  Status printed =
      options.json ? print_assessment_json(&results) : print_assessment_summary(&results);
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
            {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print all results as JSON", NULL},
            {"label", 0, 0, G_OPTION_ARG_FILENAME, &options.label,
             "Keep only the items with this label, or in a task with it", "LABEL"},
            {"people", 'n', 0, G_OPTION_ARG_FILENAME, &options.people,
             "Without RESPONSES: simulate N people (default: up to 10000)", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &options.seed,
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
