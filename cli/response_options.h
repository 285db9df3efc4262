// What the commands that take responses share: the options that say how responses are read.
#pragma once

#include "cli/cli.h"
#include "jobs/flags.h"

extern ResponseFlags response_flags;

// clang-format off
#define CELL_OPTIONS                                                                               \
  {"lowest", 0, 0, G_OPTION_ARG_FILENAME, &response_flags.lowest,                                  \
   "The score of an item's lowest state (default: 0)", "N"},                                       \
  {"missing", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &response_flags.missing,                          \
   "A further code for a response that was not observed; may be repeated", "CODE"}

#define RESPONSE_OPTIONS                                                                           \
  {"observe", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &response_flags.observe,                          \
   "Take these skills' columns as evidence", "SKILL,..."},                                         \
  CELL_OPTIONS,                                                                                    \
  {"carry", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &response_flags.carry,                              \
   "Treat a column as no item's, whatever its name; may be repeated", "COLUMN"},                   \
  {"weight", 0, 0, G_OPTION_ARG_FILENAME, &response_flags.weight,                                  \
   "The column of the people's weights (default: NumCases)", "COLUMN"},                            \
  {"long", 0, 0, G_OPTION_ARG_FILENAME, &response_flags.long_columns,                              \
   "Read a row for each response, from these columns", "PERSON,ITEM,RESPONSE"},                    \
  {"repeats", 0, 0, G_OPTION_ARG_FILENAME, &response_flags.repeats,                                \
   "With --long: which of a person's responses to an item counts", "first|last"},                  \
  {"cas", 0, 0, G_OPTION_ARG_NONE, &response_flags.netica,                                         \
   "Read a Netica case file whose name does not end in .cas", NULL},                               \
  {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &response_flags.encoding,                              \
   "The encoding of the responses (default: UTF-8)", "NAME"}
// clang-format on

// What those options say.
ResponseOptions cli_response_options(const Model *model);

// Opens a response file under those options.
Responses *cli_open_responses(const Model *model, const char *path, bool heeds_pauses);

// Prints the diagnostics and any failure to read, and empties the list.
Status cli_report_responses(Responses *responses);

// cli_check_output, with the model's files and the responses as the inputs.
void cli_check_responses_output(const char *path, Compilation *compilation, const char *responses,
                                bool force);
