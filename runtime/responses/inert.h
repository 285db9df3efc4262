// Text from a response file that is written out again.
#pragma once

#include <glib.h>

// Appends a CSV cell like text_append_csv. One that a spreadsheet would run as a formula gets an
// apostrophe in front, which keeps it text; a number with a sign is left as it is.
void text_append_inert_csv(GString *out, const char *cell);
