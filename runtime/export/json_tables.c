// The whole model as conditional probability arrays, with each node's parameters.
#include "base/json.h"
#include "base/stream.h"
#include "base/text.h"
#include "runtime/export/pieces.h"
#include "runtime/model/resolved.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"

// An array has the node's own state slowest, but rows are made with all states at once. So a large
// array is held in memory a window at a time, and its rows are made again for each window.
enum { PIECE_CELLS = 8 << 10, WINDOW_CELLS = 4 << 20 };

static void write_numbers(GString *out, const double *numbers, size_t count, int digits,
                          bool ends_array) {
  char *at = text_reserve(out, count * (NUMBER_LONGEST + 1) + NUMBER_ROOM);
  NumberCell cells[256];
  for (size_t first = 0; first < count; first += G_N_ELEMENTS(cells)) {
    size_t size = MIN(G_N_ELEMENTS(cells), count - first);
    number_format_block(numbers + first, size, digits, cells);
    for (size_t i = 0; i < size; i++) {
      at = number_put(at, &cells[i]);
      *at++ = ',';
    }
  }
  text_commit(out, at - ends_array);
}

#define PUT(out, literal) text_append(out, literal, sizeof(literal) - 1)

// JSON has no infinity.
static void write_number(GString *out, double value, int digits) {
  if (isfinite(value))
    text_commit(out, number_write(text_reserve(out, NUMBER_ROOM), value, digits));
  else
    PUT(out, "null");
}

static void write_texts_in_list(GString *out, const char *const *texts, int count) {
  g_string_append_c(out, '[');
  for (int i = 0; i < count; i++)
    json_append_text(i ? g_string_append_c(out, ',') : out, texts[i]);
  g_string_append_c(out, ']');
}

static void write_identity(GString *out, const Node *node) {
  PUT(out, "\n{\"name\": ");
  json_append_text(out, node->name);
  APPEND(out, ", \"kind\": \"", node_kind_name(node->kind), "\", \"title\": ");
  json_append_text(out, node->title);
  PUT(out, ", \"task\": ");
  json_append_text(out, node->task ? node->task->name : NULL);
  PUT(out, ", \"column\": ");
  json_append_text(out, node->column);
  PUT(out, ", \"labels\": ");
  write_texts_in_list(out, node->labels, node->n_labels);
}

static void write_states(GString *out, const Node *node) {
  PUT(out, ", \"states\": ");
  write_texts_in_list(out, node->states, node->n_states);
  if (node->kind == NODE_GROUP) {
    PUT(out, ", \"values\": null");
  } else {
    PUT(out, ", \"values\": [");
    write_numbers(out, node->values, (size_t)node->n_states, NUMBER_DEFAULT_DIGITS, true);
    g_string_append_c(out, ']');
  }
  PUT(out, ", \"bounds\": ");
  for (int i = 0; node->bounds && i <= node->n_states; i++)
    write_number(g_string_append_c(out, i ? ',' : '['), node->bounds[i], NUMBER_EXACT);
  APPEND(out, node->bounds ? "]" : "null");
}

static void write_parameter(void *context, const ResolvedNumber *number) {
  GString *out = context;
  if (out->str[out->len - 1] != '[')
    g_string_append_c(out, ',');
  PUT(out, "{\"step\":");
  json_append_text(out, number->step);
  PUT(out, ",\"parent\":");
  json_append_text(out, number->parent);
  PUT(out, ",\"group\":");
  json_append_text(out, number->group);
  PUT(out, ",\"parameter\":");
  json_append_text(out, number->name);
  PUT(out, ",\"value\":");
  write_number(out, number->value, NUMBER_DEFAULT_DIGITS);
  PUT(out, ",\"se\":");
  write_number(out, number->se, SE_DIGITS);
  g_string_append_c(out, '}');
}

static void write_parameters(GString *out, const Node *node) {
  PUT(out, ", \"link\": ");
  json_append_text(out, node->link ? node->link->name : NULL);
  PUT(out, ", \"rules\": [");
  for (int s = 0; s < node->n_steps; s++)
    json_append_text(s ? g_string_append_c(out, ',') : out, node->steps[s].rule->name);
  PUT(out, "], \"parameters\": [");
  if (node->link)
    variants_visit_numbers(node, 0, node_variant_count(node), false, write_parameter, out);
  g_string_append_c(out, ']');
}

static void write_head(GString *out, const Node *node) {
  write_identity(node->index ? g_string_append_c(out, ',') : out, node);
  write_states(out, node);
  write_parameters(out, node);
  PUT(out, ", \"parents\": [");
  for (int k = 0; k < node->n_parents; k++)
    json_append_text(k ? g_string_append_c(out, ',') : out, node->parents[k]->name);
  PUT(out, "], \"dim\": [");
  for (int k = 0; k < node->n_parents; k++) {
    write_number(out, node->parents[k]->n_states, NUMBER_DEFAULT_DIGITS);
    g_string_append_c(out, ',');
  }
  write_number(out, node->n_states, NUMBER_DEFAULT_DIGITS);
  PUT(out, "], \"probs\": [");
}

static void write_small_node(const void *context, const Rows *rows, GString *out) {
  const Export *export = context;
  g_autofree double *table = table_new(NULL, rows->node);
  write_head(out, rows->node);
  write_numbers(out, table, node_cells(rows->node), export->digits, true);
  g_string_append(out, "]}");
}

// Writes the small nodes from `first` on, and returns the first that is not one.
static int write_small_nodes(const Export *export, int first, OutFile *file) {
  const Model *model = export->model;
  g_autoptr(GPtrArray) small = g_ptr_array_new();
  for (int i = first; i < model->n_nodes && fits_one_piece(&model->nodes[i]); i++)
    g_ptr_array_add(small, &model->nodes[i]);
  NodeList list = {(Node **)small->pdata, (int)small->len};
  stream_tables(export, list, FIRST_PARENT_FASTEST, write_small_node, export, file);
  return first + list.count;
}

// The cells from `first` up to `end` of one large array.
typedef struct {
  const Export *export;
  const Node *node;
  size_t first, end;
  double *cells;
} Window;

static void fill_window(void *context, size_t block) {
  const Window *window = context;
  const Node *node = window->node;
  size_t row = block * table_block_rows(node),
         count = MIN(table_block_rows(node), node->n_rows - row);
  g_autofree double *made = NULL;
  for (size_t s = 0, cell = row; cell < window->end; s++, cell += node->n_rows) {
    size_t from = MAX(cell, window->first), to = MIN(cell + count, window->end);
    if (from >= to)
      continue;
    if (!made) {
      made = g_new(double, count *(size_t)node->n_states);
      table_probabilities(FRAME_ROWS(node, row, count), made, count);
    }
    memcpy(window->cells + (from - window->first), made + s * count + (from - cell),
           (to - from) * sizeof *made);
  }
}

static void write_window_piece(const void *context, size_t piece, GString *out) {
  const Window *window = context;
  size_t first = window->first + piece * PIECE_CELLS, count = MIN(PIECE_CELLS, window->end - first);
  bool last = first + count == node_cells(window->node);
  if (first == 0)
    write_head(out, window->node);
  write_numbers(out, window->cells + piece * PIECE_CELLS, count, window->export->digits, last);
  if (last)
    g_string_append(out, "]}");
  export_advance(window->export, count);
}

static void write_large_node(const Export *export, const Node *node, double *cells, OutFile *file) {
  for (size_t first = 0; first < node_cells(node) && !file->cause; first += WINDOW_CELLS) {
    Window window = {export, node, first, MIN(first + WINDOW_CELLS, node_cells(node)), cells};
    run_each(export->run, (node->n_rows - 1) / table_block_rows(node) + 1, 8, fill_window, &window);
    stream_pieces(export->run, file, (window.end - first - 1) / PIECE_CELLS + 1, write_window_piece,
                  &window);
  }
}

static void write_model(const Export *export, G_GNUC_UNUSED const void *data, OutFile *file) {
  const Model *model = export->model;
  g_autoptr(GString) text =
      g_string_new("{\"format\": \"pnet-tables\", \"version\": 1, \"model\": ");
  json_append_text(text, model->name);
  json_append_text(g_string_append(text, ", \"title\": "), model->title);
  outfile_drain(file, g_string_append(text, ", \"nodes\": ["));

  g_autofree double *cells = g_new(double, MIN(WINDOW_CELLS, model_cells(model)));
  for (int i = 0; (i = write_small_nodes(export, i, file)) < model->n_nodes; i++)
    write_large_node(export, &model->nodes[i], cells, file);
  outfile_drain(file, g_string_append(text, "\n]}\n"));
}

static void plan(Export *export) {
  export_plan_whole(export, "json", write_model, NULL);
}

const Format format_json = {"json", plan, .is_network = false};
