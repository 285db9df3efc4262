// From a call's JSON to the same flags that the command line fills.
#pragma once

#include "api/call.h"
#include "jobs/flags.h"

typedef enum {
  OPTION_TEXT,   // char *; a number will do, and a list is joined by commas
  OPTION_LIST,   // char **, ending with NULL
  OPTION_SWITCH, // gboolean
} OptionKind;

// A table of them ends with a zeroed one.
typedef struct {
  const char *key;
  OptionKind kind;
  void *value;
} Option;

// clang-format off
#define CELL_OPTIONS(flags)                                                                        \
  {"lowest", OPTION_TEXT, &(flags).lowest},                                                        \
  {"missing", OPTION_LIST, &(flags).missing}

#define RESPONSE_OPTIONS(flags)                                                                    \
  CELL_OPTIONS(flags),                                                                             \
  {"observe", OPTION_LIST, &(flags).observe},                                                      \
  {"carry", OPTION_LIST, &(flags).carry},                                                          \
  {"weight", OPTION_TEXT, &(flags).weight},                                                        \
  {"long", OPTION_TEXT, &(flags).long_columns},                                                    \
  {"repeats", OPTION_TEXT, &(flags).repeats},                                                      \
  {"cas", OPTION_SWITCH, &(flags).netica},                                                         \
  {"encoding", OPTION_TEXT, &(flags).encoding}
// clang-format on

// `json` may be NULL. The values lie in the job's arena.
bool options_read(Job *job, const char *json, const Option *options);
