#ifndef TIA_INPUTS_OBSERVERS_H
#define TIA_INPUTS_OBSERVERS_H

/* The values of facts, kind by kind. Others ask tia_live_observe(), which remembers them. */

#include "inputs/live.h"

/* files.c */
TiaDigest tia_observe_read(TiaLive *live, const char *path);
TiaDigest tia_observe_probe(TiaLive *live, const char *path);
TiaDigest tia_observe_list(TiaLive *live, const char *path);
TiaDigest tia_observe_module(TiaLive *live, const char *stem);
/* What a tree would hold for this file, were it committed as it is. */
TiaDigest tia_observe_disk(const char *absolute);

/* pytest-config.c */
TiaDigest tia_observe_config(TiaLive *live, const char *path);

/* spelling.c */
gboolean tia_observe_spelling(TiaLive *live, const TiaOutsiders *outsiders, const char *name);
void tia_corpus_free(TiaCorpus *corpus);

/* checkout.c */
TiaDigest tia_observe_checkout(const TiaLive *live, const char *part);

/* lines.c */
TiaDigest tia_observe_line(TiaLive *live, const char *key);

/* pins.c: see TiaWorld. */
void tia_find_decided(TiaLive *live, const char *path, const GArray *facts, gboolean *is_decided);

/* variables.c */
TiaDigest tia_observe_variable(const TiaLive *live, const char *name);

#endif
