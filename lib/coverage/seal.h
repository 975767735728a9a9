#ifndef TIA_COVERAGE_SEAL_H
#define TIA_COVERAGE_SEAL_H

#include "coverage/coverage.h"
#include "inputs/project.h"
#include "map/map.h"

/*
 * In a coverage note, a token (see git/key.h) stands for whatever its commit does not show:
 *
 *   the path of a report or of an untracked file    TOKEN, or TOKEN.py for code
 *   the id of a blob that is not committed          TOKEN
 *   a test                                          PATH::NAMES[TOKEN], PATH::TOKEN or TOKEN
 */

/*
 * Makes it fit to leave this machine. `map`, which may be NULL, can show that ids are public. If
 * the clone lacks the commit, HEAD's files say which names are public.
 */
void tia_coverage_seal(TiaCoverage *coverage, TiaProject *project, const TiaMap *map);

/*
 * Restores what this clone has sealed, and what its key can match in the work tree or in later
 * commits. What stays a token counts as changed.
 */
void tia_coverage_unseal(TiaCoverage *coverage, TiaProject *project);

#endif
