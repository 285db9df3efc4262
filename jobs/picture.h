// The SVG of `plot`.
#pragma once

#include "jobs/job.h"
#include "runtime/model/model.h"
#include "runtime/plots/colour.h"

// What the option "color" says. `given` may be NULL.
Colour job_read_colour(Job *job, const char *given);

// Appends the chart of the node `name`, in the rows that `where` leaves; or for NULL the network.
bool job_draw(Job *job, GString *svg, const Model *model, const char *name, char **where,
              Colour colour);
