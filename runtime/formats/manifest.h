// The record, in an output folder, of which source wrote which file.
//
// After the line "pnet-manifest 1" come lines "source PATH", each followed by its lines "file
// NAME". A backslash and control characters are escaped as in C.
#pragma once

#include "runtime/base/arena.h"

#include <stdbool.h>

#define MANIFEST_NAME ".pnet-manifest"

typedef struct {
  const char *file;
  const char *source; // NULL once the file is no one's
} ManifestEntry;

typedef struct {
  Arena arena;
  GPtrArray *entries; // of ManifestEntry, in the order of the file
  GHashTable *by_file;
} Manifest;

// A folder without a manifest has an empty one. Call manifest_free whatever the result.
bool manifest_read(Manifest *manifest, const char *folder, GError **error);
bool manifest_write(const Manifest *manifest, const char *folder, GError **error);
void manifest_free(Manifest *manifest);

// The source that wrote `file`, or NULL.
const char *manifest_owner(const Manifest *manifest, const char *file);

// Both strings must outlive the manifest.
void manifest_assign(Manifest *manifest, const char *file, const char *source);
