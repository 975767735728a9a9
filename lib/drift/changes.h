#ifndef TIA_DRIFT_CHANGES_H
#define TIA_DRIFT_CHANGES_H

#include "source/outline.h"

typedef enum {
	TIA_DRIFT_ADDED,
	TIA_DRIFT_REMOVED,
	TIA_DRIFT_RESIGNED, /* its parameters have changed, and perhaps its body */
	TIA_DRIFT_EDITED,
} TiaDriftChangeKind;

/* A changed function. Inner ones count as part of the outer, and a property's parts as one. */
typedef struct {
	char *path;
	char *label;
	guint line; /* in the newer version, if that has it */
	TiaDriftChangeKind kind;
} TiaDriftChange;

typedef struct {
	GPtrArray *functions; /* TiaDriftChange */
	GHashTable *places;   /* the set of places that differ; see recording.h */
} TiaDriftChanges;

TiaDriftChanges *tia_drift_changes_new(void);
void tia_drift_changes_free(TiaDriftChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftChanges, tia_drift_changes_free)

/* Adds how two versions of a Python source differ. An absent one is empty. */
void tia_drift_changes_add_source(TiaDriftChanges *changes, const char *path, GBytes *before,
				  GBytes *after);
/* Adds that a file has changed as a whole. */
void tia_drift_changes_add_file(TiaDriftChanges *changes, const char *path);

/* The label of the function that a line is in, or NULL. */
char *tia_drift_label_at(const TiaOutline *outline, guint line);

/* Whether the path or the label has a part with a leading underscore, special names aside. */
gboolean tia_drift_is_private(const char *path, const char *label);

#endif
