#ifndef TIA_MAP_TRANSFER_H
#define TIA_MAP_TRANSFER_H

#include "map/map.h"

/* Copies evidence from one map to another, whose units and facts have other numbers. */
typedef struct {
	const TiaMap *from;
	TiaMap *to;
	guint *units;	/* the index in `to` of each unit; TIA_NO_UNIT, as at first, drops it */
	TiaFact *facts; /* what each fact becomes; a NULL key drops it */
	TiaDep *added_facts;   /* where each is in `to`, or 0 */
	TiaSetId *sets;	       /* 1 + what each set became, or 0 */
	gboolean drops_traces; /* the other map has measured coverage in another way */
} TiaTransfer;

TiaTransfer *tia_transfer_new(const TiaMap *from, TiaMap *to);
void tia_transfer_free(TiaTransfer *transfer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaTransfer, tia_transfer_free)

/* Appends a file of `from` to `to`, with its units but none of its sets. */
TiaFile *tia_transfer_file(TiaTransfer *transfer, const TiaFile *file);

/* These need all files to be in place. */
TiaSetId tia_transfer_set(TiaTransfer *transfer, TiaSetId set);
/* Adds the sets of each file and unit to those of the same file or unit in `to`. */
void tia_transfer_contexts(TiaTransfer *transfer);
/* NULL if `to` lacks the test's file. */
TiaTest *tia_transfer_test(TiaTransfer *transfer, const TiaTest *test);
/* Adds the session, and all else that belongs to no file. */
void tia_transfer_session(TiaTransfer *transfer);

/*
 * A copy that borrows from `map`, for edits in place: a file may get another path, and a NULL key
 * or id drops a fact or a test. Nothing may be added to it. It is a map again once it is rebuilt.
 */
TiaMap *tia_map_draft(const TiaMap *map);
TiaMap *tia_map_rebuild(const TiaMap *draft);

#endif
