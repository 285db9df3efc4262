// The formats of `pnet build`. Each one plans its files, and writes them when the folder is ready.
#pragma once

#include "base/number.h"
#include "base/outfile.h"
#include "base/run.h"
#include "runtime/model/model.h"

enum { SE_DIGITS = 4 }; // as many as a calibration sheet keeps

typedef struct Export Export;

// Small files are written side by side, so this may run on any thread.
typedef void (*FileWriter)(const Export *export, const void *data, OutFile *file);

typedef struct {
  const char *name; // within the output folder
  size_t cells;     // its share of the work
  FileWriter write;
  const void *data;
  bool is_network; // as its format says
} PlannedFile;

struct Export {
  Run *run; // planning adds to its diagnostics; after an error nothing is written
  const Model *model;
  int digits;

  Arena arena;           // for names and whatever else a plan needs
  GArray *files;         // of PlannedFile
  const char *subfolder; // that some of them lie in, with its slash; or NULL
  _Atomic size_t cells_done;
  size_t cells;
};

typedef struct {
  const char *name;
  void (*plan)(Export *export);

  // For a format with one file a node or task, else NULL: whether `file` has the form of one.
  // An earlier build's file of that form is removed once the format's plan no longer has it.
  bool (*is_part)(const Model *model, const char *file);

  // People go on to work on such files in other programs, so one that has changed is kept.
  bool is_network;

  bool has_parameters; // it needs the model's table of them
} Format;

// After the model's name and a dot. So it has the form of a frame of a task's node.
#define PARAMS_EXTENSION "params.csv"

// Appends each of several texts.
#define APPEND(out, ...) append_texts(out, (const char *const[]){__VA_ARGS__, NULL})
void append_texts(GString *out, const char *const *texts);

// The same, straight to a file.
#define WRITE(file, ...) write_texts(file, (const char *const[]){__VA_ARGS__, NULL})
void write_texts(OutFile *file, const char *const *texts);

// A whole number as one of those texts.
#define WHOLE(number) number_text(number, NUMBER_DEFAULT_DIGITS).text

// Appends a number, with the format's own word for infinity.
void append_number_or(GString *out, double value, int digits, const char *infinity);

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

// Appends a line with one element of text, or nothing for a NULL text.
void xml_element(GString *out, const char *indent, const char *tag, const char *text);

extern const Format *const formats[];
extern const int n_formats;

Export *export_new(Arena *owner, Run *run, const Model *model, int digits);

// Plans the files of one format, which calls the next two.
void export_add(Export *export, const Format *format);
void export_plan(Export *export, PlannedFile file);

// Plans `MODEL.EXTENSION`, one file with all tables, and returns its name.
const char *export_plan_whole(Export *export, const char *extension, FileWriter write,
                              const void *data);

// Writers call this as they go, for the progress bar.
void export_advance(const Export *export, size_t cells);
