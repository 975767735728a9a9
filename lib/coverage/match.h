#ifndef TIA_COVERAGE_MATCH_H
#define TIA_COVERAGE_MATCH_H

#include "git/tree.h"

/* Finds the files of a tree that the paths in a report stand for. */
typedef struct TiaMatcher TiaMatcher;

/* Borrows both arguments. */
TiaMatcher *tia_matcher_new(const TiaRepo *repo, const TiaTree *tree);
void tia_matcher_free(TiaMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaMatcher, tia_matcher_free)

typedef struct {
	const TiaTreeEntry *entry; /* NULL if nothing fits */
	const TiaTreeEntry *rival; /* another that fits as well, or NULL */
	guint strength;		   /* grows with the length of the common tail */
} TiaMatch;

/* The strength of a match that rests on the name of the file alone. */
#define TIA_MATCH_BY_NAME 3U

/* `sources` are directories that the path may be relative to, or NULL. */
TiaMatch tia_matcher_find(const TiaMatcher *matcher, const char *path, const GPtrArray *sources);

/* A test's id from the root, as pytest gives it. If its file is not found, a copy of `name`. */
char *tia_matcher_name_test(const TiaMatcher *matcher, const char *name);

#endif
