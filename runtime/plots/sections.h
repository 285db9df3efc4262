// The parts of the report that have a file of their own.
#pragma once

#include "runtime/plots/excerpt.h"
#include "runtime/plots/report.h"

// section_numbers.c

// Scale, guess and so on, as entries of a list of facts.
void section_link_facts(GString *out, const Node *node);

// `rubric` may be NULL.
void section_levels(GString *out, const Node *node, const ReportRubric *rubric);

// The numbers that groups pick, for those of their states that the excerpt has.
void section_variants(GString *out, const Excerpt *excerpt);
void section_shares(GString *out, const Node *group);

// section_node.c

// What a search finds a node by, for an attribute. An item is found by its skills too.
void section_search_text(GString *out, const Node *node);

// "A, B and C", each as a link.
void section_links(GString *out, const Node *const *nodes, int count);

// The inside of a node's card. `items`, which depend on it, and `warnings`, as markup, may be NULL.
void section_node(GString *out, const Node *node, Colour colour, const GPtrArray *items,
                  const char *warnings);
void section_rubric(GString *out, const ReportRubric *rubric);
void section_task_heading(GString *out, const Task *task);

// section_qmatrix.c

void section_qmatrix(GString *out, const Model *model);
