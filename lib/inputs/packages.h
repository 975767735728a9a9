#ifndef TIA_INPUTS_PACKAGES_H
#define TIA_INPUTS_PACKAGES_H

#include "base/digest.h"
#include "base/json.h"

/*
 * The libraries in the directories of an import path. This inventory is JSON so that it can be
 * cached.
 */
json_t *tia_packages_inventory(const GPtrArray *dirs, const char *root);
/* Changes whenever the inventory would. It costs one stat() for each distribution. */
TiaDigest tia_packages_stamp(const GPtrArray *dirs);
TiaDigest tia_stat_stamp(const char *path);

/*
 * `name` is one of: a top-level import name; "NAME.dist-info" for a distribution's metadata;
 * "entry_points.txt" for the entry points of all; or a top-level name and TIA_NAMESAKE, for which
 * files have that name, whatever they hold.
 */
TiaDigest tia_packages_digest(const json_t *inventory, const char *name);
/* Of the distributions that bring plugins for pytest. */
TiaDigest tia_packages_plugins(const json_t *inventory);
/* An array of the metadata directories of the distributions behind a top-level name, or NULL. */
const json_t *tia_packages_owners(const json_t *inventory, const char *name);
/* Whether no distribution lists a module's files, so that each has to be read. */
gboolean tia_packages_is_loose(const json_t *inventory, const char *name);
/* Whether it is the project itself, installed as a copy and not as editable. */
gboolean tia_packages_is_copy(const json_t *inventory, const char *name);

#endif
