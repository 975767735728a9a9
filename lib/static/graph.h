#ifndef TIA_STATIC_GRAPH_H
#define TIA_STATIC_GRAPH_H

#include "inputs/snapshot.h"
#include "static/suite.h"
#include "static/workspace.h"

/*
 * Which file uses which, as far as the code shows without being run. The "user" of an edge is the
 * file that uses the other.
 */

typedef enum {
	TIA_EDGE_IMPORT,
	TIA_EDGE_DOCTEST,  /* an import that only the user's own doctests make */
	TIA_EDGE_STRING,   /* a string names the module, its command or the file */
	TIA_EDGE_COMPUTED, /* an import by a computed name may find it */
	TIA_EDGE_PACKAGE,  /* it is the __init__.py above the user, or the user's .pxd */
	TIA_EDGE_PLUGIN,   /* it is a conftest or another plugin of the user's tests */
} TiaEdgeKind;

typedef enum {
	TIA_GRAPH_TESTS = 1 << 0,	/* pytest would look for tests or doctests in it */
	TIA_GRAPH_TEST_MODULE = 1 << 1, /* and not only for doctests */
	TIA_GRAPH_IN_SUITE = 1 << 2,	/* and tia.command comes upon it */
	TIA_GRAPH_ENTRY_POINT = 1 << 3, /* installed for other code to find by itself */
	TIA_GRAPH_REMOVED = 1 << 4,
	TIA_GRAPH_UNREADABLE = 1 << 5, /* so what it uses is unknown */
} TiaGraphFlags;

typedef struct {
	const char *path;
	guint index; /* in the graph's files */
	guint flags; /* TiaGraphFlags */
	TiaPackage *package;
	GBytes *mentions; /* see mentions.h; NULL if it is not read */
	GArray *users;	  /* TiaEdge to each file that uses it; may be NULL */
	GArray *uses;	  /* TiaEdge to each file that it uses; may be NULL */
} TiaGraphFile;

typedef struct {
	TiaGraphFile *file;
	TiaEdgeKind kind;
	guint line; /* in the user; 0 if no line is to blame */
} TiaEdge;

typedef struct {
	TiaSnapshot *snapshot;
	TiaWorkspace *workspace;
	TiaSuites *suites;
	GPtrArray *files; /* TiaGraphFile: those of the tree, sorted, then the removed ones */
	GHashTable *by_path;
} TiaGraph;

/*
 * The files, as yet without edges; see links.h. Borrows `snapshot`, and the paths in `removed` (may
 * be NULL): files that are gone, but may still be imported.
 */
TiaGraph *tia_graph_new(TiaSnapshot *snapshot, const GPtrArray *removed);
void tia_graph_free(TiaGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaGraph, tia_graph_free)

static inline TiaGraphFile *tia_graph_file(const TiaGraph *graph, guint index)
{
	return graph->files->pdata[index];
}

/* NULL if there is no such file. */
TiaGraphFile *tia_graph_find(const TiaGraph *graph, const char *path);

/* These return sorted paths, which the graph owns. An unknown path has no dependents. */
GPtrArray *tia_graph_direct_dependents(const TiaGraph *graph, const char *path);
/* The test files among all dependents, and the file itself if it is one. */
GPtrArray *tia_graph_tests_reaching(const TiaGraph *graph, const char *path);

/* One step of a shortest route from a file to a dependent. */
typedef struct {
	TiaEdge edge;		  /* to the dependent */
	const TiaGraphFile *from; /* NULL for a file that the search starts from */
} TiaHop;

/* `starts` holds TiaGraphFile. Returns a TiaHop for them and for each dependent, nearest first. */
GArray *tia_graph_reach(const TiaGraph *graph, const GPtrArray *starts);

/* The set of `starts` and of all files that they use, however indirectly. */
GHashTable *tia_graph_closure(const GPtrArray *starts);

/* Whether a file holds a test that one of these patterns names; see TiaSettings.always. */
gboolean tia_file_matches_tests(const TiaGraphFile *file, const char *const *patterns);

#endif
