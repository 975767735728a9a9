#ifndef TIA_STORE_PRIVATE_EDITS_H
#define TIA_STORE_PRIVATE_EDITS_H

#include "git/tree.h"
#include "map/map.h"

/* What a file of a commit holds, or "" if that cannot be read. */
char *tia_committed_text(TiaRepo *repo, const TiaTreeEntry *entry);

/* The words that uncommitted edits have added to tracked files. */
typedef struct TiaEditedText TiaEditedText;

/* Borrows both arguments. */
TiaEditedText *tia_edited_text_new(TiaRepo *repo, const TiaTree *commit);
void tia_edited_text_free(TiaEditedText *edited);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaEditedText, tia_edited_text_free)

/* Does nothing for a file that the commit lacks. */
void tia_edited_text_add(TiaEditedText *edited, const char *path);
/* Adds the modules that `map` saw with an edit. Returns whether there is any. */
gboolean tia_edited_text_add_modules(TiaEditedText *edited, const TiaMap *map);
gboolean tia_edited_text_occurs_in(const TiaEditedText *edited, const char *text);

#endif
