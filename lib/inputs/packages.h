#ifndef TIA_INPUTS_PACKAGES_H
#define TIA_INPUTS_PACKAGES_H

#include "base/digest.h"
#include "base/json.h"

/* What the directories of an import path offer. The inventory is JSON so that it can be cached. */
json_t *tia_packages_inventory(const GPtrArray *dirs, const char *root);
/* Changes whenever the inventory would. It costs one stat() for each distribution. */
TiaDigest tia_packages_stamp(const GPtrArray *dirs);
TiaDigest tia_stat_stamp(const char *path);

/* For a top-level import name, "NAME.dist-info" for a distribution's metadata, or
 * "entry_points.txt" for those of all. With TIA_NAMESAKE, of the name's files and not their
 * content. */
TiaDigest tia_packages_digest(const json_t *inventory, const char *name);
/* Of the distributions that bring plugins for pytest. */
TiaDigest tia_packages_plugins(const json_t *inventory);
/* An array of the metadata directories of the distributions behind a top-level name, or NULL. */
const json_t *tia_packages_owners(const json_t *inventory, const char *name);
/* No distribution vouches for its files, so each has to be looked at. */
gboolean tia_packages_is_loose(const json_t *inventory, const char *name);
/* It was copied from the project's own sources when it was installed. */
gboolean tia_packages_is_copy(const json_t *inventory, const char *name);

#endif
