#ifndef TIA_FUZZ_H
#define TIA_FUZZ_H

#include "inputs/snapshot.h"
#include "map/map.h"

/* The targets. Each aborts if its reader breaks a promise. */
void fuzz_map(GBytes *input);
void fuzz_log(GBytes *input);
void fuzz_outline(GBytes *input);
void fuzz_outline_cache(GBytes *input);
void fuzz_coverage_note(GBytes *input);
void fuzz_coverage_report(GBytes *input);

/* The project in the current directory, with nothing remembered of earlier inputs. Borrowed. */
TiaSnapshot *fuzz_snapshot(void);
/* A directory of this process's own, outside the project. */
const char *fuzz_scratch(void);
void fuzz_write(const char *path, const void *data, gsize length);

/* Does with a map what the commands do: plans, reports, merges and stores. */
void fuzz_use_map(const TiaMap *map);

#endif
