// Every node's resolved parameters as one sheet, with a row for each.
#include "base/text.h"
#include "runtime/export/pieces.h"
#include "runtime/model/resolved.h"
#include "runtime/responses/inert.h"

#include <math.h>

typedef struct {
  const Node *node;
  int digits;
  GString *out;
} ParamsWriter;

static void write_parameter(void *context, const ResolvedNumber *number) {
  const ParamsWriter *w = context;
  const char *cells[] = {w->node->name, number->step, number->parent, number->group, number->name};
  for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
    if (cells[i])
      text_append_inert_csv(w->out, cells[i]);
    g_string_append_c(w->out, ',');
  }
  append_number_or(w->out, number->value, w->digits, "Inf");
  g_string_append_c(w->out, ',');
  if (!isnan(number->se))
    number_append(w->out, number->se, MIN(w->digits, SE_DIGITS));
  g_string_append_c(w->out, '\n');
}

// How many variants begin before a row of the frame.
static int variants_before(const Node *node, size_t row) {
  size_t run = node_variant(node, 0)->n_rows;
  return (int)((row + run - 1) / run);
}

static void write_node(const void *context, const Rows *rows, GString *out) {
  const Node *node = rows->node;
  ParamsWriter w = {node, ((const Export *)context)->digits, out};
  if (node->link)
    variants_visit_numbers(node, variants_before(node, rows->first),
                           variants_before(node, rows->first + rows->count), true, write_parameter,
                           &w);
  else
    table_visit_cells(node, rows->first, rows->first + rows->count, write_parameter, &w);
}

static void write_sheet(const Export *export, G_GNUC_UNUSED const void *data, OutFile *file) {
  const Model *model = export->model;
  g_autofree Node **declared = g_new(Node *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    declared[i] = &model->nodes[i];
  WRITE(file, "node,step,parent,group,parameter,value,se\n");
  stream_tables(export, (NodeList){declared, model->n_nodes}, FIRST_PARENT_FASTEST, write_node,
                export, file);
}

static void plan(Export *export) {
  const char *file = export_plan_whole(export, PARAMS_EXTENSION, write_sheet, NULL);
  const char *twin = arena_printf(&export->arena, "%s.params", export->model->name);
  if (!model_find(export->model, twin))
    return;
  Diagnostics *diagnostics = &export->run->diagnostics;
  diag_hint(diagnostics,
            diag_add_at(diagnostics, SEVERITY_ERROR, file, 0, CODE_DUPLICATE,
                        "this is also the name of the frame of '%s'", twin),
            "give the model, the task or the node another name");
}

const Format format_params = {"params", plan, .is_network = false};
