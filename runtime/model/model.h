// A checked model: every default, rubric and spelling is resolved, and nothing of syntax is left.
// States and steps are indexed highest first, so step s leads into state s.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum {
  MAX_NODES = 10000000,
  MAX_STATES = 1000,
  MAX_TABLE_CELLS = 100000000,
  MAX_MODEL_CELLS = 2000000000,
  MAX_PARENTS = 25, // follows from MAX_TABLE_CELLS
  DEFAULT_PRIOR_WEIGHT = 10,
  NO_THRESHOLD = -1,
};

// How far from 1 the sum of a written row may be: 0.002, and what rounding adds to that.
#define ROW_SUM_TOLERANCE (0.002 + 1e-12)

typedef struct Rule Rule; // runtime/tables/rules.h
typedef struct Link Link; // runtime/tables/links.h

typedef struct Parameter Parameter; // runtime/model/parameters.h
typedef struct Term Term;           // runtime/model/numbers.h

// A group is known of a person, and not measured. It has a written table and no parents.
typedef enum { NODE_SKILL, NODE_ITEM, NODE_GROUP } NodeKind;

typedef enum {
  PARAMETER_ALPHA,
  PARAMETER_BETA,
  PARAMETER_SCALE,
  PARAMETER_GUESS,
  PARAMETER_SLIP,
  PARAMETER_SHIFT,
  PARAMETER_TABLE,
  PARAMETER_KINDS,
} ParameterKind;

enum { FIXED_ALL = (1 << PARAMETER_KINDS) - 1, FIXED_NAME_COUNT = PARAMETER_KINDS + 1 };

// The kinds' names, then "all": the words that `fixed` takes.
extern const char *const parameter_names[FIXED_NAME_COUNT];

typedef struct {
  const Rule *rule;
  int n_parents;
  int first_number;     // among the node's: see runtime/model/parameters.h
  const int *parents;   // indices into the node's parents, in the step's own order
  double *alpha, *beta; // one entry a parent of the step, or one in all: see the rule's shapes
  const int
      *threshold; // under Inhibitor, a state or NO_THRESHOLD a parent; the former's alpha is 0
} Step;

// A table given as numbers. Row r holds the n_states numbers from lines[line_of_row[r] * n_states].
typedef struct WrittenTable {
  uint32_t *line_of_row;
  double *lines;
  bool *unlearnt; // by line: whether it is `?`, and so uniform. NULL if none is.

  // Once it is calibrated or fitted, each row has its own line. Until then these are NULL.
  const struct WrittenTable *source; // as it was written
  bool *calibrated;                  // by row
  double *se;                        // laid out as `lines`; NAN for none
} WrittenTable;

// What cells of a response file may hold. A number is kept in its shortest spelling.
typedef struct {
  int count; // 0 where the field is absent
  const char *const *texts;
} CellTexts;

typedef struct {
  const char *name, *title, *description; // the last two may be NULL
  const char *template;                   // the name of the one that it uses, or NULL
  int n_labels;
  const char *const *labels;
} Task;

typedef struct Node {
  int index; // in the model's nodes
  NodeKind kind;
  int n_parents, n_states;
  struct Node **parents;
  size_t n_rows;

  const char *name;                // the full name: Task.Node inside a task
  const char *short_name;          // without the task
  const Task *task;                // or NULL
  const char *rubric;              // the name of the rubric that it uses, or NULL
  const char *title, *description; // or NULL
  const char *column;              // in response files
  const char *const *labels;
  int n_labels;

  bool has_values;   // false where `values` are the effective thetas
  bool unranked;     // known not to run highest first, so a state's position is no score
  bool lowest_first; // as its states' names say, and no `allow = state_order` overrules them
  const char *const *states;
  const char *const *level_descriptions; // NULL, or a text or NULL for each state
  const double *values;                  // the theta that children see, for each state
  double span;                           // of a grid, whose values run evenly; 0 without one
  const double *bounds;                  // NULL, or n_states + 1 numbers

  CellTexts codes;        // one for each state
  CellTexts options, key; // an option that is a key is state 0, and any other state 1
  CellTexts missing;      // the node's own, or else the model's

  const Link *link; // NULL for a written table
  unsigned fixed;   // bit 1 << ParameterKind
  int n_steps;      // n_states - 1, but 1 under normalLink and 0 for a written table
  Step *steps;      // their betas include `shift`
  union {
    struct {
      double scale; // under normalLink
      double guess, slip;
    };
    double link_numbers[3]; // from PARAMETER_SCALE on
  };
  double r2; // 0 unless `scale` was derived from it
  double shift;
  WrittenTable table;

  // Where groups pick a linked node's numbers, they are its last parents, and it has a variant for
  // each combination of their states, the first varying fastest. A variant is the node without
  // them, so the frame is the variants' frames one after another. The node's own steps and numbers
  // are then the first variant's. Without groups, both counts are 0.
  int n_groups, n_variants;
  struct Node *variants;

  double prior_weight;
  int n_parameters, first_parameter;
  const Parameter *parameters; // its own, which are a run in the model's table
  const int *parameter_of;     // for each of its numbers: an index into those, or NO_PARAMETER
  const Term *const *terms;    // for each that is shared or picked, and else NULL; or NULL for all
} Node;

typedef struct {
  const char *name, *title, *description; // the last two may be NULL
  double prior_weight;                    // the default for its nodes
  CellTexts missing;                      // likewise
  int n_nodes;
  Node *nodes;  // as declared
  Node **order; // groups first, and parents before children; otherwise as declared
  int n_tasks;
  Task *tasks;
  size_t n_parameters;
  Parameter *parameters; // by node; NULL where only the tables were asked for
} Model;

// The theta of state `state` of `count`, where no `values` are given.
double effective_theta(int state, int count);

// The residual standard deviation that `r2` means for a Compensatory step, and the reverse.
double scale_from_r2(const Step *step, double r2);
double r2_from_scale(const Step *step, double scale);

// By full name, or NULL. It searches all nodes.
Node *model_find(const Model *model, const char *name);

// Marks the ancestors of the nodes that are marked, by index.
void model_mark_ancestors(const Model *model, bool *marked);

// Marks the nodes that have a child, by index.
void model_mark_parents(const Model *model, bool *marked);

// The cells of all tables together.
size_t model_cells(const Model *model);

const char *node_kind_name(NodeKind kind);

// What `node` calls its parent number `parent`: the short name within one task, else the full one.
const char *node_parent_name(const Node *node, int parent);

// The state that a step leads into, or NULL for the one unnamed step of normalLink.
const char *node_step_name(const Node *node, int step);

// For how many rows of the frame a parent keeps its state. The first parent varies fastest.
size_t node_stride(const Node *node, int parent);

// The state of a parent in a row of the frame.
int node_parent_state(const Node *node, size_t row, int parent);

// The same for all parents at once.
void node_row_states(const Node *node, size_t row, int *states);

// Renumbers a combination of the last `count` parents, from last fastest to first fastest.
size_t node_reverse_row(const Node *node, int count, size_t row);

// Appends a row's combination as a named pattern: "(Reading: High, Number: Low)".
void node_append_row(GString *out, const Node *node, size_t row);

// The words of a `fixed` field with these bits. Returns their number.
int fixed_words(unsigned fixed, const char *words[PARAMETER_KINDS]);

static inline int node_variant_count(const Node *node) {
  return MAX(node->n_variants, 1);
}

// A node without groups is its own only variant.
static inline const Node *node_variant(const Node *node, int variant) {
  return node->variants ? &node->variants[variant] : node;
}

static inline const Node *node_group(const Node *node, int group) {
  return node->parents[node->n_parents - node->n_groups + group];
}

static inline bool node_is_top_level_skill(const Node *node) {
  return node->kind == NODE_SKILL && !node->task;
}

static inline bool node_has_grid_parent(const Node *node) {
  bool any = false;
  for (int k = 0; k < node->n_parents; k++)
    any |= node->parents[k]->span > 0;
  return any;
}

static inline const WrittenTable *table_as_written(const WrittenTable *table) {
  return table->source ? table->source : table;
}

// Whether a row is `?`, and not calibrated.
static inline bool table_is_unlearnt(const WrittenTable *table, size_t row) {
  return table->unlearnt && table->unlearnt[table->line_of_row[row]];
}

// Gives each row of a written table a line of its own, which is a copy.
void table_own_rows(Node *node, Arena *arena);

// After that, sets one cell and marks its row as calibrated.
void table_calibrate(Node *node, size_t row, int state, double value, double se);

// The probabilities of one row of a written table.
static inline const double *node_written_row(const Node *node, size_t row) {
  return node->table.lines + (size_t)node->table.line_of_row[row] * (size_t)node->n_states;
}

static inline size_t node_cells(const Node *node) {
  return node->n_rows * (size_t)node->n_states;
}
