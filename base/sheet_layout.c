// What the first rows of a file show: its separator, its header, its columns and its decimal mark.
#include "base/sheet_reader.h"

#include "base/indices.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *text;
  const RawRow *rows;
  guint count;
  guint top[SHEET_HEADER_ROWS]; // the rows that could be the header
  int n_top;
  Cells cells; // of the row that was last split
} Sample;

static const Cells *split(Sample *sample, guint index, char separator) {
  cells_split_loosely(&sample->cells, sample->text, &sample->rows[index], separator);
  return &sample->cells;
}

// The separator that Excel's `sep=;` line names, or 0.
static char declared_separator(const Sample *sample) {
  const char *text = sample->text + sample->rows[0].start;
  text += *text == '"';
  if (g_ascii_strncasecmp(text, "sep=", 4) != 0 || !text[4] || !strchr(SHEET_SEPARATORS, text[4]))
    return 0;
  return text[4];
}

static void list_top_rows(Sample *sample, guint from) {
  for (guint i = from; i < sample->count && sample->n_top < SHEET_HEADER_ROWS; i++) {
    const RawRow *row = &sample->rows[i];
    if (strspn(sample->text + row->start, SHEET_SEPARATORS " \"") < row->length)
      sample->top[sample->n_top++] = i;
  }
}

// The one that splits the most rows.
static char likeliest_separator(Sample *sample, const char *separators) {
  char best = *(strchr(separators, ',') ? "," : separators);
  for (int most = 0; *separators; separators++) {
    int rows = 0;
    for (int i = 0; i < sample->n_top; i++) {
      const RawRow *row = &sample->rows[sample->top[i]];
      rows += cells_split(&sample->cells, sample->text, row, *separators) == DAMAGE_NONE &&
              sample->cells.count > 1;
    }
    if (rows > most) {
      most = rows;
      best = *separators;
    }
  }
  return best;
}

// The first row that reaches as far right as most do, or one cell less, and has more than a title.
static guint first_full_row(Sample *sample, char separator) {
  int ends[SHEET_HEADER_ROWS], sorted[SHEET_HEADER_ROWS], margin = G_MAXINT;
  for (int i = 0; i < sample->n_top; i++) {
    const Cells *cells = split(sample, sample->top[i], separator);
    ends[i] = sorted[i] = cells->end;
    margin = MIN(margin, cells->first);
  }
  qsort(sorted, (size_t)sample->n_top, sizeof *sorted, compare_indices);
  int usual = sorted[sample->n_top / 2], enough = usual - margin > 2 ? usual - 1 : usual;
  for (int i = 0; i < sample->n_top; i++)
    if (ends[i] >= enough)
      return sample->top[i];
  return sample->top[0];
}

// Moves the layout to the row if it beats `best` under this separator.
static void score_row(Sample *sample, guint index, char separator, const SheetOptions *options,
                      SheetLayout *layout, int *best) {
  int count = split(sample, index, separator)->end;
  SheetRow row = cells_row(&sample->cells, 0, count, sample->rows[index].line);
  int score = count ? options->score(&row, options->context) : 0;
  if (score > *best) {
    *best = score;
    *layout = (SheetLayout){.separator = separator, .header = index, .recognised = true};
  }
}

// A header may be one cell short of the next row, which then has R's row name, but no more.
static bool is_too_short(Sample *sample, int place, char separator, char next_separator) {
  int end = split(sample, sample->top[place], separator)->end;
  return place + 1 < sample->n_top &&
         split(sample, sample->top[place + 1], next_separator)->end > end + 1;
}

static void find_header(Sample *sample, const char *separators, const SheetOptions *options,
                        SheetLayout *layout) {
  char likeliest = likeliest_separator(sample, separators);
  *layout = (SheetLayout){.separator = likeliest, .header = first_full_row(sample, likeliest)};
  for (int i = 0, best = 0; options->score && i < sample->n_top; i++) {
    score_row(sample, sample->top[i], likeliest, options, layout, &best);
    for (const char *separator = separators; *separator; separator++)
      if (*separator != likeliest)
        score_row(sample, sample->top[i], *separator, options, layout, &best);
    if (options->netica)
      score_row(sample, sample->top[i], ' ', options, layout, &best);
    if (!layout->recognised || !options->first_wins)
      continue;
    if (best == 0 || !is_too_short(sample, i, layout->separator, likeliest))
      return;
    best = 0; // so that the next row wins if it has any score
  }
}

// A header with runs of tabs is laid out for the eye, so its tabs do not count columns.
static void count_case_names(Sample *sample, SheetLayout *layout) {
  if (layout->separator == '\t' && !sample->rows[layout->header].quotes &&
      cells_have_gap(split(sample, layout->header, '\t')))
    layout->separator = ' ';
  layout->names = split(sample, layout->header, layout->separator)->end;
}

// Under a header of one cell, 1,5 is a number; but "1",5 is R's row name and a cell.
static void spare_decimal_commas(Sample *sample, SheetLayout *layout) {
  if (layout->separator != ',' || split(sample, layout->header, ',')->count > 1)
    return;
  guint next = layout->header + 1;
  if (next < sample->count && sample->text[sample->rows[next].start] != '"')
    layout->separator = ';';
}

static void survey_body(Sample *sample, SheetLayout *layout) {
  const Cells *cells = split(sample, layout->header, layout->separator);
  int named = cells->count, first = cells->first, end = cells->end;
  int shortest = G_MAXINT;
  bool all_longer = true;
  for (guint i = layout->header + 1; i < sample->count; i++) {
    if (layout_split(layout, &sample->cells, sample->text, &sample->rows[i]) || !cells->end)
      continue;
    all_longer &= cells->count == named + 1 && cells->first == 0;
    shortest = sample->rows[i].unended ? shortest : MIN(shortest, cells->count);
    first = MIN(first, cells->first);
    end = MAX(end, cells->end);
    for (int k = cells->first; k < cells->end; k++)
      layout->marks |= certain_mark(cells->cells[k]);
  }
  layout->short_header = all_longer && end > named;
  layout->first = first;
  layout->count = MIN(end, named + layout->short_header) - first;
  layout->rows_whole = shortest != G_MAXINT && shortest >= first + layout->count;
}

bool layout_find(SheetLayout *layout, const char *text, const GArray *rows,
                 const SheetOptions *options) {
  if (rows->len == 0)
    return false;
  Sample sample = {.text = text, .rows = ARRAY_ITEMS(rows, RawRow), .count = rows->len};
  char declared[] = {declared_separator(&sample), '\0'};
  guint top = *declared ? 1 : 0;
  list_top_rows(&sample, top);
  if (sample.n_top == 0)
    return false;
  find_header(&sample, *declared ? declared : SHEET_SEPARATORS, options, layout);
  if (!*declared)
    spare_decimal_commas(&sample, layout);
  if (options->netica)
    count_case_names(&sample, layout);
  layout->top = top;
  survey_body(&sample, layout);
  cells_free(&sample.cells);
  return layout->count > 0;
}
