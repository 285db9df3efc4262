#include "base/stream.h"

#include "base/pipeline.h"

#include <errno.h>

enum { FIRST_BUFFER_SIZE = 1000, FEW_PIECES = 2 };

typedef struct {
  size_t piece;
  GString *text;
} Slot;

typedef struct {
  const Run *run;
  OutFile *file;
  PieceWriter writer;
  const void *context;
  size_t count, next;
  Slot *slots;
} Stream;

static bool take(void *context, size_t slot) {
  Stream *stream = context;
  return (stream->slots[slot].piece = stream->next++) < stream->count;
}

static void make(void *context, size_t index) {
  const Stream *stream = context;
  Slot *slot = &stream->slots[index];
  stream->writer(stream->context, slot->piece, slot->text);
}

static bool deliver(void *context, size_t slot) {
  const Stream *stream = context;
  if (run_is_cancelled(stream->run))
    stream->file->cause = ECANCELED;
  outfile_drain(stream->file, stream->slots[slot].text);
  return !stream->file->cause;
}

void stream_pieces(Run *run, OutFile *file, size_t count, PieceWriter writer, const void *context) {
  int threads = count <= FEW_PIECES ? 1 : run_threads(run);
  int spare = threads > 1 ? threads : 0;
  Stream stream = {run, file, writer, context, count, 0, g_new0(Slot, (size_t)(threads + spare))};
  for (int i = 0; i < threads + spare; i++)
    stream.slots[i].text = g_string_sized_new(FIRST_BUFFER_SIZE);
  pipeline_run(run, &(Pipeline){&stream, threads, spare, take, make, deliver});
  for (int i = 0; i < threads + spare; i++)
    g_string_free(stream.slots[i].text, TRUE);
  g_free(stream.slots);
}
