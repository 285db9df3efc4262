// One conditional probability frame a node.
#include "runtime/base/number.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/formats/format.h"
#include "runtime/table.h"

enum { PIECE_BYTES = 256 << 10 };

// A parent's states as cells, each with its comma. State s is text[starts[s]] to text[starts[s +
// 1]].
typedef struct {
  const char *text;
  const uint32_t *starts;
  int n_states;
} Cells;

typedef struct {
  const Export *export;
  const Node *node;
  Cells parents[MAX_PARENTS];
  size_t label_room, row_room, piece_rows;
} Frame;

// The parents' cells of one row. They lie at the end of a buffer, so that moving to the next row
// rewrites only the first few.
typedef struct {
  int states[MAX_PARENTS];
  char *starts[MAX_PARENTS + 1]; // of each parent's cell, then the end
} Label;

static inline void rewrite_label(Label *label, const Frame *frame, int slowest) {
  for (int k = slowest; k >= 0; k--) {
    const Cells *cells = &frame->parents[k];
    uint32_t start = cells->starts[label->states[k]];
    size_t length = cells->starts[label->states[k] + 1] - start;
    label->starts[k] = memcpy(label->starts[k + 1] - length, cells->text + start, length);
  }
}

static inline void next_label(Label *label, const Frame *frame) {
  int k = 0, last = frame->node->n_parents - 1;
  for (; k <= last && ++label->states[k] == frame->parents[k].n_states; k++)
    label->states[k] = 0;
  rewrite_label(label, frame, MIN(k, last));
}

static void write_header(GString *out, const Node *node) {
  for (int k = 0; k < node->n_parents; k++) {
    text_append_csv(out, node_parent_name(node, k));
    g_string_append_c(out, ',');
  }
  for (int s = 0; s < node->n_states; s++) {
    text_append_csv(out, node->states[s]);
    g_string_append_c(out, s + 1 < node->n_states ? ',' : '\n');
  }
}

static void write_piece(const void *context, size_t piece, GString *out) {
  const Frame *frame = context;
  const Node *node = frame->node;
  size_t first = piece * frame->piece_rows, count = MIN(frame->piece_rows, node->n_rows - first);
  size_t n_states = (size_t)node->n_states;
  if (piece == 0)
    write_header(out, node);

  g_autofree double *probabilities = g_new(double, count *n_states);
  table_probabilities(FRAME_ROWS(node, first, count), probabilities, count);

  g_autofree char *buffer = g_malloc(frame->label_room + 1);
  char *label_end = buffer + frame->label_room;
  Label label;
  label.starts[node->n_parents] = label_end;
  for (int k = 0; k < node->n_parents; k++)
    label.states[k] = node_parent_state(node, first, k);
  rewrite_label(&label, frame, node->n_parents - 1);

  char *at = text_reserve(out, count * frame->row_room + NUMBER_ROOM);
  for (size_t i = 0; i < count; i++) {
    at = mempcpy(at, label.starts[0], (size_t)(label_end - label.starts[0]));
    next_label(&label, frame);
    for (size_t s = 0; s < n_states; s++) {
      at = number_write(at, probabilities[s * count + i], frame->export->digits);
      *at++ = ',';
    }
    at[-1] = '\n';
  }
  text_commit(out, at);
  export_advance(frame->export, count * n_states);
}

// Returns the length of the longest cell.
static size_t make_cells(Arena *arena, const Node *parent, Cells *cells) {
  GString *text = g_string_new(NULL);
  uint32_t *starts = ARENA_NEW(arena, uint32_t, parent->n_states + 1);
  size_t longest = 0;
  for (int s = 0; s < parent->n_states; s++) {
    text_append_csv(text, parent->states[s]);
    g_string_append_c(text, ',');
    starts[s + 1] = (uint32_t)text->len;
    longest = MAX(longest, text->len - starts[s]);
  }
  *cells = (Cells){arena_take(arena, text), starts, parent->n_states};
  return longest;
}

static void write_frame(const Export *export, const void *data, OutFile *file) {
  const Node *node = data;
  Arena arena = {0};
  Frame frame = {.export = export, .node = node};
  for (int k = 0; k < node->n_parents; k++)
    frame.label_room += make_cells(&arena, node->parents[k], &frame.parents[k]);
  frame.row_room = frame.label_room + (size_t)node->n_states * (NUMBER_LONGEST + 1);
  frame.piece_rows = MAX(1, PIECE_BYTES / frame.row_room);
  stream_pieces(file, (node->n_rows - 1) / frame.piece_rows + 1, write_piece, &frame);
  arena_free(&arena);
}

static void plan(Export *export) {
  for (int i = 0; i < export->model->n_nodes; i++) {
    const Node *node = &export->model->nodes[i];
    char *name = arena_alloc(&export->arena, strlen(node->name) + sizeof ".csv");
    g_stpcpy(g_stpcpy(name, node->name), ".csv");
    export_plan(export, (PlannedFile){name, node_cells(node), write_frame, node});
  }
}

static bool is_frame(const char *file) {
  return g_str_has_suffix(file, ".csv");
}

const Format format_csv = {"csv", "one conditional probability frame a node", plan, is_frame};
