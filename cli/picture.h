// What plot, report and assess share.
#pragma once

#include "cli/cli.h"
#include "jobs/report_page.h"

typedef struct {
  char *output, *colour_name;
  gboolean force;
  Colour colour; // set by picture_begin
} PictureOptions;

// The entries for a PictureOptions.
// clang-format off
#define PICTURE_OPTIONS(options)                                                                   \
  {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(options).output,                                     \
   "Write to FILE (default: standard output)", "FILE"},                                            \
  {"color", 0, 0, G_OPTION_ARG_FILENAME, &(options).colour_name,                                   \
   "Draw in shades of a CSS colour name or #rrggbb", "COLOUR"},                                    \
  {"colour", 0, 0, G_OPTION_ARG_FILENAME, &(options).colour_name,                                  \
   "The same as --color", "COLOUR"},                                                               \
  {"force", 0, 0, G_OPTION_ARG_NONE, &(options).force, "Let -o overwrite a .pnet file", NULL}
// clang-format on

// Checks the options and loads the model, for a command that writes `format` ("svg").
Compilation *picture_begin(PictureOptions *options, const char *model, const char *format);

// `results` may be NULL.
Status save_report(const Compilation *compilation, const PictureOptions *options,
                   const Results *results);
