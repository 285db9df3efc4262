#include "cli/picture.h"
#include "jobs/picture.h"

static PictureOptions options;
static char **where;

static Status run(char **arguments) {
  const Model *model = &picture_begin(&options, arguments[0], "svg")->model;
  g_autoptr(GString) svg = g_string_new(NULL);
  if (!job_draw(cli_job(), svg, model, arguments[1], where, options.colour))
    return cli_report_job();
  return cli_save(options.output, svg, 0);
}

const Command command_plot = {
    .name = "plot",
    .arguments = "MODEL [NODE]",
    .summary = "draw a node's table, or the network, as SVG",
    .description = "Draws NODE's table as stacked bars, one a row, darkest for the highest state. "
                   "A continuous skill is drawn as a density, and its children as curves. "
                   "Without NODE it draws the network, which needs Graphviz.",
    .example = "pnet plot model.pnet Essay -o essay.svg --color teal\n"
               "pnet plot model.pnet -o network.svg",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            PICTURE_OPTIONS(options),
            {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &where,
             "Draw only the rows where PARENT has one of these states", "PARENT=STATE[,STATE]"},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
