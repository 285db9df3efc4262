// The one colour of a picture, and its shades.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Colour; // 0xrrggbb

enum { DEFAULT_COLOUR = 0x1d5ba6 };

// Reads a CSS name in any letter case, #rrggbb or #rgb.
bool colour_parse(const char *text, Colour *colour);

// The CSS name that a misspelt one was meant to be, or NULL.
const char *colour_suggest(const char *text);

// The eye tells only five shades of one colour apart, so more states take turns with other colours.
Colour colour_of_state(Colour colour, int state, int count);

// Whether it would be lost on a dark page.
bool colour_needs_paper(Colour colour);

typedef struct {
  char fill[8];    // "#rrggbb"
  const char *ink; // for text on it
} Shade;

// Shade number `index` of `count`, from the darkest to the lightest. The darkest is the colour
// itself, unless that is too light to have shades that can be told apart.
Shade colour_shade(Colour colour, int index, int count);
