#ifndef TIA_SELECT_DIFFERENCES_H
#define TIA_SELECT_DIFFERENCES_H

/* The first step of selection: what differs between a map and the inputs. */

#include "select/cause.h"
#include "select/change.h"
#include "select/pairing.h"
#include "select/program.h"

/* What all steps go by. They borrow it, and add only causes. */
typedef struct {
	const TiaMap *map;
	TiaInputs *inputs;
	const TiaSettings *settings;
	TiaProgram *program;
	TiaCauses *causes;
} TiaGivens;

typedef struct {
	gboolean is_changed;
	gboolean is_gone;
	const TiaOutline
		*outline;    /* as it is now, for a changed file that ran as Python; or NULL */
	TiaPairing *pairing; /* of its units with the map's; likewise */
} TiaFileDifference;

typedef struct {
	TiaGivens given;
	GArray *changes; /* TiaChange, in order of path; also of files that the map lacks */
	TiaFileDifference *files; /* for each file of the map */
	TiaDigest *values;	  /* for each fact that is an observation: what it is now */
	const TiaCause **facts; /* for each fact: how it differs, unless a setting lets that pass */
	GPtrArray *caveats;	/* text for the user, about what was let pass */
} TiaDifferences;

TiaDifferences *tia_find_differences(TiaGivens given);
void tia_differences_free(TiaDifferences *differences);

static inline const TiaChange *tia_change_at(const TiaDifferences *differences, guint index)
{
	return &g_array_index(differences->changes, TiaChange, index);
}

/* For each fact of the environment, whether a change such as to a lock file may decide it. */
gboolean *tia_find_repinned(const TiaDifferences *differences);

/* Where a walk through the files of the map and of the inputs, in order of path, has come to. */
typedef struct {
	guint file;		   /* TIA_NO_FILE if only the inputs have this path */
	const TiaTreeEntry *entry; /* NULL if only the map has it */
	guint next_file;
	guint next_entry;
} TiaFilePair;

/* Start with a zeroed pair. Returns FALSE at the end. */
gboolean tia_next_file_pair(const TiaGivens *given, TiaFilePair *pair);

#endif
