#include "runtime/plots/report.h"

#include "base/stream.h"
#include "base/text.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/section_quality.h"
#include "runtime/plots/sections.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

#include <zlib.h>

EMBED_TEXT(page_style, "runtime/plots/page.css");
EMBED_TEXT(report_style, "runtime/plots/report.css");
EMBED_TEXT(quality_style, "runtime/plots/quality.css");
EMBED_TEXT(report_script, "runtime/plots/report.js");
EMBED_TEXT(network_script, "runtime/plots/network.js");
EMBED_TEXT(report_guide, "runtime/plots/guide.html");

// A browser takes too long over the cards of more than MOST_PLAIN_NODES. They are then packed, and
// the page's script unpacks those that it shows.
enum { MOST_PLAIN_NODES = 1000, PIECE_NODES = 16 };

typedef enum {
  CHAPTER_GROUPS,
  CHAPTER_SKILLS,
  CHAPTER_ITEMS,
  CHAPTER_TASKS,
  CHAPTER_COUNT
} Chapter;

static const struct {
  const char *id, *heading;
} chapters[CHAPTER_COUNT] = {{"part-groups", "Groups"},
                             {"part-skills", "Skills"},
                             {"part-items", "Items"},
                             {"part-tasks", "Tasks"}};

typedef struct {
  const Report *report;
  GPtrArray *nodes[CHAPTER_COUNT];
  Chapter chapter;    // the one being written
  GString **warnings; // for each node: markup, or NULL
  GPtrArray **items;  // for each node: the items that depend on it, or NULL
  int n_items, n_groups;
  bool packed;
  Arena *arena;
} Page;

static void open_section(GString *out, const char *id, const char *heading, bool searched) {
  markup(out, "<section id=\"%m\" class=\"%m\"><h2>%m</h2>\n", id,
         searched ? "searched" : "overview", heading);
}

static void append_navigation(GString *out, const Page *page) {
  const Report *report = page->report;
  markup(out, "<nav><div>");
  if (report->findings)
    section_quality_links(out, report->findings);
  markup(out,
         "<a href=\"#part-guide\">Guide</a>%m<a "
         "href=\"#part-network\">Network</a>%m%m",
         report->warnings->count ? "<a href=\"#part-warnings\">Warnings</a>" : "",
         page->n_items ? "<a href=\"#part-qmatrix\">Q-matrix</a>" : "",
         report->rubrics->len ? "<a href=\"#part-rubrics\">Rubrics</a>" : "");
  for (Chapter chapter = 0; chapter < CHAPTER_COUNT; chapter++)
    if (page->nodes[chapter]->len)
      markup(out, "<a href=\"#%m\">%m</a>", chapters[chapter].id, chapters[chapter].heading);
  markup(out, "<output id=\"find-count\"></output><input id=\"find-text\" type=\"search\" "
              "placeholder=\"Search by name\" aria-label=\"Search by name\"></div></nav>\n");
}

static void append_top(GString *out, const Page *page) {
  const Model *model = page->report->model;
  markup(out,
         "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
         "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
         "<title>%s</title>\n<style>\n%m%m%m</style></head><body%m>\n",
         model->title ?: model->name, page_style, report_style,
         page->report->findings ? quality_style : "",
         colour_needs_paper(page->report->colour) ? " class=\"paper\"" : "");
  append_navigation(out, page);
  if (page->packed)
    markup(out, "<noscript>The report on a model this large needs JavaScript.</noscript>");
  markup(out, "<main%m><header><p class=\"faint\">Assessment model %s</p><h1>%s</h1>",
         page->packed ? " class=\"packed\" hidden" : "", model->title ? model->name : "",
         model->title ?: model->name);
  if (model->description)
    markup(out, "<p class=\"description\">%s</p>", model->description);
  const struct {
    const char *noun;
    size_t count;
  } counts[] = {{"group", (size_t)page->n_groups},
                {"skill", (size_t)(model->n_nodes - page->n_items - page->n_groups)},
                {"item", (size_t)page->n_items},
                {"task", (size_t)model->n_tasks},
                {"rubric", page->report->rubrics->len},
                {"warning", page->report->warnings->count}};
  markup(out, "<ul class=\"counts\">");
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
    if (counts[i].count || i == G_N_ELEMENTS(counts) - 1)
      markup(out, "<li><b>%z</b> %m%m", counts[i].count, counts[i].noun, plural(counts[i].count));
  markup(out, "</ul><p id=\"find-note\" class=\"message note\" hidden></p></header>\n");
}

// The guide explains the rules and links that the model uses, and no others.
static void append_guide(GString *out, const Model *model) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GString) rules = g_string_new(NULL);
  g_autoptr(GString) links = g_string_new(NULL);
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    if (node->link && g_hash_table_add(seen, (Link *)node->link))
      markup(links, "<dt id=\"link-%m\">%m<dd>%s.", node->link->name, node->link->name,
             node->link->summary);
    for (const Step *step = node->steps; step && step < node->steps + node->n_steps; step++)
      if (g_hash_table_add(seen, (Rule *)step->rule))
        markup(rules, "<dt>%s<dd>%s.", step->rule->name,
               step->rule->summary ?: "A formula of this model's own");
  }
  open_section(out, "part-guide", "How to read this", false);
  markup(out, "%m", report_guide);
  if (links->len)
    markup(out,
           "<div class=\"columns\"><div><h4>Rules in this model</h4><dl>%m</dl></div>"
           "<div><h4>Links in this model</h4><dl>%m</dl></div></div>",
           rules->str, links->str);
  markup(out, "</section>\n");
}

static void append_warning(GString *out, const Diagnostic *warning, const Node *link_to) {
  markup(out, "<div class=\"message warning\"><p>%s.", warning->message);
  if (link_to)
    markup(out, " <a href=\"#%s\">See %s</a>", link_to->name, link_to->name);
  if (warning->hint)
    markup(out, "<p class=\"hint\">For the author: %s", warning->hint);
  markup(out, "</div>\n");
}

static GString *messages_at(const Page *page, const Node *node) {
  GString **messages = &page->warnings[node->index];
  return *messages = *messages ?: arena_string(page->arena);
}

// Each finding stands again at its node.
static void append_findings(GString *out, const Page *page) {
  const ReportFindings *findings = page->report->findings;
  section_quality(out, findings, page->report->colour);
  for (guint i = 0; i < findings->list->len; i++) {
    const Finding *finding = &g_array_index(findings->list, Finding, i);
    if (finding->node)
      section_finding(messages_at(page, finding->node), finding, NULL);
  }
}

// Each warning stands in this list, and again at its node.
static void append_warnings(GString *out, Page *page) {
  const Diagnostics *warnings = page->report->warnings;
  if (!warnings->count)
    return;
  open_section(out, "part-warnings", "Warnings", false);
  for (size_t i = 0; i < warnings->count; i++) {
    const Node *node = page->report->warned[i];
    append_warning(out, warnings->items[i], node);
    if (node)
      append_warning(messages_at(page, node), warnings->items[i], NULL);
  }
  markup(out, "</section>\n");
}

static void append_structure(GString *out, const Page *page) {
  const Report *report = page->report;
  open_section(out, "part-network", "Network", false);
  if (report->network)
    markup(
        out,
        "<p>An arrow runs from a skill to what depends on it.</p><div class=\"picture\">%m</div>",
        report->network);
  else
    markup(out, "<p class=\"message note\">There is no picture here, because %s.</p>",
           report->network_lack);
  markup(out, "</section>\n");
  if (page->n_items) {
    open_section(out, "part-qmatrix", "Q-matrix", true);
    markup(out, "<p>Which skills each item draws on.</p>");
    section_qmatrix(out, report->model);
    markup(out, "</section>\n");
  }
  if (report->rubrics->len) {
    open_section(out, "part-rubrics", "Rubrics", true);
    markup(
        out,
        "<p>A rubric is a way of scoring that several items share. Each item puts its own skills "
        "into the roles named here, and may have numbers of its own.</p>");
    for (guint i = 0; i < report->rubrics->len; i++)
      section_rubric(out, report->rubrics->pdata[i]);
    markup(out, "</section>\n");
  }
}

// Deflated, in base 64.
static void append_pack(GString *out, const GString *cards) {
  enum { EFFORT = 3 }; // of 9; the usual 6 takes over twice as long, to save a fifth
  uLongf length = compressBound(cards->len);
  g_autofree Bytef *deflated = g_malloc(length);
  if (compress2(deflated, &length, (const Bytef *)cards->str, cards->len, EFFORT) != Z_OK)
    g_error("out of memory");
  g_autofree char *text = g_base64_encode(deflated, length);
  markup(out, "<script type=\"text/plain\" class=\"pack\">%m</script>\n", text);
}

// With a `pack`, the card is left empty, and its inside goes there, ended by a NUL.
static void append_card(GString *out, GString *pack, const Page *page, const Node *node) {
  const GString *warnings = page->warnings[node->index];
  markup(out, "<article id=\"%s\" data-find=\"", node->name);
  section_search_text(out, node);
  markup(out, "\">");
  section_node(pack ?: out, node, page->report->colour, page->items[node->index],
               warnings ? warnings->str : NULL);
  markup(out, "</article>\n");
  if (pack)
    g_string_append_c(pack, '\0');
}

static void write_nodes(const void *context, size_t piece, GString *out) {
  const Page *page = context;
  const Node *const *nodes = (const Node *const *)page->nodes[page->chapter]->pdata;
  size_t count = page->nodes[page->chapter]->len;
  g_autoptr(GString) pack = page->packed ? g_string_new(NULL) : NULL;
  for (size_t i = piece * PIECE_NODES; i < MIN(count, (piece + 1) * PIECE_NODES); i++) {
    const Task *task = nodes[i]->task;
    if (task && (i == 0 || nodes[i - 1]->task != task)) {
      markup(out, "<section id=\"task-%s\" class=\"searched\">", task->name);
      section_task_heading(out, task);
    }
    append_card(out, pack, page, nodes[i]);
    if (task && (i == count - 1 || nodes[i + 1]->task != task))
      markup(out, "</section>\n");
  }
  if (pack)
    append_pack(out, pack);
}

static void sort_into_chapters(Page *page) {
  static const Chapter by_kind[] = {
      [NODE_SKILL] = CHAPTER_SKILLS, [NODE_ITEM] = CHAPTER_ITEMS, [NODE_GROUP] = CHAPTER_GROUPS};
  const Model *model = page->report->model;
  for (Chapter chapter = 0; chapter < CHAPTER_COUNT; chapter++)
    page->nodes[chapter] = arena_list(page->arena);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    g_ptr_array_add(page->nodes[node->task ? CHAPTER_TASKS : by_kind[node->kind]], node);
    page->n_groups += node->kind == NODE_GROUP;
    page->n_items += node->kind == NODE_ITEM;
    for (int k = 0; node->kind == NODE_ITEM && k < node->n_parents; k++) {
      GPtrArray **items = &page->items[node->parents[k]->index];
      g_ptr_array_add(*items = *items ?: arena_list(page->arena), node);
    }
  }
}

void report_write(Run *run, const Report *report, OutFile *file) {
  int n_nodes = report->model->n_nodes;
  g_auto(Arena) arena = {0};
  GString *out = arena_string(&arena);
  Page page = {report, .warnings = ARENA_NEW(&arena, GString *, n_nodes),
               .items = ARENA_NEW(&arena, GPtrArray *, n_nodes),
               .packed = n_nodes > MOST_PLAIN_NODES, .arena = &arena};
  sort_into_chapters(&page);
  append_top(out, &page);
  if (report->findings)
    append_findings(out, &page);
  append_guide(out, report->model);
  append_warnings(out, &page);
  append_structure(out, &page);
  for (page.chapter = 0; page.chapter < CHAPTER_COUNT; page.chapter++) {
    const GPtrArray *nodes = page.nodes[page.chapter];
    if (!nodes->len)
      continue;
    open_section(out, chapters[page.chapter].id, chapters[page.chapter].heading, true);
    outfile_drain(file, out);
    stream_pieces(run, file, (nodes->len - 1) / PIECE_NODES + 1, write_nodes, &page);
    markup(out, "</section>\n");
  }
  markup(out, "</main><script>\n%m%m</script></body></html>\n", report_script, network_script);
  outfile_drain(file, out);
}
