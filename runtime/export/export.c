#include "runtime/export/format.h"

#include "base/text.h"

#include <math.h>

void append_texts(GString *out, const char *const *texts) {
  for (; *texts; texts++)
    text_append(out, *texts, strlen(*texts));
}

void write_texts(OutFile *file, const char *const *texts) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_texts(text, texts);
  outfile_drain(file, text);
}

void append_number_or(GString *out, double value, int digits, const char *infinity) {
  if (isinf(value))
    APPEND(out, value < 0 ? "-" : "", infinity);
  else
    number_append(out, value, digits);
}

void xml_element(GString *out, const char *indent, const char *tag, const char *text) {
  if (!text)
    return;
  APPEND(out, indent, "<", tag, ">");
  text_append_xml(out, text);
  APPEND(out, "</", tag, ">\n");
}

Export *export_new(Arena *owner, Run *run, const Model *model, int digits) {
  Export *export = ARENA_CHILD(owner, Export);
  *export = (Export){run, model, digits, .files = ARENA_ARRAY(owner, PlannedFile)};
  return export;
}

void export_add(Export *export, const Format *format) {
  guint first = export->files->len;
  format->plan(export);
  for (guint i = first; i < export->files->len; i++)
    g_array_index(export->files, PlannedFile, i).is_network = format->is_network;
}

void export_plan(Export *export, PlannedFile file) {
  g_array_append_val(export->files, file);
  export->cells += file.cells;
}

const char *export_plan_whole(Export *export, const char *extension, FileWriter write,
                              const void *data) {
  const char *name = arena_printf(&export->arena, "%s.%s", export->model->name, extension);
  export_plan(export, (PlannedFile){name, model_cells(export->model), write, .data = data});
  return name;
}

void export_advance(const Export *export, size_t cells) {
  if (export->run->progress) {
    size_t done = atomic_fetch_add(&((Export *)export)->cells_done, cells) + cells;
    run_progress(export->run, (double)done / (double)export->cells);
  }
}
