// Hugin's NET language.
#include "base/text.h"
#include "runtime/export/names.h"

// pgmpy takes `data =` for the start of a table.
static void fix_assignments(char *text) {
  for (char *at = text; (at = strstr(at, "data"));) {
    at += strlen("data");
    at += strspn(at, " ");
    if (*at == '=')
      *at = ':';
  }
}

// Puts `_` for the last character of each `trap` in the text.
static void break_up(char *text, const char *trap) {
  for (char *at = text; (at = strstr(at, trap));)
    at[strlen(trap) - 1] = '_';
}

// Replaces what pyAgrum, bnlearn or pgmpy would take for syntax even inside a string.
static void fix_string(char *text) {
  static const char unsafe[] = "\"\\(){}", safe[] = "'/[][]";
  for (char *c = text; *c; c++) {
    const char *found = strchr(unsafe, *c);
    if (found)
      *c = safe[found - unsafe];
    else if ((guchar)*c < ' ' || *c == '\x7F')
      *c = ' ';
  }
  break_up(text, "node ");
  break_up(text, "/*");
  fix_assignments(text);
}

// bnlearn drops the rest of the line after a %, and pgmpy after //, which matters only where they
// read the line. pgmpy also ends a state at a space or comma.
static void fix_state(char *state) {
  fix_string(state);
  break_up(g_strdelimit(state, "%, ", '_'), "//");
}

// Among a potential's parents, pgmpy would take such a name's end for the start of a node.
static const char *find_keyword(const char *name) {
  return g_str_has_suffix(name, "node") ? name + strlen(name) - strlen("node") : NULL;
}

static const NameRule node_rule = {
    .reserved = " net node potential data experience class instance discrete continuous decision "
                "utility function temporal ",
    .find_keyword = find_keyword};
static const NameRule state_rule = {.fix = fix_state}; // in ASCII: pyAgrum garbles the rest

static const RowStyle style = {.first_open = MARK("  data = "),
                               .open = MARK("    "),
                               .between = MARK(" "),
                               .last_close = MARK(";"),
                               .end = MARK("\n"),
                               .nested = true};

// The title, after the true name if that has been changed.
static void write_label(GString *out, const Node *node, bool renamed) {
  if (!renamed && !node->title)
    return;
  g_autofree char *label =
      renamed ? g_strjoin(": ", node->name, node->title, NULL) : g_strdup(node->title);
  fix_string(label);
  APPEND(out, "  label = \"", label, "\";\n");
}

static void write_node(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  const char *name = names->nodes[node->index];
  NodePosition place = names->places[node->index];
  APPEND(out, "\nnode ", name, "\n{\n");
  write_label(out, node, name != node->name);
  APPEND(out, "  position = (", WHOLE(place.x), " ", WHOLE(place.y), ");\n  states = (\"");
  text_append_joined(out, names->states[node->index], node->n_states, "\" \"");
  APPEND(out, "\");\n}\n");
}

static void write_potential(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  if (rows_begin_table(rows)) {
    APPEND(out, "\npotential ( ", names->nodes[node->index], node->n_parents ? " | " : "");
    names_append_parents(out, names, node, " ");
    APPEND(out, " )\n{\n");
  }
  names_append_rows(out, names, rows, &style);
  if (rows_end_table(rows))
    APPEND(out, "}\n");
}

static void write_network(const Export *export, const void *data, OutFile *file) {
  const Names *names = data;
  NodeList list = nodes_in_order(export->model);
  WRITE(file, "net\n{\n  node_size = (", WHOLE(NODE_WIDTH), " ", WHOLE(NODE_HEIGHT), ");\n}\n");
  stream_declarations(export, list, write_node, names, file);
  stream_tables(export, list, LAST_PARENT_FASTEST, write_potential, names, file);
}

static void plan(Export *export) {
  Names *names = names_new(export, &node_rule, &state_rule);
  names->model = export->model->name; // it is not written
  names->places = place_nodes(&export->arena, export->model);
  names_report(export, names, export_plan_whole(export, "net", write_network, names), false);
}

const Format format_net = {"net", plan, .is_network = true};
