#include "runtime/inference/schedule.h"

enum { LONG_RUN = 9 }; // cells; shorter ones are faster as runs of one variable

typedef struct Table {
  struct Table *next; // in its bucket
  Scope scope;
  size_t first_cell;
  bool wanted;
} Table;

// A table within one bucket, with a bit for each of the clique's variables that it has.
typedef struct {
  uint32_t bits;
  bool wanted;
  size_t first_cell, cells;
} Operand;

typedef struct {
  Schedule *schedule;
  const Graph *graph;
  Arena *arena, *scratch;
  Table **buckets; // by variable
  bool *has_sum;   // likewise: whether a sum is in the bucket
  Message *messages;

  // Of the bucket in hand.
  Operand *operands;
  Scope clique;
  uint32_t states[MAX_SCOPE];
  uint32_t *bit_of; // by variable
} Scheduler;

static size_t reserve(Schedule *schedule, size_t cells) {
  schedule->cells += cells;
  return schedule->cells - cells;
}

static Table *add_table(Scheduler *s, Scope scope, size_t first_cell, bool wanted) {
  Table *table = arena_take_bytes(s->scratch, sizeof *table);
  *table = (Table){s->buckets[scope.members[0]], scope, first_cell, wanted};
  return s->buckets[scope.members[0]] = table;
}

// The place that the scope has, or would have, in a hash table of 2^bits places.
static const Table **find_scope(const Table **known, int bits, Scope scope) {
  uint64_t hash = 0;
  for (int i = 0; i < scope.count; i++)
    hash = (hash + (uint64_t)scope.members[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
  size_t at = hash >> (64 - bits);
  while (known[at] && !(known[at]->scope.count == scope.count &&
                        ARRAYS_EQUAL(known[at]->scope.members, scope.members, scope.count)))
    at = (at + 1) & (((size_t)1 << bits) - 1);
  return &known[at];
}

static void add_inputs(Scheduler *s, ScheduleGoal goal) {
  const Graph *graph = s->graph;
  int bits = (int)g_bit_storage(graph->n_scopes) + 1;
  const Table **known = ARENA_NEW(s->scratch, const Table *, (size_t)1 << bits);
  uint32_t *tables = ARENA_NEW(s->arena, uint32_t, graph->n_scopes);
  for (size_t i = 0; i < graph->n_scopes; i++) {
    Scope scope = graph->scopes[i];
    const Table **table = find_scope(known, bits, scope);
    if (scope.count > 0 && !*table) {
      size_t cells = (scope_cells(graph, scope) + goal.alignment - 1) & ~(goal.alignment - 1);
      *table = add_table(s, scope, reserve(s->schedule, cells), goal.counting);
    }
    tables[i] = *table ? (uint32_t)(*table)->first_cell : NO_CELL;
  }
  s->schedule->tables = tables;
  s->schedule->input_cells = s->schedule->cells;
}

static size_t cells_of(const Scheduler *s, uint32_t bits) {
  size_t cells = 1;
  for (; bits; bits &= bits - 1)
    cells *= s->states[__builtin_ctz(bits)];
  return cells;
}

static Message *add_message(Scheduler *s, MessageKind kind, Operand large, Operand small,
                            uint32_t run) {
  Message *message = &s->messages[s->schedule->n_messages++];
  *message = (Message){kind,
                       .returns = small.wanted,
                       .large = (uint32_t)large.first_cell,
                       .small = (uint32_t)small.first_cell,
                       .runs = (uint32_t)large.cells / run,
                       .run = run};
  s->schedule->work += large.cells;
  return message;
}

static void bring_in(Scheduler *s, MessageKind kind, Operand *large, Operand small) {
  Axis axes[MAX_SCOPE];
  int count = 0;
  uint32_t lacking = large->bits & ~small.bits, first = large->bits & ((lacking & -lacking) - 1);
  first = cells_of(s, first) < LONG_RUN ? 1 : first; // the variables of a run
  uint32_t run = (uint32_t)cells_of(s, first), stride = run;
  for (uint32_t bits = large->bits & ~first; bits; bits &= bits - 1) {
    int i = __builtin_ctz(bits);
    bool shared = small.bits >> i & 1;
    axes[count++] = (Axis){.states = s->states[i], .stride = shared ? stride : 0};
    stride *= shared ? s->states[i] : 1;
  }
  CellMap map = add_message(s, kind, *large, small, run)->map = cell_map_new(s->arena, axes, count);
  s->schedule->bytes += cell_map_bytes(map);
  large->wanted |= small.wanted;
}

// A table that has all the variables of the product holds it, and later its own posterior.
static Operand multiply(Scheduler *s, Operand a, Operand b) {
  Operand product = {.bits = a.bits | b.bits};
  if (product.bits == a.bits) {
    bring_in(s, MESSAGE_ABSORB, &a, b);
    return a;
  }
  if (product.bits == b.bits) {
    bring_in(s, MESSAGE_ABSORB, &b, a);
    return b;
  }
  product.cells = cells_of(s, product.bits);
  product.first_cell = reserve(s->schedule, product.cells);
  bring_in(s, MESSAGE_SPREAD, &product, a);
  bring_in(s, MESSAGE_ABSORB, &product, b);
  return product;
}

// The bit of the variable that the fewest of the tables have.
static uint32_t rarest_variable(const Operand *tables, size_t count, size_t *fewest) {
  uint32_t all = 0, rarest = 1;
  for (size_t t = 0; t < count; t++)
    all |= tables[t].bits;
  *fewest = count;
  for (; all; all &= all - 1) {
    uint32_t bit = all & -all;
    size_t having = 0;
    for (size_t t = 0; t < count; t++)
      having += (tables[t].bits & bit) != 0;
    if (having <= *fewest) {
      *fewest = having;
      rarest = bit;
    }
  }
  return rarest;
}

// Moves the tables that have the variable to the front.
static void partition(Operand *tables, size_t count, uint32_t bit) {
  for (size_t t = 0, front = 0; t < count; t++)
    if (tables[t].bits & bit) {
      Operand moved = tables[t];
      tables[t] = tables[front];
      tables[front++] = moved;
    }
}

// Tables that lack a variable are multiplied among themselves first, at a fraction of the cost. So
// hundreds of small tables in one large clique take only a few passes through it. Each level of the
// recursion settles a variable or halves the tables.
static Operand multiply_all(Scheduler *s, Operand *tables, size_t count) {
  if (count == 1)
    return tables[0];
  size_t split;
  partition(tables, count, rarest_variable(tables, count, &split));
  if (split == count)
    split = count / 2;
  Operand first = multiply_all(s, tables, split);
  return multiply(s, first, multiply_all(s, tables + split, count - split));
}

// Sets the clique and the operands from a bucket. Returns the number of those.
static size_t open_bucket(Scheduler *s, const Table *bucket) {
  Scope *clique = &s->clique;
  clique->count = 0;
  for (const Table *table = bucket; table; table = table->next)
    for (int i = 0; i < table->scope.count; i++)
      if (!s->bit_of[table->scope.members[i]]) {
        s->bit_of[table->scope.members[i]] = 1;
        clique->members[clique->count++] = table->scope.members[i];
      }
  scope_sort(*clique);
  for (int i = 0; i < clique->count; i++) {
    s->bit_of[clique->members[i]] = 1U << i;
    s->states[i] = (uint32_t)s->graph->variables[clique->members[i]]->n_states;
  }
  size_t count = 0;
  for (const Table *table = bucket; table; table = table->next) {
    uint32_t bits = 0;
    for (int i = 0; i < table->scope.count; i++)
      bits |= s->bit_of[table->scope.members[i]];
    s->operands[count++] = (Operand){bits, table->wanted, table->first_cell, cells_of(s, bits)};
  }
  for (int i = 0; i < clique->count; i++)
    s->bit_of[clique->members[i]] = 0;
  return count;
}

static void sum_out(Scheduler *s, int variable, uint32_t marginal) {
  Operand clique = multiply_all(s, s->operands, open_bucket(s, s->buckets[variable]));
  Operand sums = {.wanted = clique.wanted || marginal != NO_CELL,
                  .first_cell = reserve(s->schedule, clique.cells / s->states[0])};
  size_t bytes = (size_t)(s->clique.count - 1) * sizeof(int);
  Message *sum = add_message(s, MESSAGE_SUM, clique, sums, s->states[0]);
  sum->separator = (Scope){s->clique.count - 1, arena_copy(s->arena, s->clique.members + 1, bytes)};
  sum->marginal = marginal;
  sum->is_root = sum->separator.count == 0;
  s->schedule->bytes += bytes;
  if (sum->is_root)
    return;
  sum->is_outer = !s->has_sum[variable];
  s->schedule->n_outer += sum->is_outer;
  s->has_sum[sum->separator.members[0]] = true;
  add_table(s, sum->separator, sums.first_cell, sums.wanted);
}

bool schedule_make(Schedule *schedule, const Graph *graph, ScheduleGoal goal, Arena *arena,
                   Arena *scratch) {
  size_t n_variables = (size_t)graph->n_variables, n_tables = graph->n_scopes + n_variables;
  uint32_t *marginals = ARENA_NEW(arena, uint32_t, n_variables);
  *schedule = (Schedule){.marginals = marginals};
  Scheduler s = {schedule,
                 graph,
                 arena,
                 scratch,
                 ARENA_NEW(scratch, Table *, n_variables),
                 .has_sum = ARENA_NEW(scratch, bool, n_variables),
                 .messages =
                     arena_take_bytes(scratch, MESSAGES_A_TABLE * n_tables * sizeof(Message)),
                 .operands = arena_take_bytes(scratch, n_tables * sizeof(Operand)),
                 .clique.members = (int[MAX_SCOPE]){0},
                 .bit_of = ARENA_NEW(scratch, uint32_t, n_variables)};
  add_inputs(&s, goal);
  for (int i = 0; i < graph->n_variables; i++) {
    const Node *node = graph->variables[i];
    bool is_reported = goal.reported && goal.reported[node->index];
    marginals[i] = is_reported ? (uint32_t)reserve(schedule, (size_t)node->n_states) : NO_CELL;
    sum_out(&s, i, marginals[i]);
    if (schedule->cells > goal.most_cells || schedule->work > WORK_PER_CELL * goal.most_cells)
      return false;
  }
  schedule->messages = arena_copy(arena, s.messages, schedule->n_messages * sizeof(Message));
  schedule->bytes += schedule->n_messages * sizeof(Message) + n_tables * sizeof(uint32_t);
  return true;
}
