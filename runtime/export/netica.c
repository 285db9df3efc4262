#include "runtime/export/netica.h"

#include "base/lists.h"
#include "base/number.h"
#include "base/text.h"
#include "runtime/export/peanut.h"

enum { LONGEST_NAME = 30, NAMES_A_LINE = 6 };

const NameRule netica_names = {
    .longest = PEANUT_LONGEST_NAME, .reserved = " INFINITY ", .by_peanut = true};
const NameRule netica_state_names = {.longest = LONGEST_NAME, .reserved = " INFINITY "};

// Peanut's two sets, and Netica's own.
static const NameRule set_names = {
    .longest = LONGEST_NAME,
    .reserved = " INFINITY pnodes onodes Node Nature Deterministic Finding Constant ConstantValue "
                "Utility Decision Documentation Title "};

static const RowStyle style = {.first_open = MARK("\t\t  ("),
                               .open = MARK("\t\t   "),
                               .between = MARK(", "),
                               .close = MARK(","),
                               .last_close = MARK(");"),
                               .end = MARK("\n"),
                               .label = LABEL_AFTER,
                               .label_open = MARK("\t// "),
                               .label_between = MARK(" ")};

// The file is ASCII: other bytes are written in hex.
static void append_string(GString *out, const char *text) {
  char *at = text_reserve(out, 3 * strlen(text) + 2);
  *at++ = '"';
  for (const guchar *c = (const guchar *)text; *c; c++) {
    bool plain = *c >= ' ' && *c <= '~';
    if (!plain || *c == '"' || *c == '\\')
      *at++ = '\\';
    if (plain || *c == '\n') {
      *at++ = (char)(plain ? *c : 'n');
    } else {
      *at++ = "0123456789ABCDEF"[*c >> 4];
      *at++ = "0123456789ABCDEF"[*c & 15];
    }
  }
  *at++ = '"';
  text_commit(out, at);
}

// Writes nothing for a NULL text.
static void string_field(GString *out, const char *indent, const char *field, const char *text) {
  if (!text)
    return;
  APPEND(out, indent, field, " = ");
  append_string(out, text);
  APPEND(out, ";\n");
}

static void user_field(GString *out, const char *field, const char *text) {
  string_field(out, "\t\t", field, text);
}

static void words_field(GString *out, const char *indent, const char *field,
                        const char *const *words, int count) {
  if (count == 0)
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  text_append_joined(text, words, count, ", ");
  string_field(out, indent, field, text->str);
}

static void strings_field(GString *out, const char *field, const char *const *texts, int count) {
  APPEND(out, "\t", field, " = (");
  for (int i = 0; i < count; i++)
    append_string(i ? g_string_append(out, ", ") : out, texts[i] ? texts[i] : "");
  APPEND(out, ");\n");
}

static void append_numbers(GString *out, const double *numbers, int count, int digits) {
  for (int i = 0; i < count; i++)
    append_number_or(i ? g_string_append(out, ", ") : out, numbers[i], digits, "INFINITY");
}

// What a node and its stubs have in common.
static void write_variable(GString *out, const Names *names, const Node *node) {
  const char *const *states = names->states[node->index];
  APPEND(out, "\tdiscrete = ", node->bounds ? "FALSE" : "TRUE", ";\n\tstates = (");
  text_append_joined(out, states, node->n_states, ", ");
  APPEND(out, ");\n");
  if (states != node->states)
    strings_field(out, "statetitles", node->states, node->n_states);
  if (node->level_descriptions)
    strings_field(out, "StateComments", node->level_descriptions, node->n_states);
  if (node->kind == NODE_GROUP) // it has no thetas
    return;
  APPEND(out, "\tlevels = (");
  if (node->bounds)
    append_numbers(out, node->bounds, node->n_states + 1, NUMBER_EXACT);
  else
    append_numbers(out, node->values, node->n_states, NUMBER_DEFAULT_DIGITS);
  APPEND(out, ");\n");
}

static const char *stub_of(const NeticaPlan *plan, const Node *node, int parent) {
  return plan->stubs && plan->stubs[node->index] ? plan->stubs[node->index][parent] : NULL;
}

static void write_stubs(GString *out, const NeticaPlan *plan, const Node *node) {
  for (int k = 0; k < node->n_parents; k++) {
    const Node *parent = node->parents[k];
    if (!stub_of(plan, node, k))
      continue;
    APPEND(out, "\nparam ", stub_of(plan, node, k), " {\n\tkind = DISCONNECTED;\n");
    write_variable(out, &plan->names, parent);
    string_field(out, "\t", "title", plan->outside_names[parent->index]);
    APPEND(out, "\tuser U1 {\n");
    user_field(out, "Truename", parent->name);
    APPEND(out, "\t\t};\n\t};\n");
  }
}

// Peanut joins a spoke to its hub by the names in `inputs`.
static void write_parents(GString *out, const NeticaPlan *plan, const Node *node) {
  if (plan->stubs && plan->stubs[node->index]) {
    APPEND(out, "\tinputs = (");
    for (int k = 0; k < node->n_parents; k++)
      APPEND(out, k ? ", " : "",
             stub_of(plan, node, k) ? plan->outside_names[node->parents[k]->index] : "");
    APPEND(out, ");\n");
  }
  APPEND(out, "\tparents = (");
  for (int k = 0; k < node->n_parents; k++) {
    const char *stub = stub_of(plan, node, k);
    APPEND(out, k ? ", " : "", stub ? stub : names_parent(&plan->names, node, k));
  }
  APPEND(out, ");\n");
}

static void write_head(GString *out, const NeticaPlan *plan, const Node *node) {
  write_stubs(out, plan, node);
  APPEND(out, "\nnode ", plan->names.nodes[node->index], " {\n\tkind = NATURE;\n");
  write_variable(out, &plan->names, node);
  APPEND(out, "\tchance = CHANCE;\n");
  write_parents(out, plan, node);
  APPEND(out, "\tprobs =\n\t\t// ");
  text_append_joined(out, plan->names.states[node->index], node->n_states, " ");
  APPEND(out, node->n_parents ? "\t// " : "");
  names_append_parents(out, &plan->names, node, " ");
  APPEND(out, "\n");
}

static const char *true_name(const NeticaPlan *plan, const Node *node) {
  return plan->stubs ? node->short_name : node->name;
}

static void write_parameters(GString *out, const NeticaPlan *plan, const Node *node) {
  const char *parents[MAX_PARENTS]; // as Peanut's PnodeParentNames gives them
  for (int k = 0; k < node->n_parents; k++)
    parents[k] = stub_of(plan, node, k) ? plan->outside_names[node->parents[k]->index]
                                        : true_name(plan, node->parents[k]);
  peanut_parameters(node, parents, user_field, out);
}

static void write_task(GString *out, const NeticaPlan *plan, const Node *node) {
  const Task *task = node->task;
  user_field(out, "pnetTask", task->name);
  if (plan->task_leaders[task - plan->names.export->model->tasks] != node)
    return;
  user_field(out, "pnetTaskTitle", task->title);
  user_field(out, "pnetTaskDescription", task->description);
  words_field(out, "\t\t", "pnetTaskLabels", task->labels, task->n_labels);
}

// As an R vector, since a cell may hold commas and spaces.
static void cells_field(GString *out, const char *field, CellTexts cells) {
  if (cells.count == 0)
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  peanut_append_strings(text, cells.texts, cells.count);
  user_field(out, field, text->str);
}

static void write_response_fields(GString *out, const Node *node) {
  if (!text_equal(node->column, node->name))
    user_field(out, "pnetColumn", node->column);
  cells_field(out, "pnetCodes", node->codes);
  cells_field(out, "pnetOptions", node->options);
  cells_field(out, "pnetKey", node->key);
  cells_field(out, "pnetMissing", node->missing);
  if (node->unranked)
    user_field(out, "pnetUnranked", "TRUE");
}

// As runs of the rows' numbers in the file, where the last parent varies fastest: "1-3, 5-5".
static void write_unlearnt(GString *out, const Node *node) {
  g_autoptr(GString) runs = g_string_new(NULL);
  for (size_t first = 0, end = 0; first < node->n_rows; first = ++end) {
    while (end < node->n_rows &&
           table_is_unlearnt(&node->table, node_reverse_row(node, node->n_parents, end)))
      end++;
    if (end > first)
      g_string_append_printf(runs, "%s%zu-%zu", runs->len ? ", " : "", first + 1, end);
  }
  user_field(out, "pnetUnlearnt", runs->len ? runs->str : NULL);
}

static void write_own_fields(GString *out, const NeticaPlan *plan, const Node *node) {
  user_field(out, "pnetKind", node_kind_name(node->kind));
  if (node->task && !plan->stubs)
    write_task(out, plan, node);
  if (plan->names.states[node->index] != node->states)
    user_field(out, "pnetStates", "statetitles");
  write_response_fields(out, node);
  if (node->table.unlearnt)
    write_unlearnt(out, node);
  if (!texts_equal(plan->sets[node->index], node->labels, node->n_labels))
    words_field(out, "\t\t", "pnetLabels", node->labels, node->n_labels);
  const char *fixed[PARAMETER_KINDS];
  words_field(out, "\t\t", "pnetFixed", fixed, fixed_words(node->fixed, fixed));
  if (node->bounds && node->has_values) {
    APPEND(out, "\t\tpnetValues = \"");
    append_numbers(out, node->values, node->n_states, NUMBER_DEFAULT_DIGITS);
    APPEND(out, "\";\n");
  }
}

static void write_tail(GString *out, const NeticaPlan *plan, const Node *node) {
  NumberText weight = number_text(node->prior_weight, NUMBER_DEFAULT_DIGITS);
  const char *name = true_name(plan, node);
  if (node->prior_weight > 0)
    APPEND(out, "\tnumcases = ", weight.text, ";\n");
  bool renamed = plan->names.nodes[node->index] != name;
  string_field(out, "\t", "title", renamed && !node->title ? name : node->title);
  string_field(out, "\t", "comment", node->description);
  APPEND(out, "\tuser U1 {\n");
  user_field(out, "Truename", name);
  if (peanut_can_rebuild(node))
    write_parameters(out, plan, node);
  user_field(out, "priorWeight", weight.text);
  write_own_fields(out, plan, node);
  APPEND(out, "\t\t};\n\t};\n");
}

static void write_node(const void *context, const Rows *rows, GString *out) {
  const NeticaPlan *plan = context;
  if (rows_begin_table(rows))
    write_head(out, plan, rows->node);
  names_append_rows(out, &plan->names, rows, &style);
  if (rows_end_table(rows))
    write_tail(out, plan, rows->node);
}

static void write_network_fields(GString *out, const Model *model, const NeticaNet *net) {
  const Task *task = net->task;
  APPEND(out, "// ~->[DNET-1]->~\n\n// File created by pnet.\n\nbnet ", net->name,
         " {\nautoupdate = FALSE;\n");
  string_field(out, "", "title", task ? task->title : model->title);
  string_field(out, "", "comment", task ? task->description : model->description);
  APPEND(out, "user U1 {\n");
  string_field(out, "\t", "Truename", task ? task->name : model->name);
  string_field(out, "\t", "Hub", task ? model->name : "");
  string_field(out, "\t", "Pathname", net->file);
  string_field(out, "\t", "priorWeight",
               number_text(model->prior_weight, NUMBER_DEFAULT_DIGITS).text);
  if (task)
    words_field(out, "\t", "pnetLabels", task->labels, task->n_labels);
  APPEND(out, "\t};\n");
}

static void write_sets(GString *out, const NeticaNet *net) {
  g_auto(Buckets) sets = buckets_new();
  for (int i = 0; i < net->list.count; i++) {
    const Node *node = net->list.nodes[i];
    const char *name = net->plan->names.nodes[node->index];
    if (peanut_can_rebuild(node))
      buckets_add(&sets, "pnodes", name);
    if (node->kind == NODE_ITEM)
      buckets_add(&sets, "onodes", name);
    for (int l = 0; l < node->n_labels; l++)
      buckets_add(&sets, net->plan->sets[node->index][l], name);
  }
  for (guint i = 0; i < sets.keys->len; i++) {
    const GPtrArray *set = sets.lists->pdata[i];
    APPEND(out, "NodeSet ", sets.keys->pdata[i], " {Nodes = (", set->pdata[0]);
    for (guint k = 1; k < set->len; k++)
      APPEND(out, k % NAMES_A_LINE ? ", " : ",\n\t", set->pdata[k]);
    APPEND(out, ");};\n");
  }
}

void netica_write(const Export *export, const void *data, OutFile *file) {
  const NeticaNet *net = data;
  g_autoptr(GString) text = g_string_new(NULL);
  write_network_fields(text, export->model, net);
  outfile_drain(file, text);
  stream_tables(export, net->list, LAST_PARENT_FASTEST, write_node, net->plan, file);
  write_sets(text, net);
  outfile_drain(file, g_string_append(text, "};\n"));
}

// By the node's index: the name of each label's NodeSet.
static const char *const **name_sets(Export *export, const char *where) {
  const Model *model = export->model;
  const char *const **sets = ARENA_NEW(&export->arena, const char *const *, model->n_nodes);
  g_auto(Buckets) places = buckets_new();
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    sets[node->index] =
        arena_copy(&export->arena, node->labels, (size_t)node->n_labels * sizeof(char *));
    for (int l = 0; l < node->n_labels; l++)
      buckets_add(&places, node->labels[l], &sets[node->index][l]);
  }
  const char *const *labels = (const char *const *)places.keys->pdata;
  const char *const *fitted =
      names_fit(&export->arena, &set_names, 'n', labels, (int)places.keys->len);
  for (guint i = 0; i < places.keys->len; i++) {
    const GPtrArray *uses = places.lists->pdata[i];
    if (fitted[i] == labels[i])
      continue;
    names_note(export, where, "label", labels[i], fitted[i]);
    for (guint k = 0; k < uses->len; k++)
      *(const char **)uses->pdata[k] = fitted[i];
  }
  return sets;
}

NeticaPlan *netica_plan_new(Export *export, const char *where) {
  const Model *model = export->model;
  Arena *arena = &export->arena;
  NeticaPlan *plan = ARENA_NEW(arena, NeticaPlan, 1);
  plan->names = *names_new(export, &netica_names, &netica_state_names);
  plan->sets = name_sets(export, where);
  plan->task_leaders = ARENA_NEW(arena, const Node *, model->n_tasks);
  for (int i = model->n_nodes - 1; i >= 0; i--)
    if (model->order[i]->task)
      plan->task_leaders[model->order[i]->task - model->tasks] = model->order[i];
  return plan;
}

// Whether the name that Peanut looks for has gone to another node. It is left in `wanted`.
static bool is_displaced(const NeticaPlan *plan, const Node *node, GString *wanted) {
  const char *name = true_name(plan, node), *written = plan->names.nodes[node->index];
  return written != name && !text_equal(peanut_id_name(wanted, name), written) &&
         g_str_is_ascii(wanted->str) && !text_equal(wanted->str, "INFINITY");
}

void netica_report_names(Export *export, const NeticaPlan *plan, const char *where) {
  names_report(export, &plan->names, where, true);
  g_autoptr(GString) wanted = g_string_new(NULL);
  for (int i = 0; i < export->model->n_nodes; i++) {
    const Node *node = &export->model->nodes[i];
    if (!is_displaced(plan, node, wanted))
      continue;
    Diagnostic *note = diag_add_at(
        &export->run->diagnostics, SEVERITY_WARNING, where, 0, CODE_RENAMED,
        "Peanut will look for '%s' as %s, which another node has taken", node->name, wanted->str);
    diag_hint(&export->run->diagnostics, note,
              "to find it by name in Peanut, rename one of the two");
  }
}
