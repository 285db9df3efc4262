#include "runtime/base/stream.h"

#include <omp.h>
#include <stdatomic.h>

enum { FIRST_BUFFER_SIZE = 1000 };

static void stream_serially(OutFile *file, size_t count, PieceWriter writer, const void *context) {
  g_autoptr(GString) text = g_string_sized_new(FIRST_BUFFER_SIZE);
  for (size_t piece = 0; piece < count && !file->cause; piece++) {
    writer(context, piece, text);
    outfile_drain(file, text);
  }
}

void stream_pieces(OutFile *file, size_t count, PieceWriter writer, const void *context) {
  if (count < 3 || omp_in_parallel()) {
    stream_serially(file, count, writer, context);
    return;
  }
  atomic_bool failed = false;
#pragma omp parallel
  {
    GString *text = g_string_sized_new(FIRST_BUFFER_SIZE);
#pragma omp for ordered schedule(dynamic)
    for (size_t piece = 0; piece < count; piece++) {
      if (!failed)
        writer(context, piece, text);
#pragma omp ordered
      {
        outfile_drain(file, text);
        failed = file->cause != 0;
      }
    }
    g_string_free(text, TRUE);
  }
}
