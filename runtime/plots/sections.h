// The parts of the report that have a file of their own.
#pragma once

#include "runtime/plots/report.h"

// section_node.c

// `warnings` is markup, or NULL.
void section_node(GString *out, const Node *node, Colour colour, const char *warnings);
void section_rubric(GString *out, const ReportRubric *rubric);
void section_task_heading(GString *out, const Task *task);

// section_qmatrix.c

void section_qmatrix(GString *out, const Model *model);
