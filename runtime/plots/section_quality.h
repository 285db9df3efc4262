// The parts of the report that an assessment adds.
#pragma once

#include "runtime/plots/report.h"

void section_quality(GString *out, const ReportFindings *findings, Colour colour);
void section_quality_links(GString *out, const ReportFindings *findings);

// With a `place`, it links to its node.
void section_finding(GString *out, const Finding *finding, const char *place);
