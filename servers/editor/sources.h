// Where a control's number is written, and which nodes a change reaches, as JSON.
#pragma once

#include "compiler/rewrite/sites.h"

#include "base/json.h"

// {count, names}, where a long list has only its first names.
json_t *reach_new(void);
void reach_add(json_t *reach, const Node *node);

// The nodes whose numbers differ from those in the files as last read or saved.
json_t *describe_changed_nodes(const Draft *draft);

// As compilation_blame, but a row of the calibration that is passed by is blamed on its own node,
// wherever the value is written. The caller frees the array.
const Node **blame_messages(const Compilation *compilation);

// Gathers the sites of one page, and then finds all their readers in one pass over the model.
typedef struct {
  const Compilation *compilation;
  GArray *sites;
  GPtrArray *reaches; // one for each site
} SiteList;

SiteList site_list_new(const Compilation *compilation);

// Returns {place, adds, reach}, where `adds` says that the place has no such number yet. The reach
// is empty until the list is finished.
json_t *site_list_add(SiteList *list, const Site *site);
void site_list_finish(SiteList *list);
