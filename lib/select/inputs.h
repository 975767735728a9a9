#ifndef TIA_SELECT_INPUTS_H
#define TIA_SELECT_INPUTS_H

#include "map/map.h"
#include "map/slots.h"

/* What can look into the project's objects, and has no outline. */
typedef struct {
	GPtrArray *packages; /* top-level names of libraries */
	GPtrArray *files;    /* paths of the data that tests read, such as templates */
} TiaOutsiders;

/* What collecting all tests has shown. */
typedef struct {
	TiaMap *map;	     /* with the slots, and each test as pending or excluded; or NULL */
	const char *problem; /* why there is none */
	GArray *written;     /* see tia_impact_confirm(); may be NULL */
	GBytes *answer;	     /* that the slots were read from; may be NULL */
	gint64 key;	     /* that it is remembered under */
} TiaSurvey;

static inline void tia_survey_clear(TiaSurvey *survey)
{
	g_clear_pointer(&survey->map, tia_map_free);
	g_clear_pointer(&survey->written, g_array_unref);
	g_clear_pointer(&survey->answer, g_bytes_unref);
}

/* Things as they are now: all that planning may ask about, since it does no I/O of its own. */
typedef struct TiaInputs TiaInputs;
struct TiaInputs {
	const TiaTree *tree;
	/* The value that a fact would have if it were observed now. */
	TiaDigest (*observe)(TiaInputs *inputs, TiaFactKind kind, const char *key);
	/* Borrowed. NULL if there is no such file. */
	const TiaOutline *(*outline)(TiaInputs *inputs, const char *path);
	/* Announces the paths whose outlines are about to be asked for. */
	void (*expect)(TiaInputs *inputs, const GPtrArray *paths);
	/* FALSE if no package or file of `outsiders` spells `name`. Each call has to give the same
	 * ones. */
	gboolean (*may_spell)(TiaInputs *inputs, const TiaOutsiders *outsiders, const char *name);
	/* Sets is_decided[i] for each TiaFact of the environment that a changed file may decide. */
	void (*find_decided)(TiaInputs *inputs, const char *path, const GArray *facts,
			     gboolean *is_decided);
	/* Borrowed. `slots` are the map's. The function is NULL where pytest must not be started.
	 */
	const TiaSurvey *(*survey)(TiaInputs *inputs, const TiaMap *map, const TiaSlots *slots);
	/* Gives that survey's map the slots of a second sample, in which the volatile ones show. */
	void (*repeat_survey)(TiaInputs *inputs, const TiaMap *map, const TiaSlots *slots);
};

#endif
