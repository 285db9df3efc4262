// Frames as responses. Their values become the cells that a file would hold, so that one reader
// codes and checks both.
#pragma once

#include "api/options.h"

// NULL after a failure. The frame and the job must outlive the result.
Responses *input_open(Job *job, const Model *model, const pnet_frame *frame,
                      const ResponseFlags *flags);

// Frees the responses, which may be NULL, and fails the job if their file could not be read.
void input_close(Job *job, Responses *responses);
