// How a response file is to be read.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

// The columns of a long file, which has a row for each response.
enum { LONG_PERSON, LONG_ITEM, LONG_RESPONSE, LONG_COLUMNS };

// Which of a person's responses to one item counts.
typedef enum { REPEATS_REFUSED, REPEATS_FIRST, REPEATS_LAST } Repeats;

// How the caller's users set an option, for messages. `value` may be NULL.
typedef const char *(*OptionSpeller)(Arena *arena, const char *option, const char *value);

// Each list ends with NULL, or is NULL.
typedef struct {
  const bool *observe;        // by node index: skills whose columns are evidence; or NULL
  const char *const *missing; // further codes for "not observed"
  const char *const *carry;   // columns to carry through, whatever their names
  bool has_lowest;
  int lowest;           // the score of the lowest state
  const char *weight;   // the column of the weights; NULL for NumCases
  const char *encoding; // NULL for UTF-8
  bool netica;          // a .cas file, whatever its name

  bool heeds_pauses; // a pipe's rows are handed over as they come, unless the file is long

  const char *const *long_columns; // LONG_COLUMNS names; NULL where a row is a person
  Repeats repeats;

  OptionSpeller spell; // NULL for `lowest = 1`
} ResponseOptions;

static inline bool option_carries(const ResponseOptions *options, const char *name) {
  return options->carry && g_strv_contains(options->carry, name);
}
