// The record, in an output folder, of which source wrote which file.
//
// After the line "pnet-manifest 2" come lines "source PATH", each followed by its lines "file
// NAME". A network file also has a line "sum CHECKSUM NAME". A backslash and control characters are
// escaped as in C. Version 1 is the same without sums.
//
// A file and the manifest cannot change in one step. So the sum of a file's new text is added at
// the manifest's end before the file is replaced, and both sums hold until the build has ended.
#pragma once

#include "base/checksum.h"
#include "base/run.h"

#define MANIFEST_NAME ".pnet-manifest"

typedef struct {
  const char *file;
  const char *source;        // NULL once the file is no one's
  uint64_t sum, earlier_sum; // or NO_CHECKSUM; the second only after a build that was cut short
} ManifestEntry;

typedef struct {
  Arena *arena;
  GPtrArray *entries; // of ManifestEntry, in the order of the file
  GHashTable *by_file;
} Manifest;

bool manifest_read(Manifest *manifest, Arena *arena, const char *folder, GError **error);
bool manifest_write(const Manifest *manifest, const char *folder, GError **error);

// Or NULL.
ManifestEntry *manifest_find(const Manifest *manifest, const char *file);

// Both strings must outlive the manifest.
ManifestEntry *manifest_assign(Manifest *manifest, const char *file, const char *source);

// Adds a sum to the manifest in the open `folder`, from any thread. Returns 0 or an errno.
int manifest_append_sum(int folder, const char *file, uint64_t sum);

enum { NETWORK_EDITED = -1 }; // which is no errno

// Gives the entry the one sum that its file has in the open `folder`, or none if that is gone or is
// no plain file. Returns 0, an errno, or NETWORK_EDITED if someone has changed the file since it
// was built. It may run for several files at once.
int inspect_network(Run *run, int folder, ManifestEntry *entry);
