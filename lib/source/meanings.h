#ifndef TIA_SOURCE_MEANINGS_H
#define TIA_SOURCE_MEANINGS_H

#include "source/syntax.h"

/* What the names in a file stand for, as far as the file's own imports tell. */

/* The functions below work on the nodes of `module` while the result lives. */
TiaMeanings *tia_meanings_attach(TiaNode *module);
void tia_meanings_free(TiaMeanings *meanings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaMeanings, tia_meanings_free)

/*
 * Whether a dotted name is sure to be one of `names`, such as "typing.cast" or "builtins.list".
 * Only this may let a test be skipped. Both accept NULL.
 */
gboolean tia_node_means(const TiaNode *node, const char *const *names);
/* Whether a name or a call of it ends in one of `words`, as it is written or as it was imported. */
gboolean tia_node_may_mean(const TiaNode *node, const char *const *words);

/* Whether a block is the one that `if TYPE_CHECKING:` guards. */
gboolean tia_node_is_for_type_checkers(const TiaNode *block);

#endif
