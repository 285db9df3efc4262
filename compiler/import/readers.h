// The readers. Each fills a sketch from the files of its request, or reports errors to it.
#pragma once

#include "compiler/import/sketch.h"

bool looks_like_netica(const Source *source);

void read_netica(Sketch *sketch);
void read_sheets(Sketch *sketch);
void read_frames(Sketch *sketch);
void read_qmatrix(Sketch *sketch);
void read_correlations(Sketch *sketch);
