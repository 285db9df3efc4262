// Arrays of indices, which are never negative.
#pragma once

// For qsort and g_array_sort.
static inline int compare_indices(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

// In a forest that has each index's parent, where a root is its own. It shortens the path.
static inline int forest_root(int *forest, int index) {
  while (forest[index] != index)
    index = forest[index] = forest[forest[index]];
  return index;
}
