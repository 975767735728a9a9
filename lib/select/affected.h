#ifndef TIA_SELECT_AFFECTED_H
#define TIA_SELECT_AFFECTED_H

/* The second step of selection: who could see what differs. */

#include "select/differences.h"

typedef struct {
	const TiaCause *reopened; /* why pytest has to collect it again, or NULL */
	gboolean may_hold_new_tests;
} TiaAffectedFile;

/* What of a map no longer holds. The arrays are indexed as the map is. */
typedef struct {
	const TiaDifferences *differences;
	const TiaCause **tests;	    /* why the evidence of each no longer holds, or NULL */
	const gboolean *is_deleted; /* whether a survey has found a test gone */
	gboolean *facts;	    /* whether all that depends on each is affected */
	const TiaCause *everyone;   /* why every test is affected, new ones too; or NULL */
	TiaAffectedFile *files;
	const GPtrArray *new_tests;  /* paths of new files that look like tests */
	const GPtrArray *compiles;   /* paths that the project's interpreter has yet to compile */
	gboolean has_other_database; /* its tables differ, or the rows that tests leave */
	gboolean needs_discovery;    /* new files may hold tests */
	const TiaMap *survey;	     /* what imports build now, if that had to be compared */
	const TiaCause *unsurveyed;  /* why a survey is needed, if none could be had; or NULL */
	GBytes *slots;		     /* the slots as they are now, or NULL if they are not known */
	struct TiaMarking *marking;  /* owns what is const here */
} TiaAffected;

/* Borrows the differences. It asks their inputs for a survey if one can reach an import. */
TiaAffected *tia_find_affected(const TiaDifferences *differences);
void tia_affected_free(TiaAffected *affected);

/*
 * Adds who could see what the tests of a recording have left, and the facts whose files were
 * written meanwhile: `written` has their indices. Sets `has_left` if the tests left something
 * changed that tests used to leave alone. Returns whether anything more may be affected.
 */
gboolean tia_affected_add_run(TiaAffected *affected, const TiaMap *recorded, const GArray *written,
			      gboolean *has_left);

/* For each test, why it can see what those of a recording have newly left, or NULL. */
const TiaCause **tia_find_readers(const TiaDifferences *differences, const TiaMap *recorded);

/* Whether that fact is a database's set-up whose tables have yet to be compared. */
gboolean tia_affected_doubts(const TiaAffected *affected, guint set_up);

#endif
