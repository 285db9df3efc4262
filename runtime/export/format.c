// The list of formats.
#include "runtime/export/format.h"

extern const Format format_csv, format_json, format_params, format_dne, format_spokes, format_bif,
    format_xmlbif, format_net, format_xdsl;

const Format *const formats[] = {&format_csv,    &format_json,   &format_params,
                                 &format_dne,    &format_spokes, &format_bif,
                                 &format_xmlbif, &format_net,    &format_xdsl};
const int n_formats = G_N_ELEMENTS(formats);
