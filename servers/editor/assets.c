#include "servers/editor/assets.h"

#include "base/text.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/report.h"

EMBED_TEXT(editor_page, "servers/editor/page/index.html");
EMBED_TEXT(editor_style, "servers/editor/page/editor.css");
EMBED_TEXT(editor_main, "servers/editor/page/main.js");
EMBED_TEXT(editor_api, "servers/editor/page/api.js");
EMBED_TEXT(editor_dom, "servers/editor/page/dom.js");
EMBED_TEXT(editor_patch, "servers/editor/page/patch.js");
EMBED_TEXT(editor_controls, "servers/editor/page/controls.js");
EMBED_TEXT(editor_typing, "servers/editor/page/typing.js");
EMBED_TEXT(editor_clashes, "servers/editor/page/clashes.js");

#define CSS "text/css; charset=utf-8"
#define SCRIPT "text/javascript; charset=utf-8"

static const Asset assets[] = {
    {"", "text/html; charset=utf-8", editor_page},
    {"page.css", CSS, page_style},
    {"editor.css", CSS, editor_style},
    {"main.js", SCRIPT, editor_main},
    {"api.js", SCRIPT, editor_api},
    {"dom.js", SCRIPT, editor_dom},
    {"patch.js", SCRIPT, editor_patch},
    {"controls.js", SCRIPT, editor_controls},
    {"typing.js", SCRIPT, editor_typing},
    {"clashes.js", SCRIPT, editor_clashes},
};

const Asset *asset_find(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
    if (text_equal(assets[i].name, name))
      return &assets[i];
  return NULL;
}
