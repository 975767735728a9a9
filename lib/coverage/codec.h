#ifndef TIA_COVERAGE_CODEC_H
#define TIA_COVERAGE_CODEC_H

#include "coverage/coverage.h"

/* The stored form of coverage. Its commit is not part of it. */

GBytes *tia_coverage_encode(const TiaCoverage *coverage, GError **error);
/* A message starts with a verb, as in "is damaged". */
TiaCoverage *tia_coverage_decode(GBytes *bytes, GError **error);
/* Reads only the summary that it starts with. */
gboolean tia_coverage_decode_totals(GBytes *bytes, TiaCoverageTotals *totals, gboolean *has_edits);

#endif
