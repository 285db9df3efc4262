// A script as text. The formatter indents and aligns it; what is chosen here is the order, which
// blocks stand on one line, and where blank lines go.
#include "compiler/import/writer.h"

#include "compiler/print/print.h"

enum { MOST_FIELDS_ON_A_LINE = 3, PIECE_BYTES = 64 << 10 };

static const Setting field_order[] = {
    SETTING_DESCRIPTION, SETTING_LABELS, SETTING_COLUMN, SETTING_STATES,       SETTING_GRID,
    SETTING_VALUES,      SETTING_BOUNDS, SETTING_CODES,  SETTING_OPTIONS,      SETTING_KEY,
    SETTING_MISSING,     SETTING_LINK,   SETTING_RULE,   SETTING_ALPHA,        SETTING_BETA,
    SETTING_SCALE,       SETTING_GUESS,  SETTING_SLIP,   SETTING_PRIOR_WEIGHT, SETTING_FIXED,
    SETTING_ALLOW,
};

// Returns how many there are.
static int append_fields(GString *out, const BlockText *block, const char *after_each) {
  int count = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(field_order); i++)
    if (block_states(block, field_order[i])) {
      APPEND(out, setting_name(field_order[i]), " = ", block->values[field_order[i]], after_each);
      count++;
    }
  return count;
}

void append_block_lines(GString *out, const BlockText *block) {
  append_fields(out, block, "\n");
  APPEND(out, block->levels ? block->levels : "", block->table ? block->table : "");
}

// Ends the declaration in `line`, and returns whether it took several lines. In a list of nodes
// that read like a table's rows (`as_row`), only the block's own width counts.
static bool finish_declaration(GString *line, const BlockText *block, bool as_row) {
  size_t head = line->len;
  int count = append_fields(g_string_append(line, " { "), block, "; ");
  if (!block->levels && !block->table && count <= MOST_FIELDS_ON_A_LINE) {
    g_string_append(g_string_truncate(line, count ? line->len - 2 : head), count ? " }" : "");
    if (count == 0 || text_width(line->str + (as_row ? head : 0)) <= FORMAT_WIDTH) {
      g_string_append_c(line, '\n');
      return false;
    }
  }
  append_block_lines(g_string_append(g_string_truncate(line, head), " {\n"), block);
  g_string_append(line, "}\n");
  return true;
}

static void append_title(GString *out, const char *title) {
  if (title)
    syntax_append_string(g_string_append_c(out, ' '), title);
}

static void prepend_comment(GString *out, const char *comment) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_auto(GStrv) lines = g_strsplit(comment, "\n", -1);
  for (char **line = lines; *line; line++)
    if (**line) {
      text_append_printable(g_string_append(text, "# "), *line);
      g_string_append_c(text, '\n');
    }
  g_string_prepend(out, text->str);
}

typedef struct {
  Sketch *sketch;
  const Script *script;
  const GPtrArray *batch;
  GString *out, *line;
  bool wants_gap; // before the next top-level declaration

  GString *formatted; // or NULL; takes what gathers in `out`
  Diagnostics *faults;
} ScriptPrinter;

// The formatter lays out what stands between blank lines alone, so it can take a piece at a time.
static void format_piece(const ScriptPrinter *l) {
  g_autoptr(Source) piece = source_new("", l->out->str, l->out->len);
  format_source(piece, l->formatted, l->faults);
  g_string_truncate(l->out, 0);
}

static void add_gap(const ScriptPrinter *l) {
  bool ends_piece = l->formatted && l->out->len > PIECE_BYTES;
  if (ends_piece)
    format_piece(l);
  g_string_append_c(ends_piece ? l->formatted : l->out, '\n');
}

// Adds the declaration in `line`. One of several lines stands between blank ones.
static void add_line(ScriptPrinter *l, bool is_tall) {
  if (l->out->len > 0 && (l->wants_gap || is_tall))
    add_gap(l);
  g_string_append_len(l->out, l->line->str, (gssize)l->line->len);
  g_string_truncate(l->line, 0);
  l->wants_gap = is_tall;
}

static void add_model(ScriptPrinter *l) {
  Sketch *sketch = l->sketch;
  BlockText block = {0};
  if (sketch->prior_weight != DEFAULT_PRIOR_WEIGHT)
    block.values[SETTING_PRIOR_WEIGHT] =
        ARENA_TEXT(&sketch->arena, append_literal, sketch->prior_weight);
  block.values[SETTING_MISSING] = sketch->missing;
  block.values[SETTING_DESCRIPTION] = string_text(&sketch->arena, sketch->description);
  g_string_printf(l->line, "model %s", sketch->name);
  append_title(l->line, sketch->title);
  finish_declaration(l->line, &block, false);
  add_line(l, true);
}

static void add_lets_and_rubrics(ScriptPrinter *l) {
  g_string_assign(l->line, l->script->lets->str);
  if (l->line->len > 0)
    add_line(l, false);
  l->wants_gap = true;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < l->batch->len; i++)
    g_hash_table_add(used, member(l->batch, i)->rubric);
  for (guint i = 0; i < l->script->rubrics->len; i++) {
    const RubricText *rubric = l->script->rubrics->pdata[i];
    if (!g_hash_table_contains(used, rubric))
      continue;
    g_string_printf(l->line, "rubric %s", rubric->name);
    for (int k = 0; k < rubric->n_placeholders; k++)
      APPEND(l->line, k ? ", " : "(", placeholder_name(&l->sketch->arena, k));
    g_string_append(l->line, rubric->n_placeholders ? ")" : "");
    add_line(l, finish_declaration(l->line, &rubric->block, false));
  }
  l->wants_gap = true;
}

static void add_node(ScriptPrinter *l, const NodeText *text) {
  const SketchNode *node = text->node;
  APPEND(l->line, node_kind_name(node->kind), " ", node->name);
  if (text->rubric)
    APPEND(l->line, " = ", text->rubric->name);
  for (int k = 0; k < node->n_parents; k++)
    APPEND(l->line, k ? ", " : "(", text->parents[k]);
  APPEND(l->line, node->n_parents ? ")" : "");
  APPEND(l->line, text->title ? " " : "", text->title ? text->title : "");
  bool as_row = text->rubric && !block_states(&text->block, SETTING_DESCRIPTION);
  bool is_tall = finish_declaration(l->line, &text->block, as_row);
  if (node->comment)
    prepend_comment(l->line, node->comment);
  add_line(l, !node->task && (is_tall || node->comment));
}

static void open_braces(ScriptPrinter *l, const BlockText *block) {
  append_block_lines(g_string_append(l->line, " {\n"), block);
  add_line(l, true);
  l->wants_gap = false;
}

static void close_braces(ScriptPrinter *l) {
  g_string_append(l->out, "}\n");
  l->wants_gap = true;
}

static void add_templates(ScriptPrinter *l) {
  for (guint i = 0; i < l->script->templates->len; i++) {
    const TemplateText *template = l->script->templates->pdata[i];
    g_string_printf(l->line, "template %s", template->name);
    for (int k = 0; k < template->n_placeholders; k++)
      APPEND(l->line, k ? ", " : "(", template->placeholders[k].name);
    g_string_append(l->line, template->n_placeholders ? ")" : "");
    open_braces(l, &(BlockText){0});
    for (int k = 0; k < template->n_nodes; k++)
      add_node(l, &template->nodes[k]);
    close_braces(l);
  }
}

// Starts the task of which `first` is the first node. With a template, that is all of it.
static void add_task(ScriptPrinter *l, const NodeText *first) {
  const SketchTask *task = first->node->task;
  g_string_printf(l->line, "task %s", task->name);
  if (first->template)
    APPEND(l->line, " = ", first->template->name, first->arguments);
  append_title(l->line, task->title);
  BlockText block = {.values[SETTING_LABELS] = task->labels};
  block.values[SETTING_DESCRIPTION] = string_text(&l->sketch->arena, task->description);
  if (first->template)
    add_line(l, finish_declaration(l->line, &block, false));
  else
    open_braces(l, &block);
}

static void add_script(ScriptPrinter *l) {
  if (l->sketch->name)
    add_model(l);
  add_lets_and_rubrics(l);
  add_templates(l);
  for (guint i = 0; i < l->batch->len; i++) {
    const NodeText *text = member(l->batch, i);
    const SketchNode *before = i > 0 ? member(l->batch, i - 1)->node : NULL;
    const SketchNode *after = i + 1 < l->batch->len ? member(l->batch, i + 1)->node : NULL;
    const SketchTask *task = text->node->task;
    if (before && (!task != !before->task || (!task && before->kind != text->node->kind)))
      l->wants_gap = true;
    if (task && (!before || before->task != task))
      add_task(l, text);
    if (text->template)
      continue;
    add_node(l, text);
    if (task && (!after || after->task != task))
      close_braces(l);
  }
}

bool append_script(GString *out, Sketch *sketch, const Script *script, const GPtrArray *batch,
                   Diagnostics *faults) {
  g_autoptr(GString) piece = g_string_new(NULL);
  g_autoptr(GString) line = g_string_new(NULL);
  GString *plain = faults ? piece : out, *formatted = faults ? out : NULL;
  ScriptPrinter l = {sketch, script, batch, plain, line, .formatted = formatted, faults};
  add_script(&l);
  if (faults)
    format_piece(&l);
  return !faults || faults->count == 0;
}
