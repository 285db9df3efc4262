// The code of every message, and what `pnet explain` says about it.
#pragma once

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef enum {
  // The named checks, which a node can turn off with `allow`.
  CODE_STATE_ORDER,
  CODE_MONOTONIC,
  CODE_VALUES_ORDER,
  CODE_UNUSED_PARENT,
  CODE_ZERO_ALPHA,
  CODE_DEAD_LINE,
  CODE_NO_PARENTS,
  CODE_BOUNDS_ORDER,
  CODE_VALUES_SCALE,
  CODE_COARSE_GRID,
  CODE_UNCALIBRATED,
  CODE_STALE_CALIBRATION,
  CODE_UNUSED,

  // Other mistakes in a model.
  CODE_SHAPE,
  CODE_STEP_ORDER,
  CODE_CROSSING,
  CODE_RANGE,
  CODE_NOT_APPLICABLE,
  CODE_MISSING,
  CODE_RUBRIC,
  CODE_OWN_RULE,
  CODE_TEMPLATE,
  CODE_LOOP,
  CODE_CELL,
  CODE_SHARED,
  CODE_GROUP,
  CODE_CALIBRATION,
  CODE_UNKNOWN_NAME,
  CODE_DUPLICATE,
  CODE_CYCLE,
  CODE_FIELD,
  CODE_TYPE,
  CODE_STATE,
  CODE_ARITHMETIC,
  CODE_HABIT,
  CODE_SYNTAX,
  CODE_IMPORT,
  CODE_ENCODING,
  CODE_LIMIT,

  // Responses, imports, exports and the rest.
  CODE_CSV,
  CODE_COLUMN,
  CODE_RESPONSE,
  CODE_IMPOSSIBLE,
  CODE_TOO_DENSE,
  CODE_MEMORY,
  CODE_DAMAGED,
  CODE_UNSUPPORTED,
  CODE_STALE,
  CODE_DROPPED,
  CODE_ASSUMED,
  CODE_RENAMED,
  CODE_SPOKES,
  CODE_EDIT,
  CODE_FORMAT,
  CODE_INTERNAL,
  CODE_CALL,
  CODE_UNCONVERGED,

  CODE_COUNT,

  CHECK_COUNT = CODE_SHAPE,
  MODEL_CODE_COUNT = CODE_CSV,
} Code;

typedef struct {
  const char *name;
  Severity severity;   // its usual one
  const char *summary; // one line
  const char *reason;  // a paragraph

  // Or NULL. For a model's codes they are whole models: the first gives this code, and the second
  // no message.
  const char *wrong, *right;
} Explanation;

extern const Explanation explanations[CODE_COUNT];

// CODE_COUNT if there is none of that name.
Code code_find(const char *name);
