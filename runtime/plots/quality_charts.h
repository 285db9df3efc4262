// The charts of an assessment, as SVG within the report, whose style colours them.
#pragma once

#include "runtime/assessment/assessment.h"

// The observed and expected shares of one of an item's states.
void curve_chart_append(GString *out, const ItemFit *item, int state);

// The posterior standard deviation along a grid, over where the people are.
void precision_chart_append(GString *out, const SkillQuality *skill);

// The residual correlations. Of many items it shows those in the first pairs; returns how many.
int pair_map_append(GString *out, const Assessment *assessment);
