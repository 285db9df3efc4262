// The formatter's entry points, and the check that its result says what the source said.
#include "compiler/print/printer.h"

static bool same_trees(const Tree *a, const Tree *b) {
  if (b->has_errors || b->incomplete || a->n_comments != b->n_comments)
    return false;
  for (size_t i = 0; i < a->n_comments; i++)
    if (!span_equal(comment_text(a, i), comment_text(b, i)))
      return false;
  return stmt_equal(&(Stmt){.first = a->first}, &(Stmt){.first = b->first}, true);
}

// Whether what has been printed parses to the tree that it came from.
static bool reads_back(const Printer *p) {
  Source printed = {.path = p->tree->source->path,
                    .text = p->out->str + p->start,
                    .length = (uint32_t)(p->out->len - p->start)};
  if (span_equal(source_span(&printed), source_span(p->tree->source)))
    return true;
  g_auto(Arena) arena = {0};
  g_auto(Diagnostics) diagnostics = {0};
  bool same = same_trees(p->tree, syntax_parse(NULL, &printed, &arena, &diagnostics));
  g_free(printed.marks);
  return same;
}

bool format_tree(const Tree *tree, GString *out, Diagnostics *diagnostics) {
  if (tree->has_errors || tree->incomplete)
    return false;
  Printer p = {.out = out, .start = out->len, .tree = tree};
  text_reserve(out, tree->source->length);
  FOR_STATEMENTS (stmt, tree) {
    break_line(&p, stmt->span.start, BREAK_BETWEEN);
    print_statement(&p, stmt);
  }
  end_text(&p);
  Span start = {tree->source, 0, 0};
  if (out->len - p.start > MAX_SOURCE_BYTES)
    diag_error(diagnostics, start, CODE_LIMIT,
               "in the standard layout the file would be larger than the limit of %d MB",
               MAX_SOURCE_BYTES >> 20);
  else if (!reads_back(&p))
    diag_hint(diagnostics,
              diag_error(diagnostics, start, CODE_FORMAT,
                         "the formatted text would not say the same as this file"),
              "this is a fault in pnet, and the file is left as it is; please report it");
  else
    return true;
  g_string_truncate(out, p.start);
  return false;
}

bool format_source(Source *source, GString *out, Diagnostics *diagnostics) {
  g_auto(Arena) arena = {0};
  return format_tree(syntax_parse(NULL, source, &arena, diagnostics), out, diagnostics);
}

bool format_declaration(const char *text, size_t length, int depth, GString *out) {
  g_autoptr(Source) source = source_new("", text, length);
  g_auto(Arena) arena = {0};
  g_auto(Diagnostics) diagnostics = {0};
  const Tree *tree = syntax_parse(NULL, source, &arena, &diagnostics);
  Printer p = {out, out->len, tree, .depth = depth, .column = (size_t)depth * FORMAT_INDENT};
  bool done = !tree->has_errors && !tree->incomplete && tree->first && !tree->first->next;
  if (done)
    print_statement(&p, tree->first);
  if (!(done = done && reads_back(&p)))
    g_string_truncate(out, p.start);
  return done;
}
