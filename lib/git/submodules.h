#ifndef TIA_GIT_SUBMODULES_H
#define TIA_GIT_SUBMODULES_H

#include "git/tree.h"

/* The paths of a commit's submodules that are checked out with other content. It borrows them. */
GPtrArray *tia_submodules_differing(const TiaRepo *repo, const TiaTree *tree);

#endif
