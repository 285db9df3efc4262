// Peanut's sheets as a whole: which file is which.
#include "compiler/import/sheets.h"

static const struct {
  const char *name;
  const char *columns[6]; // that it is known by
  const char *idle[2];    // that say nothing about the model
} kinds[] = {
    [SHEET_NODES] = {"Nodes", {"Model", "NodeName", "StateName"}, {"ModelHub"}},
    [SHEET_Q] = {"Q", {"Model", "Node", "State", "Link", "Rules"}, {0}},
    [SHEET_OMEGA] = {"Omega", {"Node", "Link", "Rules", "Intercept"}, {0}},
    [SHEET_NETS] = {"Nets", {"Name", "Title", "Hub"}, {"Hub", "Pathname"}},
};

static bool has_cell(const SheetRow *row, const char *name) {
  g_auto(Arena) arena = {0};
  for (int i = 0; i < row->count; i++)
    if (g_ascii_tolower(row->cells[i][0]) == g_ascii_tolower(*name) &&
        !g_ascii_strcasecmp(header_key(&arena, row->cells[i]), name))
      return true;
  return false;
}

// The first of a kind's columns, from `column` on, that the header lacks; else their end.
static const char *const *find_missing(const SheetRow *header, const char *const *column) {
  while (*column && has_cell(header, *column))
    column++;
  return column;
}

static SheetKind kind_of(const SheetRow *header) {
  SheetKind kind = 0;
  while (kind < SHEET_KIND_COUNT && *find_missing(header, kinds[kind].columns))
    kind++;
  return kind;
}

static int header_score(const SheetRow *row, G_GNUC_UNUSED void *context) {
  return kind_of(row) != SHEET_KIND_COUNT;
}

// Where a sheet lacks just one of a kind's columns, this names it.
static void report_unknown(const Worksheet *ws) {
  for (SheetKind kind = 0; kind < SHEET_NETS; kind++) {
    const char *const *missing = find_missing(&ws->sheet->header, kinds[kind].columns);
    if (!*find_missing(&ws->sheet->header, missing + 1)) {
      sketch_error(ws->sketch, ws->header.where, CODE_DAMAGED,
                   "this looks like Peanut's %s sheet, but has no column '%s'", kinds[kind].name,
                   *missing);
      return;
    }
  }
  SKETCH_HINT(ws->sketch,
              sketch_error(ws->sketch, ws->header.where, CODE_UNSUPPORTED,
                           "this is neither a Netica .dne file nor one of Peanut's sheets"),
              "say what it is with --from frame, --from qmatrix or --from correlations");
}

static void add_file(Sheets *sheets, const Source *source) {
  if (g_str_has_suffix(source->path, ".neta")) {
    sketch_error(sheets->sketch, (Where){source->path, 1}, CODE_UNSUPPORTED,
                 "Netica's binary format is not read; save the network as .dne");
    return;
  }
  Worksheet *ws = worksheet_read(sheets->sketch, source, header_score, &sheets->sketch->arena);
  if (!ws)
    return;
  SheetKind kind = kind_of(&ws->sheet->header);
  if (kind == SHEET_KIND_COUNT)
    report_unknown(ws);
  else if (sheets->worksheets[kind])
    sketch_error(sheets->sketch, ws->header.where, CODE_DAMAGED,
                 "this is a second %s sheet, after %s", kinds[kind].name,
                 sheets->worksheets[kind]->header.where.file);
  else if (worksheet_check_headers(ws))
    sheets->worksheets[kind] = ws;
}

static bool require(const Sheets *sheets, SheetKind kind) {
  if (!sheets->worksheets[kind])
    SKETCH_HINT(sheets->sketch,
                sketch_error(sheets->sketch, sheets->sketch->where, CODE_UNSUPPORTED,
                             "Peanut's %s sheet is not among the files", kinds[kind].name),
                "give the Nodes, Omega and Q sheets together; Nets is optional");
  return sheets->worksheets[kind];
}

// The hub is the model of the Nodes sheet that holds Omega's first skill.
static bool find_hub(Sheets *sheets) {
  const Worksheet *omega = sheets->worksheets[SHEET_OMEGA],
                  *nodes = sheets->worksheets[SHEET_NODES];
  int skills = worksheet_column(omega, "Node"), names = worksheet_column(nodes, "NodeName");
  int models = worksheet_column(nodes, "Model");
  const char *skill = NULL;
  for (guint i = 0; i < omega->rows->len && !skill; i++)
    skill = worksheet_text(worksheet_row(omega, i), skills);
  for (guint i = 0; skill && i < nodes->rows->len && !sheets->hub; i++)
    if (cells_match(worksheet_row(nodes, i)->cells[names], skill))
      sheets->hub = worksheet_text(worksheet_row(nodes, i), models);
  if (!sheets->hub)
    sketch_error(sheets->sketch, omega->header.where, CODE_DAMAGED,
                 "the Omega sheet does not begin with a node that the Nodes sheet has");
  return sheets->hub;
}

static void read_nets(const Sheets *sheets) {
  const Worksheet *nets = sheets->worksheets[SHEET_NETS];
  int names = worksheet_column(nets, "Name"), titles = worksheet_column(nets, "Title");
  int descriptions = worksheet_column(nets, "Description");
  for (guint i = 0; i < nets->rows->len; i++) {
    const WorksheetRow *row = worksheet_row(nets, i);
    const char *name = worksheet_text(row, names), *title = worksheet_text(row, titles);
    const char *description = worksheet_text(row, descriptions);
    SketchTask *task = name ? g_hash_table_lookup(sheets->sketch->tasks, name) : NULL;
    if (task || g_strcmp0(name, sheets->hub) == 0) {
      *(task ? &task->title : &sheets->sketch->title) = title;
      *(task ? &task->description : &sheets->sketch->description) = description;
    } else if (name) {
      sketch_remark(sheets->sketch, SEVERITY_NOTE, row->where, CODE_DROPPED, name,
                    "the net '%s' has no nodes in the Nodes sheet, and is left out", name);
    }
  }
}

Worksheet *sheets_open_nets(Sketch *sketch, const Source *source) {
  g_auto(Diagnostics) unheard = {0};
  SheetOptions options = {sketch->request->encoding, .score = header_score};
  g_autoptr(Sheet) sheet =
      sheet_open(source->path, source->text, source->length, &options, &unheard);
  bool is_nets = sheet->recognised && kind_of(&sheet->header) == SHEET_NETS;
  return is_nets ? worksheet_read(sketch, source, header_score, &sketch->arena) : NULL;
}

const char *sheets_net_of_file(const Worksheet *nets, const char *path) {
  int names = worksheet_column(nets, "Name"), paths = worksheet_column(nets, "Pathname");
  g_auto(Arena) scratch = {0};
  const char *wanted = name_of_file(&scratch, path), *name = NULL;
  int count = 0;
  for (guint i = 0; i < nets->rows->len; i++) {
    const char *listed = worksheet_text(worksheet_row(nets, i), paths);
    const char *backslash = listed ? strrchr(listed, '\\') : NULL;
    if (listed && text_equal(name_of_file(&scratch, backslash ? backslash + 1 : listed), wanted)) {
      name = worksheet_text(worksheet_row(nets, i), names);
      count++;
    }
  }
  return count == 1 ? name : NULL;
}

// A first column without a header holds row names.
static void report_unused(const Worksheet *ws, SheetKind kind) {
  for (int column = *ws->header.cells[0] ? 0 : 1; column < ws->n_columns; column++) {
    bool is_idle = false;
    for (size_t k = 0; k < G_N_ELEMENTS(kinds[kind].idle) && kinds[kind].idle[k]; k++)
      is_idle |= column == worksheet_column(ws, kinds[kind].idle[k]);
    if (!is_idle)
      worksheet_report_unused(ws, column);
  }
}

static void read_parameters(Sheets *sheets) {
  Sketch *sketch = sheets->sketch;
  sheets_read_parameters(sheets, SHEET_OMEGA);
  if (sheets->worksheets[SHEET_Q])
    sheets_read_parameters(sheets, SHEET_Q);
  if (sheets->worksheets[SHEET_NETS])
    read_nets(sheets);
  if (sketch_failed(sketch))
    return;
  for (guint i = 0; i < sketch->nodes->len; i++) {
    const SketchNode *node = sketch_node(sketch, i);
    if (!node->link)
      sketch_error(sketch, node->where, CODE_DAMAGED, "'%s' has no row in the Omega or the Q sheet",
                   sketch_full_name(sketch, node));
  }
  sketch_value_intervals(sketch);
  for (SheetKind kind = 0; kind < SHEET_KIND_COUNT; kind++)
    if (sheets->worksheets[kind])
      report_unused(sheets->worksheets[kind], kind);
}

void read_sheets(Sketch *sketch) {
  Sheets sheets = {sketch, .nodes = arena_by_name(&sketch->arena),
                   .folded = arena_by_name(&sketch->arena)};
  for (int i = 0; i < sketch->request->n_files; i++)
    add_file(&sheets, sketch->request->files[i]);
  if (sketch_failed(sketch) || !require(&sheets, SHEET_NODES) || !require(&sheets, SHEET_OMEGA) ||
      !find_hub(&sheets))
    return;
  sketch->name = sheets.hub;
  sketch->where = sheets.worksheets[SHEET_NODES]->header.where;
  sheets_read_nodes(&sheets);
  // Skills alone need no Q sheet.
  if (g_hash_table_size(sketch->tasks) > 0)
    require(&sheets, SHEET_Q);
  if (!sketch_failed(sketch))
    read_parameters(&sheets);
}
