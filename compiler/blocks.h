// What blocks say, as the checker has read them: fields with their values worked out, levels, and
// the lets, rules and rubrics that they name. Whoever needs to know asks these, and not the tree.
#pragma once

#include "base/text.h"
#include "compiler/fields.h"
#include "grammar/syntax.h"
#include "runtime/tables/links.h"

// Values

typedef enum {
  VALUE_UNKNOWN, // an error has been reported
  VALUE_NUMBER,
  VALUE_STRING,
  VALUE_NAME, // a name that may be a state, and so was not looked up
  VALUE_RULE,
  VALUE_LINK,
  VALUE_VECTOR,
  VALUE_LIST,
} ValueKind;

typedef enum { DERIVED_NUMBER, DERIVED_SHARED, DERIVED_OPERATION, DERIVED_PICK } DerivationKind;

static inline bool expr_is_shared_call(const Expr *expr) {
  return expr->kind == EXPR_CALL && expr->count == 2 && strcmp(expr->first->text, "shared") == 0;
}

// Which shared number it is. Two are the same if they agree in `call->first` and `ordinal`.
typedef struct {
  const Stmt *site; // the let or field
  const Expr *call;
  int ordinal;      // among the call's numbers
  const char *path; // to it within the call's value: "[Ann]", "[2](1)" or ""
  const struct Value *argument;
} SharedPlace;

// How a number follows from shared ones, or from the state of a group.
typedef struct Derivation {
  DerivationKind kind;
  Opcode op;
  double number;    // under a pick, that of the state which comes first in the alphabet
  const Expr *expr; // that gives just this number, or NULL; for a pick, the whole List[Group]
  int count;
  const struct Derivation *const *operands; // for a pick, as the list has them
  const char *const *labels;                // of those; NULL if the list has no names
  const Expr *const *label_exprs;
  SharedPlace shared;
  bool has_shared;
  int size, depth;
} Derivation;

typedef struct Value {
  uint8_t kind;     // a ValueKind
  bool computed;    // it is not what `expr` says: arithmetic, `shared` or a pick has been over it
  int count;        // of entries
  const Expr *expr; // what stands in this place, with its label: for a `let`, the name
  union {
    double number;
    const char *text;
    const Rule *rule;
    const Link *link;
    const struct Value *entries;
  };
  const Derivation *derivation; // of a number that is shared or picked, or follows from such
} Value;

static inline bool is_named(const Value *value) {
  return value->count > 0 && value->entries[0].expr->label;
}

// Which of the node's states a name, string or whole number stands for, or -1.
static inline int node_find_state(Arena *arena, const Node *node, const Expr *name) {
  const char *state = expr_state(arena, unwrap(name));
  return state ? text_find(node->states, node->n_states, state) : -1;
}

// Where a name stands for a state and not for a `let`.
typedef enum {
  STATES_NOWHERE = 0,
  STATES_IN_VECTORS = 1,
  STATES_IN_BRACKETS = 2, // in lists too
  STATE_MODES,
} StateMode;

// A `let` or a user's rule.
typedef struct {
  const Stmt *stmt;
  struct {
    enum { NOT_STARTED, STARTED, FINISHED } progress;
    int depth; // of the lets under it
    Value value;
  } as[STATE_MODES];
  atomic_bool reached; // by a node
} Definition;

// Blocks

// The place that a statement's braces are; 0 if they hold no fields.
static inline Place place_in_braces(StmtKind owner) {
  static const Place places[STMT_LINE + 1] = {
      [STMT_RUBRIC] = IN_RUBRIC, [STMT_LEVEL] = IN_LEVEL,  [STMT_TASK] = IN_TASK,
      [STMT_MODEL] = IN_MODEL,   [STMT_SKILL] = IN_NODE,   [STMT_ITEM] = IN_NODE,
      [STMT_GROUP] = IN_GROUP,   [STMT_TEMPLATE] = IN_TASK};
  return places[owner];
}

// A field as it was given.
typedef struct {
  const Stmt *stmt;
  const Field *field;
  Value value;         // the first, where it takes several names
  atomic_bool reached; // in a rubric: some node has it in force
} Given;

static inline bool is_unknown(const Given *given) {
  return given && given->value.kind == VALUE_UNKNOWN;
}

// The text or number of a setting; `fallback` where it is absent or unknown.
static inline const char *given_text(const Given *given) {
  return given && given->value.kind == VALUE_STRING ? given->value.text : NULL;
}

static inline double given_number(const Given *given, double fallback) {
  return given && given->value.kind == VALUE_NUMBER ? given->value.number : fallback;
}

typedef struct {
  const Stmt *stmt;
  const char *state; // NULL if it is none
  const Given *given[STEP_SETTING_COUNT];
  const char *description;
} Level;

typedef struct {
  int count; // 0 if unknown
  bool look_lowest_first;
  const char *const *names;
  const Expr *const *exprs; // where each is declared; NULL for the defaults
  const Stmt *origin;       // the `states` field or the first level; NULL for the defaults
} States;

typedef struct {
  const Stmt *stmt;
  const Given *given[SETTING_COUNT];
  int n_levels;
  Level *levels;
  const Stmt *table;
  States states; // from its `states` field; for a rubric, else from its levels
  bool failed;   // it has an error
  bool opaque;   // it has a line that could not be read, and might have set anything
} Block;

typedef struct {
  const Stmt *stmt;
  Block *block;
  const char **placeholders; // NULL if it takes any parents
  int n_placeholders;
  bool broken, used;
  atomic_bool table_reached;
} Rubric;

// A node has its own block, and may inherit its rubric's; that one is NULL otherwise.
typedef enum { OWN, INHERITED, LAYERS } Layer;

// The node's field for a setting, else the rubric's, else NULL.
static inline const Given *given_in(const Block *const blocks[LAYERS], Setting setting) {
  const Given *own = blocks[OWN]->given[setting];
  return own || !blocks[INHERITED] ? own : blocks[INHERITED]->given[setting];
}

// The link that the blocks name, or else the default. A rubric by itself with a scale is a skill's.
static inline const Link *link_in(const Block *const blocks[LAYERS], NodeKind kind) {
  const Given *given = given_in(blocks, SETTING_LINK);
  bool has_scale = blocks[OWN]->stmt->kind == STMT_RUBRIC &&
                   (given_in(blocks, SETTING_SCALE) || given_in(blocks, SETTING_GRID));
  return given ? given->value.link : link_default(has_scale ? NODE_SKILL : kind);
}
