#ifndef TIA_STORE_HISTORY_H
#define TIA_STORE_HISTORY_H

#include "inputs/database.h"
#include "select/plan.h"

/* One selective run or audit on this machine. */
typedef struct {
	gint64 time; /* Unix seconds */
	char head[65];
	gboolean is_audit;
	guint selected;
	guint known;
	/* On the selected tests, and on planning, starting and recording them. */
	double spent_seconds;
	double known_seconds; /* that all tests take */
	guint escaped;	      /* failures that an audit found outside the selection */
} TiaPastRun;

/* For a run of this plan that ends now. */
TiaPastRun tia_history_entry(const TiaPlan *plan, const char *head);
void tia_history_add(TiaDatabase *database, const char *profile, const TiaPastRun *run);
/* For time that went into a map and saved none, as in a recording or post-commit. */
void tia_history_add_cost(TiaDatabase *database, const char *profile, double seconds);
/* What all runs have saved, less all costs. It may be negative. */
double tia_history_saved_seconds(TiaDatabase *database, const char *profile);
/* An array of TiaPastRun, oldest first. */
GArray *tia_history_list(TiaDatabase *database, const char *profile);

typedef struct {
	guint count;
	double percent_selected; /* on average */
	guint escaped;
} TiaHistoryTotals;

/* Of the selective runs, or of the audits. */
TiaHistoryTotals tia_history_totals(TiaDatabase *database, const char *profile, gboolean of_audits);

/* `ids` are tests that have just failed. */
void tia_history_add_failures(TiaDatabase *database, const char *profile, const GPtrArray *ids);
/* Id of a test that failed lately -> its rank, from 1 for the latest. */
GHashTable *tia_history_failures(TiaDatabase *database, const char *profile);

#endif
