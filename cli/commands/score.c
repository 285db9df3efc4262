#include "cli/response_options.h"
#include "runtime/responses/score_file.h"

static ScoreFlags flags;
static struct {
  char *output;
  int digits;
  gboolean force;
} options = {.digits = SCORE_DIGITS};

static Status write_scores(const Scoring *scoring, Responses *responses) {
  OutFile file;
  outfile_open(&file, options.output, 0);
  g_auto(Diagnostics) unscored = {0};
  bool whole = !file.cause && scores_write(scoring, responses, &file, &unscored);
  cli_progress_end();
  Status status = cli_report_responses(responses);
  if (whole || file.cause)
    status = cli_commit(&file);
  else
    outfile_abandon(&file);
  return status == STATUS_DONE ? cli_report(&unscored) : status;
}

static Status run(char **arguments) {
  cli_check_digits(options.digits);
  Scoring scoring = job_scoring(cli_job(), &flags);
  scoring.digits = options.digits;
  cli_check_job();
  Compilation *compilation = cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  const Model *model = &compilation->model;
  cli_check_responses_output(options.output, compilation, arguments[1], options.force);
  job_choose_scored(cli_job(), model, &flags, &scoring);
  cli_check_job();
  g_autoptr(Responses) responses = cli_open_responses(model, arguments[1], !options.output);
  cli_progress_start("scoring");
  return write_scores(&scoring, responses);
}

const Command command_score = {
    .name = "score",
    .arguments = "MODEL RESPONSES",
    .summary = "work out each person's skills from their responses",
    .description =
        "Reads RESPONSES (CSV, TSV or Netica .cas; - for standard input), with one row a "
        "person and one column an item, and writes each person's exact posterior for "
        "every top-level skill, with its mean, standard deviation, mode and median. "
        "Groups, and columns that are no items, such as ids, are carried through. With --long, a "
        "row is one "
        "response.",
    .example = "pnet score model.pnet responses.csv -o scores.csv",
    .min_arguments = 2,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
             "Write to FILE (default: standard output)", "FILE"},
            {"nodes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.nodes,
             "Report these nodes and not the top-level skills", "NODE,..."},
            {"profile", 0, 0, G_OPTION_ARG_NONE, &flags.profile,
             "Add the most probable combination of the reported skills", NULL},
            {"draws", 0, 0, G_OPTION_ARG_FILENAME, &flags.draws,
             "Add N joint draws from each person's posterior (plausible values)", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &flags.seed,
             "Start the draws' random numbers from S (default: 1)", "S"},
            {"history", 0, 0, G_OPTION_ARG_NONE, &flags.history,
             "Write a row after each response, and not only after the last", NULL},
            {"woe", 0, 0, G_OPTION_ARG_FILENAME, &flags.woe,
             "With --history: add each response's weight of evidence for STATE or better",
             "SKILL=STATE"},
            {"digits", 0, 0, G_OPTION_ARG_INT, &options.digits,
             "Write N significant digits (default: 6)", "N"},
            RESPONSE_OPTIONS,
            {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Let -o overwrite a .pnet file",
             NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
