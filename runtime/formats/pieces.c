#include "runtime/formats/pieces.h"

#include "runtime/base/number.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/table.h"

enum {
  PIECE_BYTES = 256 << 10,
  NODE_BYTES = 512,   // about what a node takes besides its rows
  CACHED_CELLS = 384, // numbers that are formatted at once, and stay in the first-level cache
};
G_STATIC_ASSERT((int)CACHED_CELLS <= MAX_STATES);

// The nodes from `node` up to `end`, or, if `rows` is above 0, so many rows of `node`.
typedef struct {
  int node, end;
  size_t first_row, rows;
} Piece;

typedef struct {
  const Export *export; // NULL for declarations
  NodeList list;
  RowOrder order;
  RowsWriter write;
  const void *context;
  GArray *pieces;
} Stream;

static size_t longest_of(const char *const *names, int count) {
  size_t longest = 0;
  for (int i = 0; i < count; i++)
    longest = MAX(longest, strlen(names[i]));
  return longest;
}

static size_t likely_row_bytes(const Node *node) {
  size_t bytes = (size_t)node->n_states * (NUMBER_LONGEST + 1);
  for (int k = 0; k < node->n_parents; k++)
    bytes += longest_of(node->parents[k]->states, node->parents[k]->n_states) + 1;
  return bytes;
}

static size_t rows_in_piece(size_t row_bytes) {
  return MAX(1, PIECE_BYTES / row_bytes);
}

bool fits_one_piece(const Node *node) {
  return node->n_rows <= rows_in_piece(likely_row_bytes(node));
}

static void cut_into_pieces(Stream *stream) {
  GArray *pieces = stream->pieces;
  size_t batch_bytes = PIECE_BYTES;
  for (int i = 0; i < stream->list.count; i++) {
    const Node *node = stream->list.nodes[i];
    size_t row_bytes = likely_row_bytes(node), n_rows = stream->export ? node->n_rows : 1;
    size_t most = rows_in_piece(row_bytes);
    if (n_rows > most) {
      for (size_t row = 0; row < n_rows; row += most)
        g_array_append_vals(pieces, &(Piece){i, i + 1, row, MIN(most, n_rows - row)}, 1);
      batch_bytes = PIECE_BYTES;
      continue;
    }
    if (batch_bytes >= PIECE_BYTES) {
      g_array_append_vals(pieces, &(Piece){.node = i}, 1);
      batch_bytes = 0;
    }
    g_array_index(pieces, Piece, pieces->len - 1).end = i + 1;
    batch_bytes += NODE_BYTES + n_rows * row_bytes;
  }
}

static void write_piece(const void *context, size_t index, GString *out) {
  const Stream *stream = context;
  const Piece *piece = &g_array_index(stream->pieces, Piece, index);
  size_t cells = 0;
  for (int i = piece->node; i < piece->end; i++) {
    const Node *node = stream->list.nodes[i];
    Rows rows = {node, piece->first_row, piece->rows ? piece->rows : node->n_rows, stream->order};
    stream->write(stream->context, &rows, out);
    cells += rows.count * (size_t)node->n_states;
  }
  if (stream->export)
    export_advance(stream->export, cells);
}

void stream_tables(const Export *export, NodeList list, RowOrder order, RowsWriter write,
                   const void *context, OutFile *file) {
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  Stream stream = {export, list, order, write, context, pieces};
  cut_into_pieces(&stream);
  stream_pieces(file, pieces->len, write_piece, &stream);
}

void stream_declarations(NodeList list, RowsWriter write, const void *context, OutFile *file) {
  stream_tables(NULL, list, FIRST_PARENT_FASTEST, write, context, file);
}

// The parents' states in a row, fastest first.
typedef struct {
  int count;
  int states[MAX_PARENTS], sizes[MAX_PARENTS];
} Odometer;

static void odometer_start(Odometer *odometer, const Rows *rows) {
  odometer->count = rows->node->n_parents;
  size_t rest = rows->first;
  for (int rank = 0; rank < odometer->count; rank++) {
    int size = odometer->sizes[rank] = rows->node->parents[rows_parent_at(rows, rank)]->n_states;
    odometer->states[rank] = (int)(rest % (size_t)size);
    rest /= (size_t)size;
  }
}

// How many of the fastest parents are in their first state.
static int odometer_zeros(const Odometer *odometer) {
  int rank = 0;
  while (rank < odometer->count && odometer->states[rank] == 0)
    rank++;
  return rank;
}

// Moves to the next row, and returns its odometer_zeros.
static inline int odometer_step(Odometer *odometer) {
  int rank = 0;
  for (; rank < odometer->count && ++odometer->states[rank] == odometer->sizes[rank]; rank++)
    odometer->states[rank] = 0;
  return rank;
}

// A row's label. The slowest parent's part is fixed at one end of a buffer and the others follow
// inwards, so that moving to the next row rewrites only the few that changed.
typedef struct {
  bool fastest_first;
  const char *parts[MAX_PARENTS];      // by rank: each state with the marks round it
  const uint32_t *starts[MAX_PARENTS]; // of each state in `parts`, then the end
  char *edges[MAX_PARENTS + 1];        // the inner edge of each rank's part, then the fixed end
  size_t room;
  void *memory;
} Label;

static inline char *put(char *at, const Mark *mark) {
  memcpy(at, mark, sizeof *mark);
  return at + mark->length;
}

static void label_start(Label *label, const Rows *rows, const RowStyle *style,
                        const char *const *const *states) {
  const Node *node = rows->node;
  size_t n_starts = 0, bytes = sizeof(Mark);
  label->room = 0;
  for (int k = 0; k < node->n_parents; k++) {
    size_t count = (size_t)node->parents[k]->n_states;
    size_t longest = longest_of(states[k], (int)count) + 2 * sizeof(Mark);
    n_starts += count + 1;
    bytes += count * longest;
    label->room += longest;
  }
  uint32_t *starts = label->memory = g_malloc(n_starts * sizeof *starts + bytes + label->room);
  char *buffer = (char *)(starts + n_starts), *at = buffer + label->room;
  label->fastest_first = rows->order == FIRST_PARENT_FASTEST;
  label->edges[node->n_parents] = label->fastest_first ? at : buffer;
  for (int rank = 0; rank < node->n_parents; rank++) {
    int k = rows_parent_at(rows, rank);
    label->parts[rank] = at;
    label->starts[rank] = starts;
    *starts++ = 0;
    for (int s = 0; s < node->parents[k]->n_states; s++) {
      at = stpcpy(put(at, k ? &style->label_between : &style->label_open), states[k][s]);
      at = k + 1 < node->n_parents ? at : put(at, &style->label_close);
      *starts++ = (uint32_t)(at - label->parts[rank]);
    }
  }
}

// Rewrites the parts of the `changed` fastest parents, and copies the label to `at`.
static inline char *put_label(char *at, Label *label, const Odometer *odometer, int changed) {
  for (int rank = MIN(changed, odometer->count) - 1; rank >= 0; rank--) {
    const uint32_t *start = &label->starts[rank][odometer->states[rank]];
    const char *part = label->parts[rank] + start[0];
    size_t length = start[1] - start[0];
    char *edge = label->edges[rank + 1];
    label->edges[rank] =
        label->fastest_first ? memcpy(edge - length, part, length) : mempcpy(edge, part, length);
  }
  const char *inner = label->edges[0], *outer = label->edges[odometer->count];
  return label->fastest_first ? mempcpy(at, inner, (size_t)(outer - inner))
                              : mempcpy(at, outer, (size_t)(inner - outer));
}

static inline char *put_parentheses(char *at, char which, int count) {
  memset(at, which, MAX_PARENTS + 1);
  return at + count;
}

// A run of rows on its way into text.
typedef struct {
  RowStyle style;
  size_t n_states;
  Odometer odometer;
  int zeros, changed; // of the next row: odometer_zeros, and how many parents have moved
  Label label;
  const Mark *open;
} RowWriter;

static inline char *put_row(char *at, RowWriter *writer, const NumberCell *cells,
                            const Mark *close) {
  const RowStyle *style = &writer->style;
  if (style->label == LABEL_BEFORE)
    at = put_label(at, &writer->label, &writer->odometer, writer->changed);
  at = put(at, writer->open);
  if (style->nested)
    at = put_parentheses(at, '(', writer->zeros + 1);
  at = number_put(at, cells);
  const Mark between = style->between;
  for (size_t s = 1, n_states = writer->n_states; s < n_states; s++)
    at = number_put(put(at, &between), &cells[s]);
  if (style->label == LABEL_AFTER)
    at = put_label(put(at, close), &writer->label, &writer->odometer, writer->changed);
  writer->zeros = odometer_step(&writer->odometer);
  writer->changed = writer->zeros + 1;
  writer->open = &style->open;
  if (style->nested)
    at = put_parentheses(at, ')', writer->zeros + 1);
  return put(style->label == LABEL_AFTER ? at : put(at, close), &style->end);
}

// Returns the most bytes that a row can take.
static size_t writer_start(RowWriter *writer, const Rows *rows, const RowStyle *style,
                           const char *const *const *states) {
  writer->style = *style;
  writer->n_states = (size_t)rows->node->n_states;
  odometer_start(&writer->odometer, rows);
  writer->zeros = odometer_zeros(&writer->odometer);
  writer->changed = rows->node->n_parents;
  writer->open = rows_begin_table(rows) ? &style->first_open : &style->open;
  writer->style.label = rows->node->n_parents ? style->label : LABEL_NONE;
  writer->label.memory = NULL;
  writer->label.room = 0;
  if (writer->style.label)
    label_start(&writer->label, rows, style, states);
  return writer->label.room + writer->n_states * (NUMBER_LONGEST + style->between.length) +
         3 * sizeof(Mark) + (style->nested ? 2 * (MAX_PARENTS + 1) : 0);
}

// Formats `count` rows that are stored by column, into cells that are stored by row.
static void format_rows(const double *columns, size_t stride, size_t count, size_t n_states,
                        int digits, NumberCell *cells) {
  double values[MAX_STATES];
  for (size_t s = 0; s < n_states; s++)
    for (size_t i = 0; i < count; i++)
      values[i * n_states + s] = columns[s * stride + i];
  number_format_block(values, count * n_states, digits, cells);
}

void append_rows(GString *out, const Rows *rows, const RowStyle *style,
                 const char *const *const *states, int digits) {
  size_t count = rows->count, n_states = (size_t)rows->node->n_states;
  g_autofree double *probabilities = g_new(double, count *n_states);
  table_probabilities(rows, probabilities, count);

  RowWriter writer;
  size_t row_room = writer_start(&writer, rows, style, states);
  char *at = text_reserve(out, count * row_room + NUMBER_ROOM + sizeof(Mark));
  size_t last = rows_end_table(rows) ? count - 1 : count, block = MAX(1, CACHED_CELLS / n_states);
  NumberCell cells[MAX_STATES];
  for (size_t first = 0; first < count; first += block) {
    size_t size = MIN(block, count - first);
    format_rows(probabilities + first, count, size, n_states, digits, cells);
    for (size_t i = 0; i < size; i++)
      at = put_row(at, &writer, &cells[i * n_states],
                   first + i == last ? &style->last_close : &style->close);
  }
  text_commit(out, at);
  g_free(writer.label.memory);
}
