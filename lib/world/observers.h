#ifndef TIA_WORLD_OBSERVERS_H
#define TIA_WORLD_OBSERVERS_H

/* The values of facts, kind by kind. Others ask tia_live_observe(), which remembers them. */

#include "world/live.h"

/* files.c */
TiaDigest tia_observe_read(TiaLive *live, const char *path);
TiaDigest tia_observe_probe(TiaLive *live, const char *path);
TiaDigest tia_observe_list(TiaLive *live, const char *path);
TiaDigest tia_observe_module(TiaLive *live, const char *stem);
/* What a tree would hold for this file, were it committed as it is. */
TiaDigest tia_observe_disk(const char *absolute);

/* pytest-config.c */
TiaDigest tia_observe_config(TiaLive *live, const char *path);

/* variables.c */
TiaDigest tia_observe_variable(const TiaLive *live, const char *name);

#endif
