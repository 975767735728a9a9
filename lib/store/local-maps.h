#ifndef TIA_STORE_LOCAL_MAPS_H
#define TIA_STORE_LOCAL_MAPS_H

#include "git/tree.h"
#include "inputs/database.h"
#include "map/map.h"

/* One of the recent local maps. */
typedef struct {
	gint64 id;
	char head[65];	/* the commit that was checked out when it was stored */
	char notes[65]; /* the tip of the profile's notes then, or "" */
	guint distance; /* how far its files are from those asked about */
	gboolean is_newest;
} TiaKeptMap;

/* A manifest is a compact list of the files of a tree or a map, with their versions. */
GBytes *tia_manifest_of_tree(const TiaTree *tree);
GBytes *tia_manifest_of_map(const TiaMap *map);
/* How many versions of files only one of them has. */
guint tia_manifest_distance(GBytes *a, GBytes *b);

/* Replaces a map of the same files and environment, and drops the oldest. */
void tia_maps_keep(TiaDatabase *database, const char *profile, const TiaMap *map, const char *head,
		   const char *notes);
/* Makes it the newest, for a work tree that has come back to its files. It gets another id. */
void tia_maps_touch(TiaDatabase *database, const TiaKeptMap *kept);
/* An array of TiaKeptMap: the nearest to `manifest` first, and of equals the newest. */
GArray *tia_maps_list(TiaDatabase *database, const char *profile, GBytes *manifest);
/* NULL if it is gone or damaged. */
TiaMap *tia_maps_load(TiaDatabase *database, gint64 id, gsize *size);

#endif
