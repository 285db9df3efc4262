// What GLib's arrays lack.
#pragma once

#include <glib.h>

// Items gathered by key, in the order in which the keys first came.
typedef struct {
  GPtrArray *keys;
  GPtrArray *lists; // a GPtrArray for each key
  GHashTable *by_key;
} Buckets;

Buckets buckets_new(void);
void buckets_clear(Buckets *buckets);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buckets, buckets_clear)

// Copies the key, and returns its list.
GPtrArray *buckets_add(Buckets *buckets, const char *key, const void *item);

// Sorts the items and keeps the first of equal ones. Returns how many are left.
guint sort_unique(void *items, guint count, size_t size, GCompareFunc compare);

// Like bsearch, but gives the index of the first item that is not below `key`, or else `count`.
size_t sorted_place(const void *key, const void *items, size_t count, size_t size,
                    GCompareFunc compare);

// For sorting an array of strings.
int compare_texts(const void *a, const void *b);
