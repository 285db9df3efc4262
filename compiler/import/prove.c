// The compiler is the judge of an import. The sketch is first written plainly, one declaration a
// node, so that each message can be traced to a node and so to its place in the user's files. The
// source that is handed out is compiled too, and must give the same tables.
#include "compiler/import/writer.h"

#include "base/number.h"
#include "compiler/import/stale.h"
#include "compiler/print/print.h"
#include "runtime/tables/table.h"

enum {
  NODES_A_TURN = 64,
  NODE_BYTES = 50 /* but for its table */,
  BATCH_BYTES = 512 << 10 /* of tables */
};

// What a node's compiled table is like.
typedef struct {
  double gap;      // the largest difference from its stored table, if it has one
  uint64_t digest; // of its probabilities; 0 where there are none yet
} TableCheck;

typedef struct {
  Sketch *sketch;
  Script script;
  size_t cells; // of the nodes that have had their trial

  // The batch at hand, whose nodes are those of the compilation.
  GPtrArray *batch;
  Compilation *compilation;
  TableCheck *readings; // in its arena
} Proof;

static uint64_t add_to_digest(uint64_t digest, double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  digest = (digest ^ bits) * 0x9E3779B97F4A7C15U;
  return digest ^ digest >> 32;
}

// `stored` may be NULL.
static TableCheck read_table(const Node *node, const double *stored) {
  size_t states = (size_t)node->n_states, size = MIN(table_block_rows(node), node->n_rows);
  g_autofree double *own = g_new(double, size *states);
  TableCheck reading = {0, 1};
  for (size_t first = 0; first < node->n_rows; first += size) {
    size_t count = MIN(size, node->n_rows - first);
    table_probabilities(&(Rows){node, first, count, LAST_PARENT_FASTEST}, own, size);
    for (size_t i = 0; i < count; i++)
      for (size_t s = 0; s < states; s++) {
        reading.digest = add_to_digest(reading.digest, own[s * size + i]);
        if (stored)
          reading.gap =
              MAX(reading.gap, fabs(own[s * size + i] - stored[(first + i) * states + s]));
      }
  }
  return reading;
}

static bool is_within_limit(Sketch *sketch, size_t bytes) {
  return bytes <= MAX_SOURCE_BYTES ||
         SKETCH_FAIL(sketch, sketch->where, CODE_LIMIT,
                     "the source would be larger than the limit of %d MB", MAX_SOURCE_BYTES >> 20);
}

static void read_node(void *context, size_t index) {
  const Proof *p = context;
  if (p->compilation->origins[index].complete)
    p->readings[index] = read_table(&p->compilation->model.nodes[index],
                                    member(p->batch, (guint)index)->node->table);
}

// False after an error.
static bool compile_batch(Proof *p) {
  g_clear_pointer(&p->compilation, compilation_free);
  g_autoptr(GString) text = g_string_new(NULL);
  append_script(text, p->sketch, &p->script, p->batch, NULL);
  if (!is_within_limit(p->sketch, text->len))
    return false;
  Compilation *c = p->compilation =
      compile_text("imported.pnet", text->str, &(CompileOptions){.run = p->sketch->run});
  int count = c->model.n_nodes;
  if (count != (int)p->batch->len)
    return SKETCH_FAIL(p->sketch, p->sketch->where, CODE_UNSUPPORTED,
                       "the model cannot be written: %s", c->diagnostics.items[0]->message);
  p->readings = ARENA_NEW(&c->arena, TableCheck, count);
  run_each(p->sketch->run, (size_t)count, NODES_A_TURN, read_node, p);
  return true;
}

// Puts the node's parameters into its comment, so that its table is written in their place.
static void keep_table(Sketch *sketch, NodeText *text, const char *why) {
  BlockText *block = &text->block;
  BlockText parameters = {.levels = block->values[SETTING_BETA] ? NULL : block->levels};
  memcpy(parameters.values, block->values, PARAMETER_SETTING_COUNT * sizeof *block->values);
  GString *comment = g_string_new("The stored table. These stored parameters do not give it:\n");
  append_block_lines(comment, &parameters);
  sketch_keep_table(sketch, text->node, comment, why);
  *block = block_of(sketch, text->node);
}

// Gives up the parameters that are refused or stale, and returns whether there were any.
static bool keep_tables(const Proof *p) {
  const Compilation *trial = p->compilation;
  g_autofree const Node **blamed = compilation_blame(trial);
  bool changed = false;
  for (size_t i = 0; i < trial->diagnostics.count; i++) {
    const Diagnostic *d = trial->diagnostics.items[i];
    NodeText *text =
        d->code >= CHECK_COUNT && blamed[i] ? member(p->batch, blamed[i]->index) : NULL;
    if (text && text->node->link && text->node->table) {
      keep_table(p->sketch, text, d->message);
      changed = true;
    }
  }
  for (int i = 0; i < trial->model.n_nodes; i++)
    if (member(p->batch, i)->node->link && p->readings[i].gap > STALE_GAP &&
        !is_rounded_from(member(p->batch, i)->node->table, &trial->model.nodes[i])) {
      keep_table(p->sketch, member(p->batch, i),
                 arena_printf(&p->sketch->arena,
                              "they are stale, and give a table that is up to %s off",
                              number_text(p->readings[i].gap, 2).text));
      changed = true;
    }
  return changed;
}

// The gaps that are left come from rounding.
static void note_gap(Sketch *sketch, const SketchNode *node, double gap) {
  if (gap > STALE_GAP && node->link)
    node_remark(sketch, SEVERITY_NOTE, node, CODE_ASSUMED,
                "keeps its parameters, since its stored table is theirs, rounded by up to %s",
                number_text(gap, 2).text);
  else if (gap > STALE_GAP)
    node_remark(sketch, SEVERITY_NOTE, node, CODE_ASSUMED,
                "has rows that do not quite sum to 1, so each is divided by its sum");
}

// The source's own data fails a named check: `allow` it, unless it only asks for a calibration. Any
// other message is an error there.
static void pass_on_messages(const Proof *p) {
  Sketch *sketch = p->sketch;
  g_autofree const Node **blamed = compilation_blame(p->compilation);
  for (size_t i = 0; i < p->compilation->diagnostics.count; i++) {
    const Diagnostic *d = p->compilation->diagnostics.items[i];
    if (d->code == CODE_UNCALIBRATED)
      continue;
    NodeText *text = blamed[i] ? member(p->batch, blamed[i]->index) : NULL;
    SketchNode *node = text ? text->node : NULL;
    if (!node || d->code >= CHECK_COUNT) {
      sketch_error(sketch, node ? node->where : sketch->where, d->code, "%s", d->message);
      continue;
    }
    node->allowed |= 1U << d->code;
    text->block = block_of(sketch, node);
    sketch_remark(sketch, SEVERITY_WARNING, node->where, d->code, sketch_full_name(sketch, node),
                  "%s; it is imported as it is, with allow = %s", d->message,
                  explanations[d->code].name);
  }
}

// Each round but the last turns nodes into tables, and none turns back.
static bool try_out(Proof *p) {
  do {
    if (!compile_batch(p))
      return false;
  } while (keep_tables(p));
  pass_on_messages(p);
  if (sketch_failed(p->sketch))
    return false;
  for (int i = 0; i < (int)p->batch->len; i++) {
    NodeText *text = member(p->batch, i);
    if (text->digest)
      continue;
    text->digest = p->readings[i].digest;
    p->cells += node_cells(&p->compilation->model.nodes[i]);
    note_gap(p->sketch, text->node, p->readings[i].gap);
  }
  return p->cells <= MAX_MODEL_CELLS ||
         SKETCH_FAIL(p->sketch, p->sketch->where, CODE_LIMIT,
                     "the tables together pass the limit of %d billion cells",
                     MAX_MODEL_CELLS / 1000000000);
}

static bool report_fault(Sketch *sketch, const char *fault) {
  return SKETCH_FAIL(sketch, sketch->where, CODE_INTERNAL,
                     "the imported source fails its last check, which is a fault in pnet: %s",
                     fault);
}

static bool confirm(Proof *p) {
  if (!compile_batch(p))
    return false;
  const Diagnostics *said = &p->compilation->diagnostics;
  for (size_t i = 0; i < said->count; i++)
    if (said->items[i]->code != CODE_UNCALIBRATED)
      return report_fault(p->sketch, said->items[i]->message);
  for (guint i = 0; i < p->batch->len; i++)
    if (p->readings[i].digest != member(p->batch, i)->digest)
      return report_fault(p->sketch, "a table differs");
  return true;
}

static size_t table_bytes(const NodeText *text) {
  const char *table = text->rubric ? text->rubric->block.table : text->block.table;
  return table ? strlen(table) : 0;
}

// Compiling takes ten times the memory of a source, so one with many tables is compiled in batches.
// The nodes that bear on others are in every batch: parents, and those whose column could clash. So
// are those of templates, whose tasks cannot be split.
static bool for_batches(Proof *p, bool (*step)(Proof *)) {
  const Sketch *sketch = p->sketch;
  const Script *script = &p->script;
  guint count = sketch->nodes->len;
  g_autoptr(GHashTable) parents = sketch_parents(sketch);
  g_autofree bool *common = g_new(bool, count);
  size_t common_bytes = 0;
  for (guint i = 0; i < count; i++) {
    const SketchNode *node = sketch_node(sketch, i);
    common[i] =
        node->column || member(script->nodes, i)->template || g_hash_table_contains(parents, node);
    common_bytes += common[i] ? NODE_BYTES + table_bytes(member(script->nodes, i)) : 0;
  }
  // A batch has at least as much of its own, so the work at most doubles.
  size_t room = MAX(BATCH_BYTES, common_bytes);
  for (guint first = 0, end = 0; first < count; first = end) {
    for (size_t bytes = 0; end < count && (bytes < room || common[end]); end++)
      bytes += common[end] ? 0 : table_bytes(member(script->nodes, end));
    g_ptr_array_set_size(p->batch, 0);
    for (guint i = 0; i < count; i++)
      if (common[i] || (i >= first && i < end))
        g_ptr_array_add(p->batch, member(script->nodes, i));
    if (!step(p))
      return false;
  }
  return true;
}

// A lone batch is the whole source, and need not be parsed again.
static bool write_script(const Proof *p, GString *out) {
  Sketch *sketch = p->sketch;
  size_t before = out->len, room = 0;
  for (guint i = 0; i < sketch->nodes->len; i++)
    room += NODE_BYTES + table_bytes(member(p->script.nodes, i));
  text_reserve(out, room + room / 2); // growing by steps would leave its old places in memory
  g_auto(Diagnostics) faults = {0};
  bool formatted = p->batch->len == sketch->nodes->len
                       ? format_tree(p->compilation->trees->pdata[0], out, &faults)
                       : append_script(out, sketch, &p->script, p->script.nodes, &faults);
  bool written = formatted ? is_within_limit(sketch, out->len - before)
                           : report_fault(sketch, faults.items[0]->message);
  if (!written)
    g_string_truncate(out, before);
  return written;
}

// A value that is written once is one parameter to `fit`; Peanut would have fitted each step's own.
static void note_tied_steps(Sketch *sketch, const Script *script) {
  size_t count = 0;
  for (guint i = 0; i < sketch->nodes->len; i++) {
    const SketchNode *node = sketch_node(sketch, i);
    const char *alpha = member(script->nodes, i)->block.values[SETTING_ALPHA];
    const char *beta = member(script->nodes, i)->block.values[SETTING_BETA];
    if (!node->link || node->n_steps == 1)
      continue;
    if ((alpha && *alpha != '[' && !node->shares_alpha && !node->link->parallel) ||
        (beta && *beta != '[' && !node->shares_beta))
      count++;
  }
  if (count > 0)
    sketch_remark(sketch, SEVERITY_NOTE, (Where){0}, CODE_ASSUMED, NULL,
                  "in %zu node%s, an alpha or beta that is equal at every step is written once, so "
                  "pnet fit keeps it equal; write a list to let the steps differ",
                  count, plural(count));
}

bool write_proven(Sketch *sketch, GString *out) {
  Arena *arena = &sketch->arena;
  Script script = {arena_list(arena), arena_list(arena), arena_list(arena), arena_string(arena)};
  for (guint i = 0; i < sketch->nodes->len; i++)
    g_ptr_array_add(script.nodes, node_text_new(sketch, sketch_node(sketch, i)));
  Proof p = {sketch, script, .batch = arena_list(arena)};
  bool tried = for_batches(&p, try_out);
  g_clear_pointer(&p.compilation, compilation_free);
  if (!tried)
    return false;
  note_tied_steps(sketch, &script);
  share_blocks(sketch, &script);
  share_tasks(sketch, &script);
  bool written = for_batches(&p, confirm) && write_script(&p, out);
  g_clear_pointer(&p.compilation, compilation_free);
  return written;
}
