#include "coverage/match.h"

#include "base/path.h"
#include "source/modules.h"

#include <string.h>

#define EXACT G_MAXUINT

struct TiaMatcher {
	const TiaRepo *repo;
	const TiaTree *tree;
	GHashTable *
		tails; /* the last components of a path -> a TiaMatch of the files that have them */
};

static const char *next_tail(const char *path)
{
	const char *slash = strchr(path, '/');
	return slash ? slash + 1 : NULL;
}

TiaMatcher *tia_matcher_new(const TiaRepo *repo, const TiaTree *tree)
{
	TiaMatcher *matcher = g_new(TiaMatcher, 1);
	*matcher = (TiaMatcher){repo, tree,
				g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
	for (guint i = 0; i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		for (const char *tail = entry->path; (tail = next_tail(tail));) {
			TiaMatch *match = g_hash_table_lookup(matcher->tails, tail);
			if (match)
				match->rival = entry;
			else
				g_hash_table_insert(
					matcher->tails, (char *)tail,
					g_memdup2(&(TiaMatch){.entry = entry}, sizeof(TiaMatch)));
		}
	}
	return matcher;
}

void tia_matcher_free(TiaMatcher *matcher)
{
	g_hash_table_unref(matcher->tails);
	g_free(matcher);
}

static gboolean is_absolute(const char *path)
{
	return *path == '/' || *path == '\\' || (g_ascii_isalpha(*path) && path[1] == ':') ||
	       g_str_has_prefix(path, "file://");
}

/* With "/" between components, and without ".", ".." or a leading "/". */
static char *normalize(const char *path)
{
	g_autofree char *plain = g_str_has_prefix(path, "file://")
					 ? g_uri_unescape_string(path + strlen("file://"), NULL)
					 : NULL;
	g_autofree char *rooted =
		g_strdelimit(g_strconcat("/./", plain ? plain : path, NULL), "\\", '/');
	g_autofree char *canonical = g_canonicalize_filename(rooted, "/");
	return g_strdup(canonical + 1);
}

/*
 * What is left of a normalized path without a configured prefix or the root; NULL if it has none.
 */
static const char *strip_prefix(const TiaMatcher *matcher, const char *path, gboolean was_absolute)
{
	const char *const *prefixes =
		tia_config_get_all(matcher->repo->config, "tia.coverage.stripprefix");
	const char *shortest = was_absolute ? tia_path_below(matcher->repo->root + 1, path) : NULL;
	for (; *prefixes; prefixes++) {
		g_autofree char *prefix = normalize(*prefixes);
		const char *rest = tia_path_below(prefix, path);
		if (rest && (!shortest || rest > shortest))
			shortest = rest;
	}
	return shortest;
}

static TiaMatch match_tail(const TiaMatcher *matcher, const char *path)
{
	guint components = 0;
	for (const char *tail = path; tail; tail = next_tail(tail))
		components++;
	for (const char *tail = path; tail; tail = next_tail(tail), components--) {
		const TiaTreeEntry *whole = tia_tree_find(matcher->tree, tail);
		if (whole)
			return (TiaMatch){whole, NULL, 2 * components + 1};
		/*
		 * The file's name alone is not enough if the report puts it in another directory.
		 */
		const TiaMatch *part = g_hash_table_lookup(matcher->tails, tail);
		if (part && (components > 1 || tail == path))
			return (TiaMatch){part->entry, part->rival, 2 * components};
	}
	return (TiaMatch){0};
}

static TiaMatch match_path(const TiaMatcher *matcher, const char *spelled, gboolean may_be_exact)
{
	g_autofree char *path = normalize(spelled);
	const char *stripped = strip_prefix(matcher, path, is_absolute(spelled));
	TiaMatch match = match_tail(matcher, stripped ? stripped : path);
	if (match.entry && (stripped || (may_be_exact && !is_absolute(spelled))) &&
	    g_str_equal(match.entry->path, stripped ? stripped : path))
		match.strength = EXACT;
	return match;
}

TiaMatch tia_matcher_find(const TiaMatcher *matcher, const char *path, const GPtrArray *sources)
{
	guint n_sources = sources && !is_absolute(path) ? sources->len : 0;
	TiaMatch best = match_path(matcher, path, !n_sources);
	for (guint i = 0; i < n_sources; i++) {
		g_autofree char *joined = tia_path_join(sources->pdata[i], path);
		TiaMatch match = match_path(matcher, joined, TRUE);
		if (match.strength > best.strength)
			best = match;
		else if (match.strength == best.strength && match.entry != best.entry)
			best.rival = match.entry;
	}
	return best;
}

static const char *find_alone(const TiaMatcher *matcher, const char *path)
{
	TiaMatch match = tia_matcher_find(matcher, path, NULL);
	return match.entry && !match.rival ? match.entry->path : NULL;
}

char *tia_matcher_name_test(const TiaMatcher *matcher, const char *name)
{
	const char *names = strstr(name, "::");
	g_autofree char *file = tia_path_of_test(name);
	const char *path = find_alone(matcher, file);
	if (path || names)
		return path ? g_strconcat(path, names, NULL) : g_strdup(name);

	/* coverage.py's own contexts are "package.module.Class.test". */
	for (char *dot; (dot = strrchr(file, '.'));) {
		*dot = '\0';
		g_autofree char *stem = tia_module_stem_of_name(file);
		g_autofree char *module = g_strconcat(stem, ".py", NULL);
		if ((path = find_alone(matcher, module))) {
			g_autoptr(GString) id = g_string_new(name + strlen(file));
			g_string_replace(id, ".", "::", 0);
			return g_strconcat(path, id->str, NULL);
		}
	}
	return g_strdup(name);
}
