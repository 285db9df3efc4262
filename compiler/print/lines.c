// Line ends, indentation, and comments. A comment is printed at the first line end after its place:
// behind the text if it stood behind text, and else on a line of its own.
#include "compiler/print/printer.h"

void put_text(Printer *p, const char *text, size_t length) {
  char *at = text_reserve(p->out, length);
  size_t characters = 0;
  for (size_t i = 0; i < length; i++) {
    at[i] = text[i];
    characters += !byte_continues(text[i]);
  }
  text_commit(p->out, at + length);
  p->column += characters;
}

static void put_spaces(Printer *p, int count) {
  // Past the limit the result is refused, and deep nesting must not make it grow on.
  if (count <= 0 || p->out->len - p->start > MAX_SOURCE_BYTES)
    return;
  char *at = memset(text_reserve(p->out, (size_t)count), ' ', (size_t)count);
  text_commit(p->out, at + count);
  p->column += (size_t)count;
}

void pad(Printer *p, size_t mark, int width) {
  put_spaces(p, width - width_from(p, mark));
}

bool has_comment_before(const Printer *p, uint32_t offset) {
  return p->comment < p->tree->n_comments && p->tree->comments[p->comment].start < offset;
}

bool has_line_end(const Printer *p, uint32_t from, uint32_t to) {
  return memchr(p->tree->source->text + from, '\n', to - from);
}

static bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

Span comment_text(const Tree *tree, size_t index) {
  Span span = tree->comments[index];
  while (is_space(tree->source->text[span.end - 1]))
    span.end--;
  return span;
}

// The line ends in the white space that the source has just before `offset`.
static int line_ends_before(const Printer *p, uint32_t offset) {
  const char *text = p->tree->source->text;
  int count = 0;
  for (; offset > 0 && is_space(text[offset - 1]); offset--)
    count += text[offset - 1] == '\n';
  return count;
}

static void new_line(Printer *p, bool after_empty_one) {
  if (p->out->len > p->start)
    put(p, after_empty_one ? "\n\n" : "\n");
  p->column = 0;
  put_spaces(p, p->depth * FORMAT_INDENT);
}

// Returns whether any took a line of its own.
static bool print_comments(Printer *p, uint32_t next, Break kind) {
  bool line_is_open = p->out->len > p->start, has_own_line = false;
  for (; has_comment_before(p, next); line_is_open = false) {
    Span comment = comment_text(p->tree, p->comment++);
    int line_ends = line_ends_before(p, comment.start);
    if (line_is_open && line_ends == 0) {
      put(p, " ");
    } else {
      new_line(p, line_ends > 1 && (has_own_line || !(kind & BREAK_FIRST)));
      has_own_line = true;
    }
    put_span(p, comment);
  }
  return has_own_line;
}

void break_line(Printer *p, uint32_t next, Break kind) {
  if (p->trial) {
    p->column = FORMAT_WIDTH + 1;
    return;
  }
  bool is_first = !print_comments(p, next, kind) && kind & BREAK_FIRST;
  new_line(p, !is_first && !(kind & BREAK_LAST) && line_ends_before(p, next) > 1);
}

void break_to_close(Printer *p, uint32_t closer, bool is_empty) {
  if (!p->trial)
    print_comments(p, closer, is_empty ? BREAK_FIRST : BREAK_BETWEEN);
  p->depth--;
  break_line(p, closer, BREAK_LAST);
}

void end_text(Printer *p) {
  print_comments(p, UINT32_MAX, BREAK_BETWEEN);
  new_line(p, false);
}

Trial trial_begin(Printer *p) {
  Trial before = {p->out->len, p->column, p->flat, p->trial};
  p->flat = p->trial = true;
  return before;
}

bool trial_fits(Printer *p, const Trial *before) {
  bool fits = !trial_has_failed(p);
  if (!fits) {
    g_string_truncate(p->out, before->length);
    p->column = before->column;
  }
  p->flat = before->flat;
  p->trial = before->trial;
  return fits;
}
