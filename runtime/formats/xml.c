#include "runtime/formats/xml.h"

#include "runtime/base/text.h"
#include "runtime/formats/format.h"

void xml_element(GString *out, const char *indent, const char *tag, const char *text) {
  if (!text)
    return;
  APPEND(out, indent, "<", tag, ">");
  text_append_xml(out, text);
  APPEND(out, "</", tag, ">\n");
}
