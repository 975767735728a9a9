#ifndef TIA_COVERAGE_ASK_H
#define TIA_COVERAGE_ASK_H

#include "inputs/snapshot.h"

/*
 * What coverage.py of that version (major * 100 + minor; 0 for any) leaves out under the settings
 * of a tree: "excluded", an array of regexes, and "omitted", an object whose keys are paths from
 * tia.directory. NULL if neither the project's Python nor tia.python has it, or if it fails.
 */
json_t *tia_ask_coverage_py(TiaSnapshot *snapshot, guint version);

#endif
