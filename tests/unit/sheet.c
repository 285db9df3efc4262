#include "base/sheet.h"
#include "base/text.h"
#include "tests/unit/unit.h"

#include <math.h>

static void append_row(GString *out, const SheetRow *row) {
  g_string_append_printf(out, "%zu:", row->line);
  for (int i = 0; i < row->count; i++) {
    CU_ASSERT_EQUAL(strlen(row->cells[i]), row->lengths[i]);
    g_string_append_printf(out, "%s%s", i ? "/" : "", row->cells[i]);
  }
  g_string_append(out, row->empty_line ? "(empty) " : row->blank ? "(blank) " : " ");
}

// All that is read, as "LINE:CELL/CELL ...", and then "LINE!MESSAGE" for an error.
static char *read_all(const char *bytes, size_t size, const SheetOptions *options) {
  Diagnostics diagnostics = {0};
  GString *out = g_string_new(NULL);
  g_autoptr(Sheet) sheet =
      sheet_open("test.csv", bytes, size, options ? options : &(SheetOptions){0}, &diagnostics);
  if (!sheet->failed)
    append_row(out, &sheet->header);
  for (SheetRow row; sheet_next(sheet, &row);)
    append_row(out, &row);
  CU_ASSERT_EQUAL(diagnostics.errors, sheet->failed && !sheet->error);
  if (diagnostics.errors) {
    const Diagnostic *error = diagnostics.items[diagnostics.count - 1];
    g_string_append_printf(out, "%zu!%s", error->line, error->message);
  }
  diag_free(&diagnostics);
  return g_strchomp(g_string_free(out, FALSE));
}

#define READS_WITH(options, bytes, wanted)                                                         \
  do {                                                                                             \
    g_autofree char *got = read_all(bytes, sizeof(bytes) - 1, options);                            \
    ASSERT_TEXT(got, wanted);                                                                      \
  } while (0)
#define READS(bytes, wanted) READS_WITH(NULL, bytes, wanted)

static int count_items(const SheetRow *row, void *context) {
  (void)context;
  int count = 0;
  for (int i = 0; i < row->count; i++)
    count += strlen(row->cells[i]) == 2 && row->cells[i][0] == 'Q';
  return count;
}

static const SheetOptions by_items = {.score = count_items};

TEST(reads_each_separator_and_line_end) {
  READS("a,b\n1,2\n", "1:a/b 2:1/2");
  READS("a;b\r\n1,5;2,5\r\n", "1:a/b 2:1,5/2,5");
  READS("a\tb\r1,5\t\r", "1:a/b 2:1,5/");
  READS("\xEF\xBB\xBF\"a\", b \n 1 , \"2\"", "1:a/b 2:1/2");
  READS("sep=,\na;x,b\n1;y,2\n", "2:a;x/b 3:1;y/2");
  READS("\"a,x\";b\n\"1,y\";2\n", "1:a,x/b 2:1,y/2");
  READS_WITH(&by_items, "Q1\n1,5\n2,5\n", "1:Q1 2:1,5 3:2,5");
  SheetOptions spaced = {.score = count_items, .netica = true};
  READS_WITH(&spaced, " Q1  Q2 \n\n*\t #1\n", "1:Q1/Q2 3:*/#1");
  READS_WITH(&spaced, "Q1\tQ2\n\ta\nb c\td\ne\t\tf\n", "1:Q1/Q2 2:/a 3:b c/d 4:e/f");
}

TEST(reads_quotes_and_cells_of_several_lines) {
  READS("a,b\n\"x\r\ny\rz\",\"\"\"q\"\"\"\n3,4\n", "1:a/b 2:x\ny\nz/\"q\" 5:3/4");
  READS("a,b\n5\" disk,2\nBob \"B\" Li,\",\"\n", "1:a/b 2:5\" disk/2 3:Bob \"B\" Li/,");
}

TEST(finds_the_header_under_a_title) {
  READS("Results, spring\n\na;b;c\n1;2;3\n", "3:a/b/c 4:1/2/3");
  READS("Results,,\n,,\na,b,c\n1,2,3\n", "3:a/b/c 4:1/2/3");
  READS("\"Q\" matrix\n,b\ni,1\nj,0\n", "2:/b 3:i/1 4:j/0");
  READS_WITH(&by_items, "Q1,and,more\nid;Q1;Q2\n7;1;0\n", "2:id/Q1/Q2 3:7/1/0");
  SheetOptions first = {.score = count_items, .first_wins = true};
  READS_WITH(&first, "Results\nid,Q1,x\nid,Q1,Q2\n", "2:id/Q1/x 3:id/Q1/Q2");
  READS_WITH(&by_items, "Results\nQ1\n1\n", "2:Q1 3:1");
}

TEST(fits_rows_to_the_header) {
  READS("a,b,,\n1,2,,\n3\n", "1:a/b 2:1/2 3:3/");
  READS("a,b\n1\n3", "1:a/b 2:1/ 3:3/");
  READS("```csv\na,b\n```,2\n```\n", "2:a/b 3:```/2");
  READS("a,b\n1,2,\n3,4,\n", "1:a/b 2:1/2 3:3/4");
  READS("a,b,\n1,2,note\n", "1:a/b/ 2:1/2/note");
  READS(",,\n,a,b\n,1,2\n", "2:a/b 3:1/2");
  READS("\"a\",\"b\"\n\"r1\",1,2\n\"r2\",3,\n", "1:/a/b 2:r1/1/2 3:r2/3/");
  READS_WITH(&by_items, "\"Q1\"\n\"1\",5\n", "1:/Q1 2:1/5");
}

TEST(shows_blank_rows_to_those_who_ask) {
  READS("a,b\n\n,\n1,2\n", "1:a/b 4:1/2");
  READS_WITH(&(SheetOptions){.keep_blank = true}, "a,b\n\n,\n\"\"\n1,2\n",
             "1:a/b 2:/(empty) 3:/(blank) 4:/(blank) 5:1/2");
  READS_WITH(&(SheetOptions){.netica = true}, "// a\t\"b\na\tb\n// c\n1\t2\n", "2:a/b 4:1/2");
}

TEST(names_the_line_of_damage) {
  READS("", "1!there is no header: the file is empty, or starts with blank rows only");
  READS("a,b\n1,2\n3,4,5\n", "1:a/b 2:1/2 3!cell 3, '5', is outside the header's columns");
  READS("a,b\n1,2\n\"3,4\n5,6\n", "3!a quote in this row is never closed");
  READS("a,b\n\"1,2\n\"3,4\n",
        "1:a/b 2!a quoted cell in this row does not end at its closing quote");
  READS("a,b\n\"1\"x,2\n", "1:a/b 2!a quoted cell in this row does not end at its closing quote");
  READS("a,b\n\"1\n\xE9\",2\n", "3!this line is not UTF-8 text");
  READS("a,b\n1\0,2\n", "2!this line is not UTF-8 text");
  READS("a,b\n1,2\n3", "1:a/b 2:1/2 3!the file ends in the middle of this row");
  READS("\"\n\"", "1!there is no header: the file is empty, or starts with blank rows only");
  READS("PK\3\4abc", "1!this is a workbook or an archive, not CSV text");
}

TEST(decodes_the_named_encoding) {
  READS_WITH(&(SheetOptions){.encoding = "windows-1252"}, "a,b\n\xE9,\x80\n", "1:a/b 2:é/€");
  READS_WITH(&(SheetOptions){.encoding = "utf-16"}, "\xFF\xFEx\0\t\0y\0\n\0\xE9\0", "1:x/y 2:é/");
  READS_WITH(&(SheetOptions){.encoding = "ascii"}, "a\nb\n\xE9\n", "3!this line is not ascii text");
  READS_WITH(&(SheetOptions){.encoding = "no-such"}, "a\n", "");
}

TEST(refuses_rows_past_the_limits) {
  g_autofree char *text = g_strnfill(SHEET_MAX_ROW_BYTES + 1, 'x');
  g_autofree char *too_long = read_all(text, SHEET_MAX_ROW_BYTES + 1, NULL);
  ASSERT_TEXT(too_long, "1!this row is longer than the limit of 16 MB");
  memcpy(memset(text, ',', SHEET_MAX_COLUMNS + 6), "a,b\n1", 6);
  text[5] = ',';
  g_autofree char *too_wide = read_all(text, SHEET_MAX_COLUMNS + 6, NULL);
  CU_ASSERT(g_str_has_suffix(too_wide, "2!this row has more than the limit of 1,048,576 cells"));
}

static double number_in(const char *file, const char *cell) {
  Diagnostics diagnostics = {0};
  g_autoptr(Sheet) sheet =
      sheet_open("test.csv", file, strlen(file), &(SheetOptions){0}, &diagnostics);
  double value = 0;
  SheetNumber kind = sheet_number(sheet, cell, &value);
  diag_free(&diagnostics);
  return kind == SHEET_NUMBER ? value : kind == SHEET_AMBIGUOUS ? -111 : -999;
}

TEST(reads_either_decimal_mark_but_not_the_ambiguous) {
  static const struct {
    const char *file, *cell;
    double value;
  } cases[] = {
      {"a,b", "1.234", 1.234},
      {"a,b", "1,234", -111},
      {"a,b", "0,234", 0.234},
      {"a,b", "-1,5E2", -150},
      {"a;b", "1,234", 1.234},
      {"a;b", "1.234", -111},
      {"a;b\n0.5;1", "1.234", 1.234},
      {"a;b\n0.5;1", "1,234", -111},
      {"a\tb\n0,5\t1", "1,234", 1.234},
      {"a;b\n0,5;0.5", "1,234", -111},
      {"a,b", "−.5", -0.5},
      {"a,b", "-Inf", -INFINITY},
      {"a,b", "1,234.5", -999},
      {"a,b", "1e", -999},
      {"a,b", "", -999},
      {"a,b", "0x10", -999},
      {"a,b", "NaN", -999},
      {"a,b", ".", -999},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    CU_ASSERT_EQUAL(number_in(cases[i].file, cases[i].cell), cases[i].value);
}

static void append_random_cell(GString *file, GString *wanted, GRand *random, size_t *line) {
  static const char *const cells[] = {"", "1", "Right", "é", "a,b", "5\" x", "a\nb", "\"", "a b"};
  const char *cell = cells[g_rand_int_range(random, 0, G_N_ELEMENTS(cells))];
  if (!strchr(cell, '"') && g_rand_boolean(random))
    g_string_append_printf(file, ",\"%s\"", cell);
  else
    text_append_csv(g_string_append_c(file, ','), cell);
  g_string_append_printf(wanted, "/%s", cell);
  *line += strchr(cell, '\n') != NULL;
}

TEST(chunks_give_back_what_was_written_across_many_reads) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) file = g_string_new("id,a,b,c\r\n"), wanted = g_string_new(NULL);
  for (size_t line = 2; line < 100000; line++) {
    g_string_append(file, "x");
    g_string_append_printf(wanted, "%zu:x", line);
    for (int i = 0; i < 3; i++)
      append_random_cell(file, wanted, random, &line);
    g_string_append(file, "\r\n");
    g_string_append(wanted, " ");
  }
  gsize size;
  g_autofree char *wide = g_convert(file->str, -1, "utf-16", "utf-8", NULL, &size, NULL);
  Diagnostics diagnostics = {0};
  g_autoptr(Sheet) sheet =
      sheet_open("test.csv", wide, size, &(SheetOptions){.encoding = "utf-16"}, &diagnostics);
  SheetChunk *chunk = sheet_chunk_new(unit_arena());
  g_autoptr(GString) got = g_string_new(NULL);
  while (sheet_take(sheet, chunk, 777)) {
    for (SheetRow row; sheet_chunk_next(chunk, &row);)
      append_row(got, &row);
    CU_ASSERT(sheet_chunk_check(sheet, chunk));
  }
  CU_ASSERT(g_string_equal(got, wanted));
  CU_ASSERT_EQUAL(sheet_progress(sheet), 1);
  diag_free(&diagnostics);
}
