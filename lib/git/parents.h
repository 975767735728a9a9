#ifndef TIA_GIT_PARENTS_H
#define TIA_GIT_PARENTS_H

#include "git/repo.h"

/* The parents that a commit names, also those that a shallow clone lacks. Never NULL. */
GStrv tia_commit_parents(const TiaRepo *repo, const char *commit);

#endif
