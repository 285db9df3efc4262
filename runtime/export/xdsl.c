// GeNIe's and SMILE's XML format.
#include "base/text.h"
#include "runtime/export/names.h"

static const NameRule rule = {0};

static const RowStyle style = {.open = MARK(" "), .between = MARK(" ")};

static void write_cpt(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  if (rows_begin_table(rows)) {
    APPEND(out, "    <cpt id=\"", names->nodes[node->index], "\">\n");
    for (int s = 0; s < node->n_states; s++)
      APPEND(out, "      <state id=\"", names->states[node->index][s], "\" />\n");
    APPEND(out, node->n_parents ? "      <parents>" : "");
    names_append_parents(out, names, node, " ");
    APPEND(out, node->n_parents ? "</parents>\n" : "", "      <probabilities>");
  }
  names_append_rows(out, names, rows, &style);
  if (rows_end_table(rows))
    APPEND(out, "</probabilities>\n    </cpt>\n");
}

static void write_appearance(const void *context, const Rows *rows, GString *out) {
  const Names *names = context;
  const Node *node = rows->node;
  NodePosition place = names->places[node->index];
  APPEND(out, "      <node id=\"", names->nodes[node->index], "\">\n");
  xml_element(out, "        ", "name", node->name); // titles need not differ, but these must
  static const char *const colours[] = {
      [NODE_SKILL] = "e5f6f7", [NODE_ITEM] = "ffffcc", [NODE_GROUP] = "eeeeee"};
  APPEND(out, "        <interior color=\"", colours[node->kind], "\" />\n");
  APPEND(out, "        <outline color=\"000080\" />\n");
  APPEND(out, "        <font color=\"000000\" name=\"Arial\" size=\"8\" />\n");
  APPEND(out, "        <position>", WHOLE(place.x), " ", WHOLE(place.y), " ",
         WHOLE(place.x + NODE_WIDTH), " ", WHOLE(place.y + NODE_HEIGHT), "</position>\n");
  g_autofree char *comment = node->title && node->description
                                 ? g_strconcat(node->title, "\n", node->description, NULL)
                                 : g_strdup(node->title ? node->title : node->description);
  xml_element(out, "        ", "comment", comment);
  APPEND(out, "      </node>\n");
}

static void write_network(const Export *export, const void *data, OutFile *file) {
  const Names *names = data;
  const Model *model = export->model;
  NodeList list = nodes_in_order(model);
  WRITE(file, XML_DECLARATION "<smile version=\"1.0\" id=\"", names->model,
        "\" numsamples=\"10000\">\n  <nodes>\n");
  stream_tables(export, list, LAST_PARENT_FASTEST, write_cpt, names, file);
  g_autoptr(GString) text =
      g_string_new("  </nodes>\n  <extensions>\n    <genie version=\"1.0\" app=\"pnet\" name=\"");
  text_append_xml(text, model->title ? model->title : model->name);
  APPEND(text, "\">\n");
  xml_element(text, "      ", "comment", model->description);
  outfile_drain(file, text);
  stream_declarations(export, list, write_appearance, names, file);
  WRITE(file, "    </genie>\n  </extensions>\n</smile>\n");
}

static void plan(Export *export) {
  Names *names = names_new(export, &rule, &rule);
  names->places = place_nodes(&export->arena, export->model);
  names_report(export, names, export_plan_whole(export, "xdsl", write_network, names), false);
}

const Format format_xdsl = {"xdsl", plan, .is_network = true};
