#ifndef TIA_COVERAGE_COVERAGE_H
#define TIA_COVERAGE_COVERAGE_H

#include <glib.h>

#define TIA_MAX_LINE 10000000U
#define TIA_MAX_BRANCHES 65535U

/* Stands among the tests for whatever ran outside any of them, such as an import. */
#define TIA_NO_TEST 0U

/* An executable line: its number, then one bit that says whether it ran. */
typedef guint32 TiaLine;

static inline guint tia_line_number(TiaLine line)
{
	return line >> 1;
}

static inline gboolean tia_line_ran(TiaLine line)
{
	return (line & 1) != 0;
}

/* One branch that a report tells apart from the others, or all those of a line as a count. */
typedef struct {
	guint32 line;
	guint32 name; /* 0 for a count */
	guint16 count;
	guint16 taken;
} TiaBranch;

typedef struct {
	char *path;
	char *blob;	  /* id of the content that was measured; NULL until the path is matched */
	GArray *lines;	  /* TiaLine; sorted and distinct once settled */
	GArray *branches; /* TiaBranch; likewise */
	GArray *visits;	  /* which test ran which line; read it with tia_visits_next() */

	guint settled_lines; /* how many at the start of each array are in order */
	guint settled_branches;
	guint visitor; /* the test of the last visit */
} TiaFileCoverage;

/* What one or more reports say about the files of one state of the project. */
typedef struct {
	GTree *files;	       /* path -> TiaFileCoverage */
	GPtrArray *tests;      /* names, with "" at TIA_NO_TEST */
	GHashTable *numbers;   /* name of a test -> its index */
	char *commit;	       /* at or below the state that was measured; may be NULL */
	GTree *edits;	       /* path -> blob id, or "" if removed: how that state differed */
	GPtrArray *reports;    /* paths of the reports, relative to the root if they are in it */
	gint64 time;	       /* when it was stored, or the last report written, in microseconds */
	gboolean is_stored;    /* it comes from a note */
	gboolean is_truncated; /* each line seems to be credited to its first test only */
} TiaCoverage;

TiaCoverage *tia_coverage_new(void);
void tia_coverage_free(TiaCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaCoverage, tia_coverage_free)

/* Steps through a GTree in order. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define TIA_EACH_NODE(node, tree)                                                                  \
	for (GTreeNode *node = g_tree_node_first(tree); node; node = g_tree_node_next(node))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A tree that owns its keys, which are strings. */
GTree *tia_string_tree_new(GDestroyNotify free_value);

/* NULL if the reports do not mention it, or if `coverage` is NULL. */
TiaFileCoverage *tia_coverage_find(const TiaCoverage *coverage, const char *path);
/* These return what is already there, if it is. */
TiaFileCoverage *tia_coverage_add_file(TiaCoverage *coverage, const char *path);
guint tia_coverage_add_test(TiaCoverage *coverage, const char *name);
void tia_coverage_add_report(TiaCoverage *coverage, const char *path);

static inline guint tia_coverage_count_tests(const TiaCoverage *coverage)
{
	return coverage->tests->len - 1;
}

/* Lines go from 1 to TIA_MAX_LINE, in any order. One that ran in any mention has run. */
void tia_file_add_line(TiaFileCoverage *file, guint number, gboolean ran);
void tia_file_add_branch(TiaFileCoverage *file, TiaBranch branch);
void tia_file_add_visit(TiaFileCoverage *file, guint test, guint line);
/* Puts what was added in order. The functions below need that. */
void tia_file_settle(TiaFileCoverage *file);
void tia_file_forget_visits(TiaFileCoverage *file);

/* Moves all that `from` holds into `file`. `tests` gives the new index of each of its tests. */
void tia_file_absorb(TiaFileCoverage *file, TiaFileCoverage *from, const guint *tests);
/* Moves the files and tests of `from`, which describes the same content, into `coverage`. */
void tia_coverage_absorb(TiaCoverage *coverage, TiaCoverage *from);

/* The index of the first executable line at or after `number`. */
guint tia_file_seek(const TiaFileCoverage *file, guint number);

static inline TiaLine tia_file_line(const TiaFileCoverage *file, guint index)
{
	return g_array_index(file->lines, TiaLine, index);
}

/*
 * A visit says that a test ran a line. To step through those of a file, start with one that is all
 * zero.
 */
typedef struct {
	guint offset;
	guint test;
	guint line;
} TiaVisit;

gboolean tia_visits_next(const TiaFileCoverage *file, TiaVisit *visit);

typedef struct {
	guint64 covered;
	guint64 total;
} TiaRatio;

typedef struct {
	TiaRatio lines;
	TiaRatio branches;
} TiaCoverageTotals;

TiaCoverageTotals tia_file_totals(const TiaFileCoverage *file);
TiaCoverageTotals tia_coverage_totals(const TiaCoverage *coverage);

void tia_ratio_add(TiaRatio *sum, TiaRatio part);
/* From 0 to 100, unrounded. The total must not be 0. */
double tia_ratio_percent(TiaRatio ratio);
/* Rounded down to one decimal, so that 100% means all: "66.6%". "no data" for a total of 0. */
char *tia_ratio_format(TiaRatio ratio);

/* Whether a measured file differed from the commit. */
gboolean tia_coverage_has_edits(const TiaCoverage *coverage);
/* Whether a token stands for some content that was measured; see coverage/seal.h. */
gboolean tia_coverage_withholds_content(const TiaCoverage *coverage);
/* "coverage from 2c8cd3a", or the names of the reports. */
char *tia_coverage_label(const TiaCoverage *coverage);

#endif
