#ifndef TIA_MAP_MAP_H
#define TIA_MAP_MAP_H

#include "git/tree.h"
#include "map/fact.h"
#include "map/trace.h"
#include "source/outline.h"

#define TIA_NO_FILE G_MAXUINT

/* In a note, these replace test patterns that are not committed. They match every path. */
#define TIA_WITHHELD_NAMES "**"
#define TIA_WITHHELD_DIRS "**/"

/* Names a set of dependencies. Sets never change, and one holds only sets with lower numbers. */
typedef guint TiaSetId;
#define TIA_EMPTY_SET 0U

/* A unit that ran, a fact or a whole set: its kind in the top two bits, then its index. */
typedef guint TiaDep;
typedef enum {
	TIA_DEP_UNIT,
	TIA_DEP_FACT,
	TIA_DEP_SET,
} TiaDepKind;

static inline TiaDep tia_dep(TiaDepKind kind, guint index)
{
	return (guint)kind << 30 | index;
}

static inline TiaDepKind tia_dep_kind(TiaDep dep)
{
	return dep >> 30;
}

static inline guint tia_dep_index(TiaDep dep)
{
	return dep & ((1U << 30) - 1);
}

typedef enum {
	TIA_FILE_LISTED = 1 << 0,	  /* git knows it, or would add it */
	TIA_FILE_LOADED = 1 << 1,	  /* it ran as Python, and has units */
	TIA_FILE_RESIDENT = 1 << 2,	  /* it stayed in sys.modules for later tests */
	TIA_FILE_RAISED = 1 << 3,	  /* importing it ended in an exception */
	TIA_FILE_TESTS = 1 << 4,	  /* pytest looks for tests in it */
	TIA_FILE_PLUGIN = 1 << 5,	  /* a conftest or another plugin */
	TIA_FILE_UNCOMPILED = 1 << 6,	  /* no interpreter has seen it since it changed */
	TIA_FILE_UNCOLLECTED = 1 << 7,	  /* pytest has to collect it again */
	TIA_FILE_REWRITTEN = 1 << 9,	  /* by an import hook, which may act on any of its text */
	TIA_FILE_UNPROVEN_SKIP = 1 << 10, /* skipped as a whole, perhaps on something unobserved */
} TiaFileFlags;

typedef struct {
	const char *path;
	const char *module; /* the name that it was imported by, or "" */
	TiaDigest digest;   /* of the content that the evidence saw */
	guint flags;	    /* TiaFileFlags */
	guint first_unit;
	guint n_units;
	TiaSetId collection;	    /* what ran while pytest collected it, its import aside */
	TiaTrace *import_trace;	    /* NULL unless it stayed imported under coverage.py */
	TiaTrace *collection_trace; /* its import aside; may be NULL */
} TiaFile;

typedef struct {
	TiaShape shape; /* its parent counts from the file's first unit */
	guint file;
	TiaSetId context; /* what ran while it was evaluated at import */
	TiaSetId fills; /* what ran while this function filled a cache, or this global was filled */
} TiaMapUnit;

/* Ordered so that, between two results for the same content, the higher one counts. */
typedef enum {
	TIA_TEST_PENDING,  /* its evidence, if any, no longer holds */
	TIA_TEST_EXCLUDED, /* the project's own configuration deselects it */
	TIA_TEST_PASSED,   /* or was skipped, or failed as expected */
	TIA_TEST_FAILED,
	TIA_N_TEST_STATUSES,
} TiaTestStatus;

typedef enum {
	TIA_TEST_PRIVATE_ID = 1 << 0,	 /* its id has text that the commit does not show */
	TIA_TEST_UNPROVEN_SKIP = 1 << 1, /* its skip or xfail may rest on something unobserved */
	TIA_TEST_MAY_BE_FIXED = 1 << 2,	 /* its dependencies have changed since it failed */
	TIA_TEST_PASSES_ALONE = 1 << 3,	 /* it failed after other tests, and passed alone */
	TIA_TEST_EDITED_ID = 1 << 4, /* its id has text from an edit that was not committed then */
} TiaTestFlags;

#define TIA_TEST_UNSHOWN_ID (TIA_TEST_PRIVATE_ID | TIA_TEST_EDITED_ID)

typedef struct {
	const char *id;	    /* pytest's, with the path counted from the repository's root */
	const char *reason; /* why it is pending, or "" */
	guint file;
	TiaTestStatus status;
	gboolean is_unstable; /* it depends on the order of tests */
	guint micros;	      /* its duration */
	TiaSetId deps;
	guint flags;	 /* TiaTestFlags */
	guint64 excuse;	 /* for a pending test, the settings that leave it out all the same, or 0 */
	TiaTrace *trace; /* with those of its shared fixtures; NULL if it ran without coverage */
} TiaTest;

typedef enum {
	TIA_RED_TESTS,	  /* tests failed */
	TIA_RED_PART,	  /* pytest failed a run of some tests, and none of them */
	TIA_RED_SUITE,	  /* likewise, a run of all tests */
	TIA_RED_FILES,	  /* a file could not be collected */
	TIA_RED_COVERAGE, /* the coverage was below its threshold */
	TIA_N_RED_KINDS,
} TiaRedKind;

/* A run that failed, and has not passed since. See red.h. */
typedef struct {
	TiaRedKind kind;
	gint64 time;	   /* in Unix microseconds; no two have the same */
	GPtrArray *tests;  /* the ids that one process ran, in order; for the first two kinds */
	GPtrArray *failed; /* those that failed */
	TiaDigest options; /* see TIA_VERDICT_OPTIONS */
	gboolean needs_options; /* it has since passed, but with other options */
} TiaRedRun;

/* How coverage.py has measured the traces of a map, and those that are of no test or file. */
typedef struct {
	const char *tool;     /* its version, core and mode; NULL if the map has no traces */
	const char *scope;    /* which files it was to measure, or a token for that */
	gboolean is_default;  /* the command measures coverage without being asked to */
	gboolean is_judged;   /* a run has held the whole report of this code to its threshold */
	TiaTrace *startup;    /* outside collection and tests; with each file that a report lists */
	TiaTrace *collection; /* in the hooks that see all collected tests */
	TiaTrace *departed;   /* arcs of tests that are gone, which others may now run instead */
} TiaMeasured;

/* What every test depends on, as of one state of the project's files. */
typedef struct {
	GArray *files;		   /* TiaFile, sorted by path */
	GArray *units;		   /* TiaMapUnit, file by file */
	GArray *facts;		   /* TiaFact */
	GArray *tests;		   /* TiaTest */
	TiaSetId session;	   /* what all tests depend on; empty until a run has ended well */
	TiaSetId set_ups;	   /* what ran while databases were set up, apart from any test */
	GPtrArray *test_patterns;  /* paths that pytest would collect; see tia_path_matches() */
	GPtrArray *imported;	   /* top-level modules from outside the project, sorted */
	gboolean awaits_discovery; /* files have come since pytest last looked for tests */
	gint64 full_run_time;	   /* when all tests last ran, in Unix seconds; 0 if never */
	GArray *reds;		   /* TiaRedRun, oldest first */
	gint64 green_time;	   /* when a run that had failed as a whole last passed, or 0 */
	gboolean is_outdated;	   /* it is from format 1, so none of its passes counts */
	gboolean is_whole;	   /* it has just come from one run of all tests; never stored */
	GBytes *slots;	    /* the state that the passes rest on, as slots.h encodes it, or NULL */
	guint slots_key_id; /* of the TiaKey that has encrypted `slots`, or 0 */
	gboolean awaits_survey; /* `slots` may be out of date, so no pass counts yet */
	char *tree;		/* id of the tree that a note was written for, or NULL */
	TiaMeasured measured;

	GPtrArray *traces;  /* holds a reference to each TiaTrace that is named above */
	GArray *set_starts; /* guint: where each set starts in set_deps, then where the last ends */
	GArray *set_deps;   /* TiaDep */
	GHashTable *set_index;	/* built on first use */
	GHashTable *fact_index; /* likewise */
	GStringChunk *strings;	/* holds all text */
} TiaMap;

TiaMap *tia_map_new(void);
void tia_map_free(TiaMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaMap, tia_map_free)

static inline TiaFile *tia_map_file(const TiaMap *map, guint index)
{
	return &g_array_index(map->files, TiaFile, index);
}

static inline TiaMapUnit *tia_map_unit(const TiaMap *map, guint index)
{
	return &g_array_index(map->units, TiaMapUnit, index);
}

static inline TiaFact *tia_map_fact(const TiaMap *map, guint index)
{
	return &g_array_index(map->facts, TiaFact, index);
}

static inline TiaTest *tia_map_test(const TiaMap *map, guint index)
{
	return &g_array_index(map->tests, TiaTest, index);
}

static inline TiaRedRun *tia_map_red(const TiaMap *map, guint index)
{
	return &g_array_index(map->reds, TiaRedRun, index);
}

static inline guint tia_map_count_sets(const TiaMap *map)
{
	return map->set_starts->len - 1;
}

/* A set's dependencies, sorted. They are valid until a set is added. */
static inline const TiaDep *tia_map_set(const TiaMap *map, TiaSetId set, guint *count)
{
	const guint *starts = &g_array_index(map->set_starts, guint, set);
	*count = starts[1] - starts[0];
	return &g_array_index(map->set_deps, TiaDep, starts[0]);
}

/* `slots` may be NULL. They must be unencrypted, and taken from the map's own files. */
void tia_map_set_slots(TiaMap *map, GBytes *slots);
void tia_map_copy_slots(TiaMap *map, const TiaMap *from);

/* The index of a file, or TIA_NO_FILE. */
guint tia_map_find_file(const TiaMap *map, const char *path);

/* How many tests have passed or failed. */
guint tia_map_count_results(const TiaMap *map);

/* The files that git listed, without their blobs. It borrows the paths. */
TiaTree *tia_map_tree(const TiaMap *map);

/* Id -> TiaTest, valid until a test is added. */
GHashTable *tia_map_tests_by_id(const TiaMap *map);

/* A copy of `text` that lives as long as the map. */
const char *tia_map_keep(TiaMap *map, const char *text);

/* Files come in order of path, each followed by its units. These copy the text they are given. */
guint tia_map_add_file(TiaMap *map, const char *path, TiaDigest digest, guint flags);
void tia_map_add_unit(TiaMap *map, const TiaShape *shape);
TiaTest *tia_map_add_test(TiaMap *map, const char *id, guint file, TiaTestStatus status);
/* With the time, kind and options of `like`, and no tests. */
TiaRedRun *tia_map_add_red(TiaMap *map, const TiaRedRun *like);

/* These add nothing if the map has an equal fact or set, and return that one. */
TiaDep tia_map_copy_fact(TiaMap *map, const TiaFact *fact);
TiaDep tia_map_add_fact(TiaMap *map, TiaFactKind kind, const char *key, TiaDigest value);
/* Reorders `deps`, an array of TiaDep. */
TiaSetId tia_map_add_set(TiaMap *map, GArray *deps);
TiaSetId tia_map_join(TiaMap *map, TiaSetId a, TiaSetId b);

/* The units and facts of a set and of the sets in it, as a sorted array of TiaDep. */
GArray *tia_map_expand(const TiaMap *map, TiaSetId set);
/* Only its facts, as TiaFact pointers. They are valid until a fact is added. */
GPtrArray *tia_map_facts(const TiaMap *map, TiaSetId set);
/* Likewise, those of the tests that `is_wanted` has, or of all if that is NULL. Each comes once. */
GPtrArray *tia_map_facts_of_tests(const TiaMap *map, const gboolean *is_wanted);
/* For each set, whether it or a set in it has such a fact. */
gboolean *tia_map_sets_with(const TiaMap *map, gboolean (*is_wanted)(const TiaFact *fact));
/* Whether all tests depend on a variable. */
gboolean tia_map_watches(const TiaMap *map, const char *variable);

#endif
