// Formatting. The layout is the one standard, so the editor's options do not count.
#include "compiler/print/print.h"
#include "servers/lsp/request.h"

static bool starts_line(const char *text, size_t at) {
  return at == 0 || text[at - 1] == '\n';
}

// One edit, from the first line that differs to the last, so that the editor keeps its marks.
static json_t *difference(File *file, const GString *new) {
  Source *old = file->tree->source;
  size_t shorter = MIN(old->length, new->len), head = 0, tail = 0;
  while (head < shorter && old->text[head] == new->str[head])
    head++;
  if (head == old->length && head == new->len)
    return json_array();
  while (!starts_line(old->text, head))
    head--;
  while (head + tail < shorter &&
         old->text[old->length - tail - 1] == new->str[new->len - tail - 1])
    tail++;
  while (tail > 0 && !starts_line(old->text, old->length - tail))
    tail--;
  g_autofree char *text = g_strndup(new->str + head, new->len - head - tail);
  Span span = {old, (uint32_t)head, old->length - (uint32_t)tail};
  return json_pack("[o]", lsp_text_edit(file, span, text));
}

// A file with syntax errors is left alone without a word: editors ask on every save.
json_t *answer_formatting(Request *request) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_auto(Diagnostics) diagnostics = {0};
  if (!request->file->tree->is_sheet && format_tree(request->file->tree, text, &diagnostics))
    return difference(request->file, text);
  if (diagnostics.count > 0)
    request_fail(request, RPC_FAILED, "%s", diagnostics.items[0]->message);
  return NULL;
}
