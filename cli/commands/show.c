#include "base/number.h"
#include "base/text.h"
#include "cli/show/views.h"
#include "jobs/names.h"

enum { TEXT_DIGITS = 6 };

typedef struct {
  const char *name;
  GridFiller fill;
  bool has_rows; // so that --where applies
  // In place of `fill`, for a view that also serves without a node.
  Status (*print)(const Showing *showing, bool csv);
} View;

static const View views[] = {
    {"frame", view_frame, .has_rows = true}, {"array", view_array, .has_rows = true},
    {"theta", view_theta, .has_rows = true}, {"steps", view_steps, .has_rows = false},
    {"marginal", .print = print_marginals},
};

static struct {
  char *view, **where;
  int digits;
  gboolean csv;
} options = {.digits = G_MININT};

static Status run(char **arguments) {
  const View *view = &views[options.view ? cli_choose("view", "view", options.view, strcmp) : 0];
  Showing showing = {.digits = options.digits};
  if (showing.digits == G_MININT)
    showing.digits = options.csv ? NUMBER_DEFAULT_DIGITS : TEXT_DIGITS;
  cli_check_digits(showing.digits);
  showing.compilation = cli_load(arguments[0], LOAD_QUIET);
  const Model *model = &showing.compilation->model;
  if (arguments[1]) {
    showing.node = cli_find_node(model, arguments[1]);
    if (options.where && !view->has_rows)
      cli_usage_error("--where picks rows, and the %s view has none", view->name);
    job_read_where(cli_job(), showing.node, options.where, &showing.slice);
    cli_check_job();
  } else if (options.where || (options.view && !view->print)) {
    cli_usage_error("%s needs a NODE", options.where ? "--where" : "this view");
  }

  if (view->print)
    return view->print(&showing, options.csv);
  if (!showing.node && !options.csv)
    cli_exit_on_failure(print_summary(showing.compilation));
  return cli_print_grid(showing.node ? view->fill : view_qmatrix, &showing, options.csv,
                        showing.digits);
}

static const char *choice(const char *option, int index) {
  return text_equal(option, "view") && index < (int)G_N_ELEMENTS(views) ? views[index].name : NULL;
}

const Command command_show = {
    .name = "show",
    .arguments = "MODEL [NODE]",
    .summary = "print a node's table, or a summary of the model",
    .description =
        "Prints a view of NODE: its table (frame), the table with one slice a state "
        "(array), the parents' thetas and each step's Z (theta), "
        "each step's settings and the lines and cells that they came from (steps), or its "
        "distribution before any response (marginal). Without NODE, it prints a summary "
        "and the Q-matrix of items by skills, or every node's marginal.",
    .example = "pnet show model.pnet Essay --view theta --where Language=High",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"view", 0, 0, G_OPTION_ARG_FILENAME, &options.view,
             "frame (the default), array, theta, steps or marginal", "VIEW"},
            {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.where,
             "Keep the rows with these states of a parent; may be repeated",
             "PARENT=STATE[,STATE]"},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &options.csv, "Print CSV and not aligned text", NULL},
            {"digits", 0, 0, G_OPTION_ARG_INT, &options.digits,
             "Print N significant digits (default: 6, and 15 in CSV)", "N"},
            G_OPTION_ENTRY_NULL,
        },
    .choice = choice,
    .run = run,
};
