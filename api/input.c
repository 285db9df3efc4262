#include "api/input.h"

#include "base/number.h"

#include <math.h>

enum { SMALL_NUMBERS = 100, REMEMBERED_BITS = 6 };

typedef struct {
  const char *text; // NULL if it is not UTF-8
  uint32_t length;
} Cell;

static const Cell EMPTY = {"", 0};

typedef struct {
  const pnet_column *columns;
  const Cell **levels; // by column, for codes
  Cell small[SMALL_NUMBERS];
} Input;

static Cell cell_of_text(Arena *arena, const char *text) {
  if (!text)
    return EMPTY;
  while (g_ascii_isspace(*text))
    text++;
  size_t length = strlen(text), kept = length;
  while (kept > 0 && g_ascii_isspace(text[kept - 1]))
    kept--;
  if (kept > SHEET_MAX_ROW_BYTES || !g_utf8_validate_len(text, kept, NULL))
    return (Cell){NULL, 1};
  return (Cell){kept == length ? text : arena_strndup(arena, text, kept), (uint32_t)kept};
}

// printf would take most of the time for a column of ids.
static Cell cell_of_integer(Arena *arena, int64_t number) {
  char *end = (char *)arena_take_bytes(arena, NUMBER_LONGEST) + NUMBER_LONGEST - 1, *at = end;
  *at = '\0';
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  do
    *--at = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0)
    *--at = '-';
  return (Cell){at, (uint32_t)(end - at)};
}

static inline Cell whole_cell(const Input *input, Arena *arena, int64_t number, int64_t missing) {
  if ((uint64_t)number < SMALL_NUMBERS)
    return input->small[number];
  return number == missing ? EMPTY : cell_of_integer(arena, number);
}

static inline Cell double_cell(const Input *input, Arena *arena, double number) {
  if (isnan(number))
    return EMPTY;
  if (fabs(number) < 0x1p63 && (double)(int64_t)number == number)
    return whole_cell(input, arena, (int64_t)number, INT64_MIN);
  char *text = arena_take_bytes(arena, NUMBER_ROOM + 1),
       *end = number_write(text, number, NUMBER_EXACT);
  *end = '\0';
  return (Cell){text, (uint32_t)(end - text)};
}

// R and Python keep one copy of a string that many rows hold, so its address tells it.
typedef struct {
  const char *string;
  Cell cell;
} Remembered;

static inline Cell string_cell(Remembered *memory, Arena *arena, const char *string) {
  if (!string)
    return EMPTY;
  Remembered *entry =
      &memory[(uintptr_t)string * UINT64_C(0x9E3779B97F4A7C15) >> (64 - REMEMBERED_BITS)];
  if (entry->string != string)
    *entry = (Remembered){string, cell_of_text(arena, string)};
  return entry->cell;
}

// The cells of levels are followed by an empty one, for the codes that have none.
static inline Cell code_cell(const Cell *levels, const pnet_column *column, int32_t code) {
  return levels[MIN((uint64_t)((int64_t)code - column->first_code), (uint64_t)column->n_levels)];
}

static inline Cell logical_cell(int32_t truth) {
  static const Cell cells[] = {{"FALSE", 5}, {"TRUE", 4}};
  return truth == PNET_NA ? EMPTY : cells[truth != 0];
}

// A loop for each type, with `value` for each row's.
#define FILL(Type, cell_of_value)                                                                  \
  for (size_t i = 0; i < count; i++) {                                                             \
    Type value = ((Type const *)column->values)[first + i];                                        \
    Cell cell = cell_of_value;                                                                     \
    out.cells[i * out.stride] = cell.text;                                                         \
    out.lengths[i * out.stride] = cell.length;                                                     \
    is_text &= cell.text != NULL;                                                                  \
  }

static bool fill_cells(const void *context, int index, size_t first, size_t count, CellRun out,
                       Arena *scratch) {
  const Input *input = context;
  const pnet_column *column = &input->columns[index];
  bool is_text = true;
  if (column->type == PNET_DOUBLES) {
    FILL(double, double_cell(input, scratch, value))
  } else if (column->type == PNET_INTEGERS) {
    FILL(int32_t, whole_cell(input, scratch, value, PNET_NA))
  } else if (column->type == PNET_INT64S) {
    FILL(int64_t, whole_cell(input, scratch, value, INT64_MIN))
  } else if (column->type == PNET_LOGICALS) {
    FILL(int32_t, logical_cell(value))
  } else if (column->type == PNET_CODES) {
    FILL(int32_t, code_cell(input->levels[index], column, value))
  } else {
    Remembered memory[1 << REMEMBERED_BITS] = {0};
    FILL(const char *, string_cell(memory, scratch, value))
  }
  return is_text;
}

static const Cell *level_cells(Arena *arena, const pnet_column *column) {
  Cell *cells = ARENA_NEW(arena, Cell, (size_t)column->n_levels + 1);
  for (int i = 0; i < column->n_levels; i++)
    cells[i] = cell_of_text(arena, column->levels[i]);
  cells[column->n_levels] = EMPTY;
  return cells;
}

// What is wrong with it, or NULL.
static const char *column_fault(const pnet_column *column, const char *name, size_t n_rows) {
  if (!name)
    return "has a name that is not UTF-8";
  if ((unsigned)column->type > PNET_INT64S)
    return "has a type that responses cannot have";
  if (n_rows > 0 && !column->values)
    return "has no values";
  bool lacks_levels = column->n_levels < 0 || (column->n_levels > 0 && !column->levels);
  return column->type == PNET_CODES && lacks_levels ? "has codes but no levels" : NULL;
}

static bool make_table(Job *job, const pnet_frame *frame, SheetTable *table) {
  if (frame->n_rows > INT32_MAX || frame->n_columns > SHEET_MAX_COLUMNS)
    return job_fail(job, JOB_REFUSED, "a frame has at most %d rows and %d columns", INT32_MAX,
                    SHEET_MAX_COLUMNS);
  Arena *arena = &job->arena;
  Input *input = ARENA_NEW(arena, Input, 1);
  input->columns = frame->columns;
  input->levels = ARENA_NEW(arena, const Cell *, frame->n_columns);
  for (int i = 0; i < SMALL_NUMBERS; i++)
    input->small[i] = cell_of_integer(arena, i);
  const char **names = ARENA_NEW(arena, const char *, frame->n_columns);
  for (size_t i = 0; i < frame->n_columns; i++) {
    const pnet_column *column = &frame->columns[i];
    names[i] = cell_of_text(arena, column->name).text;
    const char *fault = column_fault(column, names[i], frame->n_rows);
    if (fault)
      return job_fail(job, JOB_MISUSED, "column %zu of the frame %s", i + 1, fault);
    if (column->type == PNET_CODES)
      input->levels[i] = level_cells(arena, column);
  }
  *table = (SheetTable){names, (int)frame->n_columns, frame->n_rows, fill_cells, input};
  return true;
}

Responses *input_open(Job *job, const Model *model, const pnet_frame *frame,
                      const ResponseFlags *flags) {
  ResponseOptions options = job_response_options(job, model, flags);
  SheetTable table;
  if (!frame)
    job_fail(job, JOB_MISUSED, "there are no responses");
  else if (!frame->path && flags->encoding)
    job_fail(job, JOB_MISUSED, "%s is for a file; a frame's text is UTF-8",
             job_option(job, "encoding"));
  if (!frame || job->failure || (!frame->path && !make_table(job, frame, &table)))
    return NULL;
  Responses *responses = frame->path
                             ? responses_open(job->run, model, frame->path, NULL, 0, &options)
                             : responses_open_table(job->run, model, "data", &table, &options);
  if (!responses_failed(responses))
    return responses;
  input_close(job, responses);
  return NULL;
}

void input_close(Job *job, Responses *responses) {
  if (!responses)
    return;
  const GError *error = responses->sheet->error;
  if (error)
    job_fail(job, error->domain == G_FILE_ERROR ? JOB_FILE : JOB_MISUSED, "%s", error->message);
  responses_free(responses);
}
