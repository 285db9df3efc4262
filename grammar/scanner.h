// For the flex scanners, which would otherwise exit when memory runs out.
#pragma once

#include <glib.h>
#include <stdio.h>

// They never echo, and R's check of a package takes any mention of stdout for printing.
#undef stdout
#define stdout NULL

#define YY_FATAL_ERROR(message)                                                                    \
  do {                                                                                             \
    (void)yy_fatal_error;                                                                          \
    g_error("%s", message);                                                                        \
  } while (0)

#define DEFINE_SCANNER_MEMORY                                                                      \
  void *yyalloc(size_t size, G_GNUC_UNUSED void *scanner) {                                        \
    return g_malloc(size);                                                                         \
  }                                                                                                \
  void *yyrealloc(void *old, size_t size, G_GNUC_UNUSED void *scanner) {                           \
    return g_realloc(old, size);                                                                   \
  }                                                                                                \
  void yyfree(void *memory, G_GNUC_UNUSED void *scanner) {                                         \
    g_free(memory);                                                                                \
  }
