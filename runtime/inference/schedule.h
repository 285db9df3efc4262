// A junction tree, written out as the list of operations that carries evidence to its roots.
//
// Variables are known by their rank in the order of elimination. A table's variables are in that
// order, the first varying fastest. Each table waits in the bucket of its first variable, where all
// are multiplied and that variable is summed out. So every operation works on runs of neighbouring
// cells: one for each state of that variable, and perhaps of others that both tables start with.
#pragma once

#include "runtime/inference/cell_map.h"
#include "runtime/inference/graph.h"

enum {
  WORK_PER_CELL = 8,    // bounds a person's time, as the cells bound memory
  MESSAGES_A_TABLE = 2, // at the most, where each variable's sum counts as a table
  MESSAGE_WORK = 12, // the cells that could be passed in the time that it takes to start a message
};

#define NO_CELL UINT32_MAX

typedef enum {
  MESSAGE_SPREAD, // the large table becomes the small one, repeated
  MESSAGE_ABSORB, // the large table is multiplied by the small one
  MESSAGE_SUM,    // the small table becomes the large one's sums over each run
} MessageKind;

typedef struct {
  MessageKind kind;
  bool is_root;          // a sum that leaves one cell
  bool is_outer;         // any other sum, if no sum has come into its clique
  bool returns;          // a posterior is wanted from the table that the evidence came from
  uint32_t large, small; // the first cell of each table
  uint32_t runs, run;    // the large table has `runs` runs of `run` cells
  union {
    CellMap map;     // where each run starts within the small table
    Scope separator; // for a sum: the small table's variables
  };
  uint32_t marginal; // for a sum: where its variable's posterior goes, or NO_CELL
} Message;

typedef struct {
  const Message *messages; // with one sum for each variable, in their order
  size_t n_messages, n_outer;
  const uint32_t *tables;    // by scope: its table's first cell, or NO_CELL for an empty scope
  const uint32_t *marginals; // by variable: where its posterior goes, or NO_CELL
  size_t input_cells;        // those tables come first, and are filled before the messages are made
  size_t cells;              // that a person's tables take together
  size_t work;               // the cells that the messages pass through
  size_t bytes;              // that the schedule itself takes
} Schedule;

typedef struct {
  const bool *reported; // by node index: whether its posterior is wanted; or NULL
  bool counting;        // whether each scope's table is to end up with its posterior
  size_t alignment;     // of those tables, in cells
  size_t most_cells;
} ScheduleGoal;

// The graph's variables are in the order of elimination, with no clique beyond MAX_SCOPE, and its
// scopes are sorted. Equal scopes share a table. Returns false if `cells` or `work` passes its
// limit.
bool schedule_make(Schedule *schedule, const Graph *graph, ScheduleGoal goal, Arena *arena,
                   Arena *scratch);

// In units of one person's pass through one cell.
static inline double schedule_time(const Schedule *schedule) {
  return (double)(schedule->work + schedule->input_cells + MESSAGE_WORK * schedule->n_messages);
}
