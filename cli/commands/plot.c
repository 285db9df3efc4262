#include "cli/assess/response_flags.h"
#include "cli/picture.h"
#include "runtime/plots/balance_sheet.h"
#include "runtime/plots/chart.h"
#include "runtime/plots/diagram.h"

static PictureOptions options;
static char **where;
static struct { char *responses, *person, *woe; } sheet;

// Names the --where options that would be enough.
G_NORETURN static void refuse_large(const Excerpt *excerpt, size_t rows) {
  const Node *node = excerpt->node;
  g_autoptr(GString) advice = g_string_new(NULL);
  for (int k = 0; k < node->n_parents; k++) {
    if (!excerpt->kept[k].held)
      continue;
    const char *state = node->parents[k]->states[excerpt->kept[k].states[0]];
    g_autofree char *option = g_strconcat(node_parent_name(node, k), "=", state, NULL);
    g_autofree char *quoted = syntax_is_name(state) ? NULL : g_shell_quote(option);
    g_string_append_printf(advice, " --where %s", quoted ?: option);
  }
  g_autofree char *limit =
      excerpt_has_curves(excerpt)
          ? g_strdup_printf("%d panels of curves", MAX_CURVE_PANELS)
          : g_strdup_printf("%d rows and %d cells", MAX_SHOWN_ROWS, MAX_SHOWN_CELLS);
  cli_refuse("'%s' has %zu rows of %d states, and a chart holds %s; draw a slice, as with%s",
             node->name, rows, node->n_states, limit, advice->str);
}

static void draw_table(GString *svg, const Node *node) {
  g_autofree Slice *slice = g_new0(Slice, 1);
  cli_parse_where(node, where, slice);
  size_t rows = slice_count(slice, node);
  g_auto(Excerpt) excerpt = excerpt_of(node, slice);
  if (excerpt.n_held)
    refuse_large(&excerpt, rows);
  chart_append(svg, &excerpt, options.colour, true);
}

static Status draw_balance_sheet(char **arguments) {
  if (!sheet.responses || !sheet.woe || arguments[1])
    cli_usage_error("a balance sheet needs --responses and --woe SKILL=STATE, and takes no NODE");
  Compilation *compilation = picture_begin(&options, arguments[0], "svg");
  cli_check_responses_output(options.output, compilation, sheet.responses, options.force);
  Hypothesis hypothesis = cli_read_hypothesis(&compilation->model, "--woe", sheet.woe);
  g_autoptr(Responses) responses = cli_open_responses(&compilation->model, sheet.responses);
  g_autoptr(Balance) balance = balance_new(responses, sheet.person, hypothesis);
  Status status = cli_report_responses(responses);
  if (!balance)
    return status;
  g_autoptr(GString) svg = g_string_new(NULL);
  balance_sheet_append(svg, balance, options.colour);
  return cli_save(options.output, svg, 0);
}

static Status run(char **arguments) {
  if (where && !arguments[1])
    cli_usage_error("--where needs a NODE");
  if (sheet.responses || sheet.person || sheet.woe || response_flags_are_given())
    return draw_balance_sheet(arguments);
  const Model *model = &picture_begin(&options, arguments[0], "svg")->model;
  g_autoptr(GString) svg = g_string_new(NULL);
  GError *error = NULL;
  if (arguments[1])
    draw_table(svg, cli_find_node(model, arguments[1]));
  else if (!network_append(svg, model, options.colour, true, &error))
    return cli_failure(error);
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
