// The commands, in the order of the help.
#include "cli/cli.h"

extern const Command command_build, command_check, command_explain, command_show, command_fmt,
    command_diff, command_import, command_plot, command_report, command_edit, command_simulate,
    command_score, command_fit, command_assess, command_query, command_lsp;

const Command *const commands[] = {
    &command_build,  &command_check,  &command_explain,  &command_show,
    &command_fmt,    &command_diff,   &command_import,   &command_plot,
    &command_report, &command_edit,   &command_simulate, &command_score,
    &command_fit,    &command_assess, &command_query,    &command_lsp,
};

const int n_commands = G_N_ELEMENTS(commands);
