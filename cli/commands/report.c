#include "cli/picture.h"

static PictureOptions options;

static Status run(char **arguments) {
  return save_report(picture_begin(&options, arguments[0], "html"), &options, NULL);
}

const Command command_report = {
    .name = "report",
    .arguments = "MODEL",
    .summary = "write one HTML page on a model, for review",
    .description =
        "Writes a page that loads nothing from elsewhere and prints well: the network, the "
        "Q-matrix, the rubrics, the warnings, and each node's parameters, chart and table. "
        "Without Graphviz the picture of the network is left out.",
    .example = "pnet report model.pnet -o review.html",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = (const GOptionEntry[]){PICTURE_OPTIONS(options), G_OPTION_ENTRY_NULL},
    .run = run,
};
