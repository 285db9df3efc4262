// The fields of blocks. The checker, completion, hover and the source edits all read this table.
#pragma once

#include "runtime/model/parameters.h"

// Two spellings of one thing (`beta` and `intercept`) are two fields but one setting.
// The first four can differ from step to step.
typedef enum {
  SETTING_RULE,
  SETTING_ALPHA,
  SETTING_BETA,
  SETTING_THRESHOLD,
  SETTING_LINK,
  SETTING_SHIFT,
  SETTING_Q,
  SETTING_SCALE,
  SETTING_GUESS,
  SETTING_SLIP,
  SETTING_STATES, // the first that a block with a table may have
  SETTING_GRID,
  SETTING_SPAN,
  SETTING_VALUES,
  SETTING_BOUNDS, // a node has at most one of these three
  SETTING_CODES,
  SETTING_OPTIONS,
  SETTING_KEY,
  SETTING_MISSING,
  SETTING_PRIOR_WEIGHT,
  SETTING_FIXED,
  SETTING_COLUMN,
  SETTING_LABELS,
  SETTING_ALLOW,
  SETTING_DESCRIPTION,
  SETTING_CALIBRATION,
  SETTING_COUNT,
  STEP_SETTING_COUNT = SETTING_LINK,
  PARAMETER_SETTING_COUNT = SETTING_STATES,
} Setting;

typedef enum {
  IN_NODE = 1,
  IN_RUBRIC = 2,
  IN_LEVEL = 4,
  IN_TASK = 8,
  IN_MODEL = 16,
  IN_GROUP = 32
} Place;

typedef enum {
  TAKES_NUMBER,
  TAKES_NUMBERS, // a number, vector or list
  TAKES_NUMBER_LIST,
  TAKES_STATES,
  TAKES_LINK,
  TAKES_RULES,
  TAKES_THRESHOLD,
  TAKES_STRING,
  TAKES_NAMES,
  TAKES_CELLS, // one or more texts or numbers, as a response file has them
  TAKES_CELL_LIST,
} Takes;

typedef struct {
  double least, most; // both included
  const char *due;    // follows "must be"
  bool whole;
} Range;

typedef struct {
  const char *name;
  Setting setting;
  unsigned places; // Place bits
  Takes takes;
  const Range *range; // of each number in it, or NULL
  Spelling spelling;
  const char *meaning;
} Field;

extern const Field fields[];
extern const int n_fields;

// The field of that name, or NULL.
const Field *field_find(const char *name);

// The name of the setting's plain spelling.
const char *setting_name(Setting setting);

// The setting that holds a kind of parameter, other than a table.
Setting setting_of_parameter(ParameterKind kind);

// Whether its numbers may be shared, or picked by a group.
bool field_may_vary(const Field *field);
