// The page of report and assess.
#pragma once

#include "cli/picture.h"
#include "runtime/plots/report.h"

// `findings` may be NULL.
Status save_report(const Compilation *compilation, const PictureOptions *options,
                   const ReportFindings *findings);
