#include "runtime/responses/simulation_file.h"

#include "base/number.h"
#include "base/stream.h"
#include "base/text.h"
#include "runtime/inference/simulation.h"
#include "runtime/model/cells.h"
#include "runtime/responses/coding.h"
#include "runtime/responses/inert.h"

enum { PIECE_DRAWS = 1 << 16, THETA_DIGITS = 6 };

typedef struct {
  Run *run;
  const Simulation *simulation;
  const Sampler *sampler;
  GPtrArray *written;   // the nodes that have a column
  const Label **labels; // for each of those, by state
  size_t longest_row, piece_people;
} PeopleWriter;

static void append_person(const PeopleWriter *writer, uint64_t id, const uint16_t *states,
                          size_t stride, GString *out) {
  char *at = text_reserve(out, writer->longest_row);
  at = number_write(at, (double)id, NUMBER_MAX_DIGITS);
  const Node *const *nodes = (const Node *const *)writer->written->pdata;
  const Label *const *labels = writer->labels;
  for (guint i = 0, count = writer->written->len; i < count; i++)
    at = label_put(at, labels[i][states[(size_t)nodes[i]->index * stride]]);
  *at++ = '\n';
  text_commit(out, at);
}

static void write_piece(const void *context, size_t piece, GString *out) {
  const PeopleWriter *writer = context;
  const Simulation *simulation = writer->simulation;
  const Model *model = simulation->model;
  uint64_t first = piece * writer->piece_people;
  size_t count = MIN(writer->piece_people, simulation->people - first);
  g_autofree uint16_t *states = g_new(uint16_t, count * (size_t)model->n_nodes + 1);
  sampler_draw(writer->sampler, simulation->seed, first, count, states);
  for (size_t i = 0; i < count; i++)
    append_person(writer, first + i + 1, states + i, count, out);
  run_progress(writer->run, (double)first / (double)simulation->people);
}

static void add_kind(GPtrArray *nodes, const Model *model, NodeKind kind) {
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (node->kind == kind)
      g_ptr_array_add(nodes, node);
}

GPtrArray *simulation_nodes(const Simulation *simulation) {
  GPtrArray *nodes = g_ptr_array_new();
  add_kind(nodes, simulation->model, NODE_GROUP);
  add_kind(nodes, simulation->model, NODE_ITEM);
  if (simulation->with_skills)
    add_kind(nodes, simulation->model, NODE_SKILL);
  return nodes;
}

// A grid's theta is what an estimate is compared with, and is read back as its state.
static const Label *label_cells(Arena *arena, const Node *node, size_t *longest_row) {
  const char *cells[MAX_STATES];
  for (int s = 0; s < node->n_states; s++)
    cells[s] = node_takes_values(node)
                   ? arena_strdup(arena, number_text(node->values[s], THETA_DIGITS).text)
                   : coding_write(node, s);
  return labels_new(arena, cells, node->n_states, longest_row);
}

static bool is_column(const Model *model, const char *name) {
  for (int i = 0; i < model->n_nodes; i++)
    if (g_ascii_strcasecmp(model->nodes[i].column, name) == 0)
      return true;
  return false;
}

GString *simulation_id_name(const Model *model) {
  GString *name = g_string_new("id");
  while (is_column(model, name->str))
    g_string_append_c(name, '_');
  return name;
}

static void write_header(const PeopleWriter *writer, OutFile *file) {
  g_autoptr(GString) header = simulation_id_name(writer->simulation->model);
  for (guint i = 0; i < writer->written->len; i++)
    text_append_inert_csv(g_string_append_c(header, ','),
                          ((const Node *)writer->written->pdata[i])->column);
  outfile_drain(file, g_string_append_c(header, '\n'));
}

bool simulation_write(Run *run, const Simulation *simulation, OutFile *file) {
  const Model *model = simulation->model;
  size_t n_nodes = (size_t)model->n_nodes;
  g_auto(Arena) arena = {0};
  Sampler *sampler = sampler_new(&arena, run, model);
  if (!sampler)
    return false;
  g_autoptr(GPtrArray) written = simulation_nodes(simulation);
  PeopleWriter writer = {run,
                         simulation,
                         sampler,
                         .written = written,
                         .longest_row = NUMBER_ROOM + LABEL_ROOM,
                         .piece_people = CLAMP(PIECE_DRAWS / (n_nodes + 1), 16, SAMPLER_BLOCK)};
  writer.labels = ARENA_NEW(&arena, const Label *, n_nodes);
  for (guint i = 0; i < written->len; i++)
    writer.labels[i] = label_cells(&arena, written->pdata[i], &writer.longest_row);

  write_header(&writer, file);
  size_t pieces = (simulation->people + writer.piece_people - 1) / writer.piece_people;
  stream_pieces(run, file, pieces, write_piece, &writer);
  return true;
}
