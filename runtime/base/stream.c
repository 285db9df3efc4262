// A thread parks its finished piece and takes the next; whoever finds the piece that is due writes
// it. So no thread waits for another's turn, and none spins while its neighbour has lost the core.
#include "runtime/base/stream.h"

#include <omp.h>

enum { FIRST_BUFFER_SIZE = 1000, SLOTS_A_THREAD = 2 };

typedef struct {
  GString *text;
  bool finished;
} Slot;

typedef struct {
  OutFile *file;
  PieceWriter writer;
  const void *context;
  Slot *slots; // piece p uses slot p % n_slots
  size_t n_slots;

  GMutex lock; // guards the rest, and the slots' `finished`
  GCond slot_freed;
  size_t count, taken, written;
  bool writing;
} Stream;

// These two are called with the lock held, and release it while they work.

static void make_piece(Stream *stream) {
  size_t piece = stream->taken++;
  Slot *slot = &stream->slots[piece % stream->n_slots];
  g_mutex_unlock(&stream->lock);
  if (!slot->text)
    slot->text = g_string_sized_new(FIRST_BUFFER_SIZE);
  stream->writer(stream->context, piece, slot->text);
  g_mutex_lock(&stream->lock);
  slot->finished = true;
}

static void write_piece(Stream *stream, Slot *slot) {
  stream->writing = true;
  g_mutex_unlock(&stream->lock);
  outfile_drain(stream->file, slot->text);
  g_mutex_lock(&stream->lock);
  stream->writing = slot->finished = false;
  stream->written++;
  if (stream->file->cause)
    stream->count = stream->taken;
  g_cond_broadcast(&stream->slot_freed);
}

static void work(Stream *stream) {
  g_mutex_lock(&stream->lock);
  while (stream->written < stream->count) {
    Slot *due = &stream->slots[stream->written % stream->n_slots];
    if (due->finished && !stream->writing)
      write_piece(stream, due);
    else if (stream->taken < MIN(stream->count, stream->written + stream->n_slots))
      make_piece(stream);
    else
      g_cond_wait(&stream->slot_freed, &stream->lock);
  }
  g_mutex_unlock(&stream->lock);
}

void stream_pieces(OutFile *file, size_t count, PieceWriter writer, const void *context) {
  if (count < 3 || omp_in_parallel() || omp_get_max_threads() == 1) {
    g_autoptr(GString) text = g_string_sized_new(FIRST_BUFFER_SIZE);
    for (size_t piece = 0; piece < count && !file->cause; piece++) {
      writer(context, piece, text);
      outfile_drain(file, text);
    }
    return;
  }
  Stream stream = {file, writer, context, .count = count};
  stream.n_slots = SLOTS_A_THREAD * (size_t)omp_get_max_threads();
  stream.slots = g_new0(Slot, stream.n_slots);
#pragma omp parallel
  work(&stream);
  for (size_t i = 0; i < stream.n_slots; i++)
    if (stream.slots[i].text)
      g_string_free(stream.slots[i].text, TRUE);
  g_free(stream.slots);
  g_mutex_clear(&stream.lock);
  g_cond_clear(&stream.slot_freed);
}
