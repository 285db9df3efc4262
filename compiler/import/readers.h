// The readers. Each fills a draft from the files of its request, or reports errors to it.
#pragma once

#include "compiler/import/draft.h"

bool looks_like_netica(const Source *source);

void read_netica(Draft *draft);
void read_sheets(Draft *draft);
void read_frames(Draft *draft);
void read_qmatrix(Draft *draft);
void read_correlations(Draft *draft);
