// The Bayesian Interchange Format. bnlearn needs its lines broken and spaced just as they are here.
#include "base/text.h"
#include "runtime/export/names.h"

static bool starts_row(const char *text, const char *keyword) {
  return g_str_has_prefix(text, keyword) && strspn(text + strlen(keyword), "0123456789eE") > 0;
}

// pgmpy starts a block wherever it sees one of the first two words, and a row wherever it sees one
// of the others before what could be a number.
static const char *find_keyword(const char *name) {
  for (const char *at = name; (at = strpbrk(at, "vptd")); at++) {
    if (g_str_has_prefix(at, "variable") || g_str_has_prefix(at, "probability"))
      return at;
    if (starts_row(at, "table") || starts_row(at, "default"))
      return at;
  }
  return NULL;
}

static const NameRule rule = {
    .reserved = " network variable probability property type discrete table default ",
    .find_keyword = find_keyword};

static const RowStyle root_style = {
    .first_open = MARK("  table "), .between = MARK(", "), .end = MARK(";\n")};

static const RowStyle child_style = {.between = MARK(", "),
                                     .end = MARK(";\n"),
                                     .label = LABEL_BEFORE,
                                     .label_open = MARK("  ("),
                                     .label_between = MARK(", "),
                                     .label_close = MARK(") ")};

static void write_variable(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  APPEND(out, "variable ", names->nodes[node->index], " {\n  type discrete [ ",
         WHOLE(node->n_states), " ] { ");
  text_append_joined(out, names->states[node->index], node->n_states, ", ");
  APPEND(out, " };\n}\n");
}

static void write_probability(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  if (rows_begin_table(rows)) {
    APPEND(out, "probability ( ", names->nodes[node->index], node->n_parents ? " | " : "");
    names_append_parents(out, names, node, ", ");
    APPEND(out, " ) {\n");
  }
  names_append_rows(out, names, rows, node->n_parents ? &child_style : &root_style);
  if (rows_end_table(rows))
    APPEND(out, "}\n");
}

static void write_network(const Export *export, const void *data, OutFile *file) {
  const Names *names = data;
  NodeList list = nodes_in_order(export->model);
  WRITE(file, "network ", names->model, " {\n}\n");
  stream_declarations(export, list, write_variable, names, file);
  stream_tables(export, list, LAST_PARENT_FASTEST, write_probability, names, file);
}

static void plan(Export *export) {
  Names *names = names_new(export, &rule, &rule);
  names_report(export, names, export_plan_whole(export, "bif", write_network, names), false);
}

const Format format_bif = {"bif", plan, .is_network = true};
