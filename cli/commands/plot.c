#include "cli/picture.h"
#include "cli/response_options.h"
#include "jobs/names.h"
#include "jobs/picture.h"
#include "runtime/plots/balance_sheet.h"

static PictureOptions options;
static char **where;
static struct { char *responses, *person, *woe; } sheet;

static Status draw_balance_sheet(char **arguments) {
  if (!sheet.responses || !sheet.woe || arguments[1] || where)
    cli_usage_error("a balance sheet needs --responses and --woe SKILL=STATE, and takes no NODE");
  Compilation *compilation = picture_begin(&options, arguments[0], "svg");
  cli_check_responses_output(options.output, compilation, sheet.responses, options.force);
  Hypothesis hypothesis = job_read_hypothesis(cli_job(), &compilation->model, "woe", sheet.woe);
  cli_check_job();
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, sheet.responses, false);
  g_auto(Arena) arena = {0};
  const Balance *balance = balance_new(&arena, responses, sheet.person, hypothesis);
  Status status = cli_report_responses(responses);
  if (!balance)
    return status;
  g_autoptr(GString) svg = g_string_new(NULL);
  balance_sheet_append(svg, balance, options.colour);
  return cli_save(options.output, svg, 0);
}

static Status run(char **arguments) {
  if (sheet.responses || sheet.person || sheet.woe || response_flags_are_given(&response_flags))
    return draw_balance_sheet(arguments);
  const Model *model = &picture_begin(&options, arguments[0], "svg")->model;
  g_autoptr(GString) svg = g_string_new(NULL);
  if (!job_draw(cli_job(), svg, model, arguments[1], where, options.colour))
    return cli_report_job();
  return cli_save(options.output, svg, 0);
}

const Command command_plot = {
    .name = "plot",
    .arguments = "MODEL [NODE]",
    .summary = "draw a table, the network or a person's evidence as SVG",
    .description = "Draws NODE's table as stacked bars, one a row, darkest for the highest state. "
                   "A continuous skill is drawn as a density, and its children as curves. "
                   "Without NODE it draws the network, which needs Graphviz. With --responses it "
                   "draws what each of one person's responses says about a skill.",
    .example =
        "pnet plot model.pnet Essay -o essay.svg --color teal\n"
        "pnet plot model.pnet -o network.svg\n"
        "pnet plot model.pnet --responses class.csv --person S17 --woe Algebra=High -o why.svg",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            PICTURE_OPTIONS(options),
            {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &where,
             "Draw only the rows where PARENT has one of these states", "PARENT=STATE[,STATE]"},
            {"responses", 0, 0, G_OPTION_ARG_FILENAME, &sheet.responses,
             "Draw one person's evidence balance sheet from this file", "FILE"},
            {"person", 0, 0, G_OPTION_ARG_FILENAME, &sheet.person,
             "Whose: their id in the first carried column, or COLUMN=VALUE", "ID"},
            {"woe", 0, 0, G_OPTION_ARG_FILENAME, &sheet.woe,
             "Weigh the evidence for STATE or better", "SKILL=STATE"},
            RESPONSE_OPTIONS,
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
