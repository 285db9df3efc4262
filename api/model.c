// Compiling, and what a model can tell of itself.
#include "api/frame.h"
#include "api/options.h"
#include "base/json.h"
#include "jobs/names.h"
#include "jobs/picture.h"
#include "runtime/model/resolved.h"
#include "runtime/tables/table.h"

pnet_model *call_end_with_model(pnet_run *run, Compilation *compilation) {
  if (!(compilation ? call_end_with(run, &compilation->diagnostics) : call_end(run))) {
    compilation_free(compilation);
    return NULL;
  }
  pnet_model *model = g_new(pnet_model, 1);
  *model = (pnet_model){compilation, 1};
  return model;
}

pnet_model *model_keep(const pnet_model *model) {
  ((pnet_model *)model)->users++;
  return (pnet_model *)model;
}

void pnet_model_free(pnet_model *model) {
  if (!model || --model->users > 0)
    return;
  compilation_free(model->compilation);
  g_free(model);
}

// The main file is the first to be read.
static Source *read_text_first(void *text, const char *path, G_GNUC_UNUSED const char *identity,
                               GError **error) {
  const char *first = g_steal_pointer((const char **)text);
  return first ? source_new(path, first, strlen(first)) : file_read_plain(path, error);
}

pnet_model *pnet_compile(pnet_run *run, const char *path, const char *text) {
  Job *job = call_begin(run);
  if (!path && !text) {
    job_fail(job, JOB_MISUSED, "a model needs a path or a text");
    return call_end_with_model(run, NULL);
  }
  CompileOptions options = {{.read = text ? read_text_first : NULL, .context = &text},
                            .run = job->run};
  GError *error = NULL;
  Compilation *compilation = compile(path ? path : "text", &options, &error);
  if (!compilation)
    job_fail_file(job, error);
  return call_end_with_model(run, compilation);
}

static json_t *node_json(const void *model, size_t index) {
  const Node *node = &((const Model *)model)->nodes[index];
  json_t *values = json_array(), *parents = json_array();
  for (int s = 0; s < node->n_states; s++)
    json_array_append_new(values, json_double(node->values[s]));
  for (int k = 0; k < node->n_parents; k++)
    json_array_append_new(parents, json_text(node->parents[k]->name));
  return json_pack("{ss ss ss? so so so so so so}", "name", node->name, "kind",
                   node_kind_name(node->kind), "task", node->task ? node->task->name : NULL,
                   "title", json_text(node->title), "column", json_text(node->column), "labels",
                   json_texts(node->labels, node->n_labels), "states",
                   json_texts(node->states, node->n_states), "values", values, "parents", parents);
}

char *pnet_describe(const pnet_model *handle) {
  const Model *model = model_of(handle);
  GString *out = g_string_new("{");
  json_append(
      out, json_pack("{so so}", "name", json_text(model->name), "title", json_text(model->title)),
      JSON_EMBED);
  json_append_lines(g_string_append(out, ",\n\"nodes\": "), (size_t)model->n_nodes, node_json,
                    model);
  return g_string_free(g_string_append(out, "}\n"), FALSE);
}

static void fill_parents(Frame *frame, const Node *node) {
  for (size_t k = 0, stride = 1; k < (size_t)node->n_parents;
       stride *= (size_t)node->parents[k++]->n_states) {
    int32_t *code = FRAME_VALUES(frame, k, int32_t), *end = code + node->n_rows;
    for (int32_t state = 0; code < end; state = (state + 1) % node->parents[k]->n_states)
      for (size_t i = 0; i < stride; i++)
        *code++ = state;
  }
}

pnet_frame *pnet_table(pnet_run *run, const pnet_model *model, const char *name) {
  Job *job = call_begin(run);
  const Node *node = job_find_node(job, model_of(model), name ? name : "");
  if (!node)
    return call_end_with_frame(run, NULL);
  Frame *frame = frame_new();
  for (int k = 0; k < node->n_parents; k++)
    frame_add_codes(frame, node->parents[k]->name, node->parents[k]->states,
                    node->parents[k]->n_states);
  for (int s = 0; s < node->n_states; s++)
    frame_add(frame, node->states[s], PNET_DOUBLES);
  if (frame_reserve(job->run, frame, node->n_rows)) {
    frame->public.n_rows = node->n_rows;
    fill_parents(frame, node);
    table_probabilities(FRAME_ROWS(node, 0, node->n_rows),
                        FRAME_VALUES(frame, node->n_parents, double), frame->room);
  }
  return call_end_with_frame(run, frame);
}

typedef struct {
  Run *run;
  Frame *frame;
  const char *node;
} ParameterList;

enum { PARAMETER_TEXTS = 5 };

static void add_parameter(void *context, const ResolvedNumber *number) {
  const ParameterList *list = context;
  Frame *frame = list->frame;
  if (list->run->diagnostics.errors || !frame_grow(list->run, frame, 1))
    return;
  size_t row = frame->public.n_rows++;
  const char *texts[PARAMETER_TEXTS] = {list->node, number->step, number->parent, number->group,
                                        number->name};
  for (int i = 0; i < PARAMETER_TEXTS; i++)
    FRAME_VALUES(frame, i, const char *)
  [row] = texts[i] ? arena_strdup(&frame->arena, texts[i]) : NULL;
  FRAME_VALUES(frame, PARAMETER_TEXTS, double)[row] = number->value;
  FRAME_VALUES(frame, PARAMETER_TEXTS + 1, double)[row] = number->se;
}

pnet_frame *pnet_parameters(pnet_run *run, const pnet_model *handle) {
  static const char *const names[] = {"node",      "step",  "parent", "group",
                                      "parameter", "value", "se"};
  const Model *model = model_of(handle);
  ParameterList list = {call_begin(run)->run, .frame = frame_new()};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    frame_add(list.frame, names[i], i < PARAMETER_TEXTS ? PNET_STRINGS : PNET_DOUBLES);
  frame_reserve(NULL, list.frame, 0);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    list.node = node->name;
    if (node->link)
      variants_visit_numbers(node, 0, node_variant_count(node), true, add_parameter, &list);
    else
      table_visit_cells(node, 0, node->n_rows, add_parameter, &list);
  }
  return call_end_with_frame(run, list.frame);
}

char *pnet_plot(pnet_run *run, const pnet_model *model, const char *node, const char *options) {
  Job *job = call_begin(run);
  char *colour_name = NULL, **where = NULL;
  options_read(
      job, options,
      (Option[]){{"color", OPTION_TEXT, &colour_name}, {"where", OPTION_LIST, &where}, {0}});
  Colour colour = job_read_colour(job, colour_name);
  GString *svg = g_string_new(NULL);
  if (job_is_sound(job))
    job_draw(job, svg, model_of(model), node, where, colour);
  return call_end_with_text(run, svg);
}
