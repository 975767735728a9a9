#ifndef TIA_GIT_IGNORED_H
#define TIA_GIT_IGNORED_H

#include "git/repo.h"

/*
 * Gives the checkout at `root` the ignored files of `origin`: built extensions, generated modules,
 * local data. They are copied, so that tests cannot harm them; but virtual environments and
 * whatever is large are linked.
 */
gboolean tia_ignored_lend(const TiaRepo *origin, const char *root, GError **error);

#endif
