// What the server knows: the editor's texts, the files around them, and their compiled models.
#pragma once

#include "compiler/compile.h"

#include "base/json.h"

// A file is known by its key: its identity or, without a path, its URI.

typedef struct {
  char *uri, *key;
  char *path; // its URI if it has none
  GString *text;
  json_int_t version;
  uint64_t serial;  // another after each change
  bool unpublished; // its diagnostics have not been sent since then
} Document;

// One file of a compiled model.
typedef struct {
  const char *key, *uri;
  const Tree *tree;
  bool is_open;                                            // its text is the editor's
  enum { WIDTH_UNKNOWN, WIDTH_NARROW, WIDTH_MIXED } width; // of its characters in UTF-16
} File;

// A main file with all that it imports, and its sheets.
typedef struct {
  Compilation *compilation;
  File *files;      // one for each of the compilation's trees, so the main file is the first
  GHashTable *read; // the key of each file that was asked for, found or not, to its stamp
  GHashTable *nodes, *counts; // private: see analysis_node and analysis_count
} Analysis;

typedef struct {
  Run *run;
  GHashTable *documents; // by URI
  GHashTable *open;      // the same, by key
  uint64_t serial;

  GPtrArray *folders;    // the editor's, as paths
  GHashTable *importers; // private to importers.c
  bool survey_due;       // files may have come, gone or changed on disk

  GHashTable *analyses; // by the main file's key
} Workspace;

// documents.c

// NULL for a URI that is not a local file's.
char *path_of_uri(const char *uri);

// Takes the URI of an open document too.
char *key_of_path(const Workspace *workspace, const char *path);

Document *document_open(Workspace *workspace, const char *uri);
void document_close(Workspace *workspace, Document *document);
void document_free(Document *document);

// Puts `text`, a JSON string, in place of `range`, or of everything if that is NULL.
void document_change(Workspace *workspace, Document *document, const json_t *range,
                     const json_t *text);

// A number that changes when the file's text does, in the editor or on disk; 0 if there is none.
uint64_t file_stamp(const Workspace *workspace, const char *key);

// The editor's text of a file, or else the one on disk.
Source *file_read(const Workspace *workspace, const char *key, const char *path, GError **error);

// importers.c

enum { MAX_SURVEYED_ENTRIES = 50000, SURVEYED_PARENT_FOLDERS = 2 };

GHashTable *importers_new(void);

// Looks for files that import others: under the editor's folders, and beside and above open files.
void importers_survey(Workspace *workspace);

// Takes a file's imports from a tree that has just been parsed.
void importers_update(Workspace *workspace, const char *key, const char *path, const Tree *tree);

// The paths of the main files that import this one, directly or not, sorted. The caller frees it.
GPtrArray *importers_find(const Workspace *workspace, const char *key);

// workspace.c

bool is_named_as_sheet(const char *path);

Workspace workspace_new(Arena *owner, Run *run);

// Compiles what has changed, and forgets the models that no open document belongs to.
void workspace_refresh(Workspace *workspace);

// The models that a file belongs to: those that import it, or else its own; for a sheet, the loaded
// ones that read it. There are none if it cannot be read. The caller frees the array; the models
// last until the next refresh.
GPtrArray *workspace_analyses(Workspace *workspace, const char *key, const char *path);

// The same model with other texts (a GString by key) for some files.
Analysis *analysis_variant(const Workspace *workspace, const Analysis *analysis, GHashTable *texts);

void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

// NULL if the model has no such file.
File *analysis_file(const Analysis *analysis, const char *key);

static inline File *analysis_file_at(const Analysis *analysis, Span span) {
  return &analysis->files[span.source->rank];
}

// By a statement's `name`: the node that it declares; the first, for one in a template or loop; and
// for a rubric, a node that uses it. NULL if there is none.
const Node *analysis_node(Analysis *analysis, const Expr *name);

// How many nodes a statement in a template or loop declares; 0 for any other.
int analysis_count(Analysis *analysis, const Stmt *stmt);
