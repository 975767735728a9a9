#ifndef TIA_INPUTS_OBSERVERS_H
#define TIA_INPUTS_OBSERVERS_H

/* The values of facts, kind by kind. Others ask tia_snapshot_observe(), which remembers them. */

#include "inputs/snapshot.h"

/* files.c */
TiaDigest tia_observe_read(TiaSnapshot *snapshot, const char *path);
TiaDigest tia_observe_probe(TiaSnapshot *snapshot, const char *path);
TiaDigest tia_observe_list(TiaSnapshot *snapshot, const char *path);
TiaDigest tia_observe_module(TiaSnapshot *snapshot, const char *stem);
/* What a tree would hold for this file, were it committed as it is. */
TiaDigest tia_observe_disk(const char *absolute);

/* pytest-config.c */
TiaDigest tia_observe_config(TiaSnapshot *snapshot, const char *path);

/* spelling.c */
gboolean tia_observe_spelling(TiaSnapshot *snapshot, const TiaOutsiders *outsiders,
			      const char *name);
void tia_corpus_free(TiaCorpus *corpus);

/* checkout.c */
TiaDigest tia_observe_checkout(const TiaSnapshot *snapshot, const char *part);

/* lines.c */
TiaDigest tia_observe_line(TiaSnapshot *snapshot, const char *key);

/* pins.c: see TiaInputs. */
void tia_find_decided(TiaSnapshot *snapshot, const char *path, const GArray *facts,
		      gboolean *is_decided);

/* variables.c */
TiaDigest tia_observe_variable(const TiaSnapshot *snapshot, const char *name);

#endif
