// The parser's entry point: the checks of the file as a whole, and its parts for the threads.
#include "base/text.h"
#include "grammar/parser.h"
#include "grammar/pnet.tab.h"

#include <string.h>

enum { SMALLEST_PART = 64 << 10 };

static const char *find_bare_cr(const Source *source) {
  const char *cr = strchr(source->text, '\r');
  while (cr && (cr[1] == '\n' || cr[1] == '\0'))
    cr = strchr(cr + 1, '\r');
  return cr;
}

static bool refuse(Source *source, const char *at, Diagnostics *diagnostics, const char *message,
                   const char *hint) {
  uint32_t offset = (uint32_t)(at - source->text);
  Span span = {source, offset, offset + 1};
  diag_hint(diagnostics, diag_error(diagnostics, span, CODE_ENCODING, "%s", message), "%s", hint);
  return false;
}

static bool is_plain_text(Source *source, Diagnostics *diagnostics) {
  bool is_ascii = text_is_plain_ascii(source->text, source->length);
  const char *fault = is_ascii ? NULL : memchr(source->text, 0, source->length);
  if (fault)
    return refuse(source, fault, diagnostics, "the file holds a NUL byte, so it is not UTF-8 text",
                  "if it was saved as UTF-16 (\"Unicode\" in Windows), save it as UTF-8");
  if (!is_ascii && !g_utf8_validate_len(source->text, source->length, &fault))
    return refuse(source, fault, diagnostics, "the file is not UTF-8 text",
                  "save it with the encoding UTF-8");
  fault = find_bare_cr(source);
  return !fault || refuse(source, fault, diagnostics, "this line ends in a carriage return alone",
                          "save the file with Unix (LF) or Windows (CRLF) line ends");
}

// A declaration at the start of a line ends the statement before it, even a broken one. So the
// text between two of them is read the same by itself, unless it ends inside braces.
typedef struct {
  Location at;
  ArenaTrunk *trunk;
  Tree tree;
  Stmt *last;
  GArray *comments;
  Diagnostics diagnostics;
  bool stands_alone;
} TextPart;

static void parse_part(void *parts, size_t index) {
  TextPart *shared = (TextPart *)parts + index, part = *shared;
  Arena blocks = {.trunk = part.trunk}, heads = blocks;
  part.comments = g_array_new(FALSE, FALSE, sizeof(Span));
  Parser parser = {part.tree.source,  &blocks,    &heads,
                   &part.diagnostics, &part.tree, .comments = part.comments};
  scanner_open(&parser, part.at);
  bool finished = pnet_parse(&parser) == 0;
  scanner_close(&parser);
  part.stands_alone = finished && !parser.ended_in_braces;
  part.tree.incomplete |= !finished;
  part.tree.first = stmts_open(part.last = parser.declarations);
  if (parser.saw_habit)
    report_habits(&parser, part.tree.first);
  *shared = part;
}

static void clear_part(TextPart *part) {
  g_array_unref(part->comments);
  diag_free(&part->diagnostics);
}

static uint32_t next_declaration(const Source *source, size_t from) {
  for (const char *at = source->text + from; (at = strchr(at, '\n'));) {
    at++;
    if ((g_str_has_prefix(at, "item ") || g_str_has_prefix(at, "task ")) && g_ascii_isalpha(at[5]))
      return (uint32_t)(at - source->text);
  }
  return source->length;
}

// Returns the number of parts, none of which but the last is shorter than `size`.
static size_t parse_parts(Run *run, Source *source, size_t size, TextPart *parts, Arena *arena) {
  g_auto(ArenaTrunk) trunk = {.arena = arena};
  size_t count = 0, whole = 0;
  for (uint32_t start = source_bom(source); count == 0 || start < source->length; count++) {
    uint32_t end = next_declaration(source, MIN(start + size, source->length));
    parts[count] = (TextPart){{start, end}, &trunk, .tree.source = source};
    start = end;
  }
  run_each(run, count, 1, parse_part, parts);
  while (whole + 1 < count && parts[whole].stands_alone)
    whole++;
  if (whole + 1 < count) { // the rest is read again, as one part
    for (size_t i = whole; i < count; i++)
      clear_part(&parts[i]);
    parts[whole] =
        (TextPart){{parts[whole].at.start, source->length}, &trunk, .tree.source = source};
    parse_part(parts, whole);
  }
  return whole + 1;
}

Tree *syntax_parse(Run *run, Source *source, Arena *arena, Diagnostics *diagnostics) {
  Tree *tree = ARENA_NEW(arena, Tree, 1);
  tree->source = source;
  if (!is_plain_text(source, diagnostics)) {
    tree->has_errors = tree->incomplete = true;
    return tree;
  }
  size_t size = run_threads(run) > 1 ? SMALLEST_PART : (size_t)source->length + 1;
  g_autofree TextPart *parts = g_new(TextPart, source->length / size + 1);
  g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(Span));
  size_t count = parse_parts(run, source, size, parts, arena);
  Stmt **end = &tree->first;
  for (TextPart *part = parts; part < parts + count; part++) {
    *end = part->tree.first;
    end = part->last ? &part->last->next : end;
    tree->has_errors |= part->tree.has_errors;
    tree->incomplete |= part->tree.incomplete;
    g_array_append_vals(comments, part->comments->data, part->comments->len);
    diag_absorb(diagnostics, &part->diagnostics);
    clear_part(part);
  }
  tree->n_comments = comments->len;
  tree->comments = arena_copy(arena, comments->data, comments->len * sizeof(Span));
  return tree;
}
