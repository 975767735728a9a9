#ifndef TIA_SELECT_SETTINGS_H
#define TIA_SELECT_SETTINGS_H

#include "git/config.h"

/* A change to any of `paths` selects `tests`. Both are patterns. */
typedef struct {
	const char *const *paths;
	const char *const *tests;
} TiaDeclared;

/* What the user has said about selection. */
typedef struct {
	const char *const *always;  /* patterns of tests, or "mark:NAME" */
	const char *const *full_on; /* patterns of paths */
	const char *const *ignore;  /* likewise */
	const char *const *pure;    /* dotted names whose calls keep no results of a function */
	GArray *declared;	    /* TiaDeclared */
	guint64 plan_steps;	    /* see TiaBudget */
	guint64 plan_memory;
	gboolean warn_environment;  /* a different environment selects nothing */
	gboolean infer_environment; /* one that would select everything gets a plan from the code */
	gboolean keep_environment;  /* it is not looked at, and stays in the map as recorded */
	gboolean all_changes;	    /* cosmetic edits count */
	gboolean compares_tables;   /* a run will show what a changed set-up does to a database */
	const char *run_all;	    /* a reason to select everything, or NULL; borrowed */
} TiaSettings;

/* Borrows from `config`. */
TiaSettings *tia_settings_load(const TiaConfig *config, GError **error);
void tia_settings_free(TiaSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaSettings, tia_settings_free)

/* In the excuse of a test. The bits above these are a digest of tia.ignore and tia.pure. */
enum {
	TIA_EXCUSE_ENVIRONMENT = 1 << 0,
	TIA_EXCUSE_RETIRED = 1 << 1, /* no setting gives it, so it excuses nothing */
	TIA_EXCUSE_BITS = 2,
};

/* Whether a pattern matches a test's id, its id without parameters, or its file. */
gboolean tia_settings_match_test(const char *const *patterns, const char *id);

#endif
