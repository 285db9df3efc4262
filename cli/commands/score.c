#include "cli/response_options.h"
#include "runtime/responses/score_file.h"

enum { SCORE_DIGITS = 6, MOST_DRAWS = 10000, MOST_DRAW_COLUMNS = 1000000 };

static struct {
  char *output, **nodes, *draws, *seed, *woe;
  int digits;
  gboolean profile, history, force;
} options = {.digits = SCORE_DIGITS};

static void choose_nodes(const Model *model, GPtrArray *nodes) {
  for (int i = 0; !options.nodes && i < model->n_nodes; i++)
    if (model->nodes[i].kind == NODE_SKILL && !model->nodes[i].task)
      g_ptr_array_add(nodes, &model->nodes[i]);
  cli_find_nodes(model, options.nodes, nodes);
}

static ScoreRequest read_options(void) {
  guint64 draws = 0;
  cli_check_digits(options.digits);
  if (options.draws && !g_ascii_string_to_unsigned(options.draws, 10, 1, MOST_DRAWS, &draws, NULL))
    cli_usage_error("--draws takes a whole number from 1 to %d, not '%s'", MOST_DRAWS,
                    options.draws);
  if (options.seed && !options.draws)
    cli_usage_error("--seed is for --draws; nothing else in the scores is random");
  if (options.woe && !options.history)
    cli_usage_error("--woe weighs each response, so it needs --history");
  if (options.draws && options.history)
    cli_usage_error("--draws are from a person's last posterior, and do not go with --history");
  return (ScoreRequest){.profile = options.profile, (int)draws, cli_read_seed(options.seed)};
}

// The skill is reported, whatever --nodes says.
static Hypothesis read_hypothesis(const Model *model, GPtrArray *nodes) {
  Hypothesis hypothesis = {0};
  if (options.woe)
    hypothesis = cli_read_hypothesis(model, "--woe", options.woe);
  if (options.woe && !g_ptr_array_find(nodes, hypothesis.skill, NULL))
    g_ptr_array_add(nodes, (Node *)hypothesis.skill);
  return hypothesis;
}

static void check_request(const ScoreRequest *request) {
  if (request->n_nodes == 0 && (request->profile || request->n_draws > 0))
    cli_usage_error("the model has no top-level skill, so %s needs --nodes",
                    request->profile ? "--profile" : "--draws");
  if ((size_t)request->n_nodes * (size_t)request->n_draws > MOST_DRAW_COLUMNS)
    cli_usage_error("%d draws of %d nodes are more than %d columns; ask for fewer, or use --nodes",
                    request->n_draws, request->n_nodes, MOST_DRAW_COLUMNS);
}

static Status write_scores(const Scoring *scoring, Responses *responses) {
  OutFile file;
  outfile_open(&file, options.output, 0);
  Diagnostics unscored = {0};
  bool whole = !file.cause && scores_write(scoring, responses, &file, &unscored);
  cli_progress_end();
  Status status = cli_report_responses(responses);
  if (whole || file.cause)
    status = cli_commit(&file);
  else
    outfile_abandon(&file);
  if (status == STATUS_DONE)
    status = cli_report(&unscored);
  diag_free(&unscored);
  return status;
}

static Status run(char **arguments) {
  ScoreRequest request = read_options();
  Compilation *compilation = cli_load(arguments[0], LOAD_QUIET | LOAD_TABLES_ONLY);
  const Model *model = &compilation->model;
  cli_check_responses_output(options.output, compilation, arguments[1], options.force);
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  choose_nodes(model, nodes);
  Hypothesis hypothesis = read_hypothesis(model, nodes);
  request.nodes = (const Node *const *)nodes->pdata;
  request.n_nodes = (int)nodes->len;
  check_request(&request);
  response_flags.heeds_pauses = !options.output;
  g_autoptr(Responses) responses = cli_open_responses(model, arguments[1]);
  Scoring scoring = {model, request, options.digits, options.history, hypothesis};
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
            {"nodes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.nodes,
             "Report these nodes and not the top-level skills", "NODE,..."},
            {"profile", 0, 0, G_OPTION_ARG_NONE, &options.profile,
             "Add the most probable combination of the reported skills", NULL},
            {"draws", 0, 0, G_OPTION_ARG_FILENAME, &options.draws,
             "Add N joint draws from each person's posterior (plausible values)", "N"},
            {"seed", 0, 0, G_OPTION_ARG_FILENAME, &options.seed,
             "Start the draws' random numbers from S (default: 1)", "S"},
            {"history", 0, 0, G_OPTION_ARG_NONE, &options.history,
             "Write a row after each response, and not only after the last", NULL},
            {"woe", 0, 0, G_OPTION_ARG_FILENAME, &options.woe,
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
