// An evidence balance sheet in SVG: a row for each response, with the skill's posterior after it
// and its weight of evidence.
#pragma once

#include "runtime/assessment/balance.h"
#include "runtime/plots/colour.h"

// A whole SVG file.
void balance_sheet_append(GString *out, const Balance *balance, Colour colour);
