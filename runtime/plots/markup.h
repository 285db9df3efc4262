// Writing SVG and HTML in which users' text stays text.
#pragma once

#include "base/arena.h"
#include "base/platform.h"

#include <glib.h>
#include <stdbool.h>

#define MARKUP_FONT "Helvetica,Arial,'Liberation Sans',sans-serif"

// Appends `format`, which is markup, with these filled in:
//   %s  a text, escaped for content and for attributes in either kind of quotes
//   %m  a text that is markup already
//   %d  an int
//   %z  a size_t
//   %f  a coordinate: a double, to one decimal
//   %g  a parameter: a double, to four significant digits
//   %G  the same with all of its digits
//   %t  a theta: a double, to two decimals
//   %p  a probability: a double, to three decimals, but never 0 or 1 unless it is
//   %%  a percent sign
void markup(GString *out, const char *format, ...);

// About how many pixels a text takes in MARKUP_FONT at `size`. It errs on the wide side, because
// the reader's machine picks the font.
double markup_width(const char *text, double size);

// Bold text measures as if its size were so many times as large.
#define MARKUP_BOLD 1.15

// Appends a text for an SVG <text>. One wider than `room` loses its middle, since long names tend
// to differ at their ends, and gets the whole as its tooltip.
void markup_fitted(GString *out, const char *text, double size, double room);

// The room in which no two different texts are fitted to the same: `room`, doubled as often as it
// takes.
double markup_telling_room(const char *const *texts, int count, double size, double room);

// A text that keeps its place in a line of others, even if it runs from right to left.
const char *markup_isolated(Arena *arena, const char *text);

// A fitted text as a whole <text> element.
void markup_text(GString *out, double x, double y, const char *attributes, const char *text,
                 double size, double room);

// The bytes of `text` that make one line no wider than `room`: whole words if it can, and at least
// one character.
size_t markup_line_length(const char *text, double size, double room);

// Opens an <svg>. One that stands alone is dark on white; one in a page takes the page's colours.
void markup_open_svg(GString *out, const char *class, double width, double height, bool alone);

// Defines `name` as the text of a file, which the assembler reads. mk/pages.mk lists such files.
#define EMBED_TEXT(name, path)                                                                     \
  extern const char(name)[];                                                                       \
  __asm__(PLATFORM_EMBED(#name, path))
