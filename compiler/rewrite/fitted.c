#include "compiler/rewrite/fitted.h"

#include "base/number.h"
#include "compiler/calibration/sheet_rows.h"
#include "compiler/load/source_sheet.h"
#include "compiler/print/print.h"
#include "compiler/rewrite/editor.h"

static bool refuse_with(const FitSaver *saver, const Diagnostics *diagnostics) {
  diag_render(saver->refusal, diagnostics, false);
  return false;
}

// The source

static void lay_out(GString *text) {
  g_autoptr(Source) source = source_new("", text->str, text->len);
  g_auto(Diagnostics) diagnostics = {0};
  if (!format_source(source, g_string_truncate(text, 0), &diagnostics))
    g_string_append_len(text, source->text, source->length);
}

bool fitted_append_source(const FitSaver *saver, GString *out) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_plain_source(saver->compilation, text);
  bool is_ours = saver->compilation->is_generated; // the layout, and not the author's
  if (is_ours)
    lay_out(text);
  g_autoptr(Compilation) plain =
      compile_text("(the model written out)", text->str, &(CompileOptions){.run = saver->run});
  g_autoptr(Draft) draft = draft_from(saver->run, plain);
  if (!draft_match(draft, saver->fitted, saver->digits))
    return refuse_with(saver, draft_refusal(draft));
  g_string_assign(text, compilation_source(draft_compilation(draft), 0)->text);
  if (is_ours)
    lay_out(text);
  g_string_append_len(out, text->str, (gssize)text->len);
  return true;
}

// The sheet

// The model's files with a new sheet. One that had none gets an edit that names it.
typedef struct {
  const Compilation *compilation;
  const char *path;
  GString *sheet;
  const Source *namer; // the file that is edited, or NULL
  GString *named;      // its new text
} Calibrated;

// Beside the file that will name it.
static char *default_sheet(const Compilation *compilation) {
  const Stmt *model = compilation->model_stmt;
  const char *path = (model ? model->span.source : compilation_source(compilation, 0))->path;
  int stem = (int)(strlen(path) - (g_str_has_suffix(path, ".pnet") ? strlen(".pnet") : 0));
  return g_strdup_printf("%.*s.calibration.csv", stem, path);
}

char *fitted_new_sheet(const Compilation *compilation) {
  return compilation->is_generated && !compilation->calibration_path ? default_sheet(compilation)
                                                                     : NULL;
}

// Below the comments that head the file, if a blank line ends them.
static Span place_for_model(const Tree *tree) {
  uint32_t offset = source_bom(tree->source), first = tree->first ? tree->first->span.start : 0;
  const char *text = tree->source->text;
  for (uint32_t at = offset; at < first; at++) {
    uint32_t end = at + 1 + (uint32_t)strspn(text + at + 1, " \t\r");
    if (text[at] == '\n' && text[end] == '\n')
      return (Span){tree->source, end + 1, end + 1};
  }
  return (Span){tree->source, offset, offset};
}

static void name_sheet(Calibrated *c) {
  g_auto(Diagnostics) refusal = {0};
  g_auto(Editor) editor = editor_open(c->compilation, &refusal);
  g_autofree char *name = g_path_get_basename(c->path);
  g_autoptr(GString) field = g_string_new("calibration = ");
  syntax_append_string(field, name);
  const Stmt *model = c->compilation->model_stmt;
  if (model) {
    Target t = target_of_statement(&editor, model);
    add_member(&t, EVERY, field->str);
    finish_edits(&t);
  } else {
    Span place = place_for_model(c->compilation->trees->pdata[0]);
    const char *end = line_end_near(place),
               *own = name_from_text(&editor.arena, c->compilation->model.name, "Model");
    TextEdit edit = {place,
                     arena_printf(&editor.arena, "model %s { %s }%s%s", own, field->str, end, end)};
    g_array_append_val(editor.edits, edit);
  }
  c->namer = g_array_index(editor.edits, TextEdit, 0).span.source;
  text_edits_apply(editor.edits, source_span(c->namer), c->named);
}

static Calibrated calibrated_new(Arena *arena, const Compilation *compilation) {
  const char *path =
      compilation->calibration_path ?: arena_take_text(arena, default_sheet(compilation));
  Calibrated c = {compilation, path, .sheet = arena_string(arena), .named = arena_string(arena)};
  if (!compilation->calibration_path)
    name_sheet(&c);
  return c;
}

// Returns the model with that sheet, or NULL after a refusal.
static Compilation *fill_sheet(const FitSaver *saver, Calibrated *c) {
  g_autofree GString **texts = g_new0(GString *, c->compilation->trees->len);
  if (c->namer)
    texts[c->namer->rank] = c->named;
  if (c->compilation->calibration)
    texts[c->compilation->calibration->source->rank] = c->sheet;
  for (int digits = saver->digits;; digits = MIN(digits + MORE_DIGITS, NUMBER_MAX_DIGITS)) {
    calibration_append_sheet(g_string_truncate(c->sheet, 0), c->compilation, saver->fitted, digits);
    g_autoptr(Compilation) result =
        compile_again(c->compilation, texts, c->sheet->str, &(CompileOptions){.run = saver->run});
    if (!result->diagnostics.errors && check_match(result, saver->fitted, &result->diagnostics))
      return g_steal_pointer(&result);
    if (digits == NUMBER_MAX_DIGITS) {
      refuse_with(saver, &result->diagnostics);
      return NULL;
    }
  }
}

bool fitted_append_sheet(const FitSaver *saver, GString *out) {
  g_auto(Arena) arena = {0};
  Calibrated c = calibrated_new(&arena, saver->compilation);
  g_autoptr(Compilation) proof = fill_sheet(saver, &c);
  if (proof)
    g_string_append_len(out, c.sheet->str, (gssize)c.sheet->len);
  return proof != NULL;
}

Compilation *fitted_compile(const FitSaver *saver) {
  g_auto(Arena) arena = {0};
  Calibrated c = calibrated_new(&arena, saver->compilation);
  Compilation *result = fill_sheet(saver, &c);
  if (result) // the line that names the sheet may have had to respell the name
    result->model.name = arena_strdup(&result->arena, saver->compilation->model.name);
  return result;
}

// The sheet comes first, so that no source ever names one that is not there.
static bool write_sheet(const FitSaver *saver, GError **error) {
  const Compilation *compilation = saver->compilation;
  g_auto(Arena) arena = {0};
  Calibrated c = calibrated_new(&arena, compilation);
  g_autoptr(Compilation) proof = fill_sheet(saver, &c);
  if (!proof)
    return false;
  g_autoptr(Source) absent = source_new(c.path, "", 0);
  const Source *sheet = compilation->calibration ? compilation->calibration->source : absent;
  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(Replacement));
  g_array_append_val(files, ((Replacement){sheet, c.sheet->str, c.sheet->len, sheet == absent}));
  for (guint i = 0; i < compilation->trees->len; i++) {
    const Source *source = compilation_source(compilation, i);
    Replacement file = {source, source == c.namer ? c.named->str : NULL, .length = c.named->len};
    if (source != sheet)
      g_array_append_val(files, file);
  }
  return sources_replace(ARRAY_ITEMS(files, Replacement), files->len, error);
}

bool fitted_write(const FitSaver *saver, GError **error) {
  const Compilation *compilation = saver->compilation;
  if (compilation->is_generated || compilation->calibration_path)
    return write_sheet(saver, error);
  g_autoptr(Draft) draft = draft_from(saver->run, compilation);
  return draft_match(draft, saver->fitted, saver->digits)
             ? draft_save(draft, error)
             : refuse_with(saver, draft_refusal(draft));
}
