#include "base/lists.h"

#include <string.h>

Buckets buckets_new(void) {
  return (Buckets){g_ptr_array_new_with_free_func(g_free),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                   g_hash_table_new(g_str_hash, g_str_equal)};
}

void buckets_clear(Buckets *buckets) {
  g_hash_table_unref(buckets->by_key);
  g_ptr_array_unref(buckets->lists);
  g_ptr_array_unref(buckets->keys);
}

GPtrArray *buckets_add(Buckets *buckets, const char *key, const void *item) {
  GPtrArray *list = g_hash_table_lookup(buckets->by_key, key);
  if (!list) {
    char *copy = g_strdup(key);
    g_ptr_array_add(buckets->keys, copy);
    g_ptr_array_add(buckets->lists, list = g_ptr_array_new());
    g_hash_table_insert(buckets->by_key, copy, list);
  }
  g_ptr_array_add(list, (void *)item);
  return list;
}

guint sort_unique(void *items, guint count, size_t size, GCompareFunc compare) {
  g_qsort_with_data(items, (int)count, size, (GCompareDataFunc)(void (*)(void))compare, NULL);
  char *bytes = items;
  guint kept = 0;
  for (guint i = 0; i < count; i++)
    if (kept == 0 || compare(bytes + (kept - 1) * size, bytes + i * size) != 0)
      memmove(bytes + kept++ * size, bytes + i * size, size);
  return kept;
}

size_t sorted_place(const void *key, const void *items, size_t count, size_t size,
                    GCompareFunc compare) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (compare((const char *)items + middle * size, key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

int compare_texts(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}
