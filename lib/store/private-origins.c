#include "store/private-origins.h"

#include "base/path.h"
#include "git/search.h"
#include "inputs/packages.h"
#include "inputs/pytest-options.h"
#include "inputs/variables.h"
#include "store/private-ids.h"
#include "store/private-inputs.h"
#include "store/private-names.h"

#include <string.h>

/* The lines of a commit that hold any of these names, or with `is_brief` only those names. */
static char *lines_with(const TiaOrigins *origins, const GString *names, gboolean is_brief)
{
	TiaRepo *repo = origins->snapshot->project->repo;
	g_autoptr(TiaTree) commit = tia_tree_of_commit(repo, origins->head, NULL);
	return commit ? tia_search_words(repo, commit, names->str, is_brief) : g_strdup("");
}

static gboolean sets_value(const char *lines, const char *name, const char *value)
{
	for (const char *at = lines; (at = tia_assignment_find(at, name));)
		if (g_str_has_prefix(at, value) && strchr("\"' \t\r\n,;)", at[strlen(value)]))
			return TRUE;
	return FALSE;
}

static GHashTable *variables_of(const TiaMap *map)
{
	GHashTable *variables = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; map && i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_VARIABLE)
			g_hash_table_insert(variables, (char *)fact->key, fact);
	}
	return variables;
}

/*
 * A variable's name is public, unless the code may have got it from a private file or by listing
 * all variables.
 */
static void flag_variables(const TiaOrigins *origins, TiaMap *map, const TiaText *private_text)
{
	g_autoptr(GHashTable) earlier = variables_of(origins->before);
	g_autoptr(GHashTable) own = variables_of(map);
	gboolean were_listed = g_hash_table_contains(own, TIA_VARIABLE_NAMES) ||
			       g_hash_table_contains(own, TIA_ALL_VARIABLES);
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind != TIA_FACT_VARIABLE || !*fact->key || strpbrk(fact->key, "*=\n") ||
		    tia_variable_is_public(fact->key))
			continue;
		const TiaFact *known = g_hash_table_lookup(earlier, fact->key);
		if (known && known->value == fact->value) {
			fact->flags |= known->flags & (TIA_FACT_SHOWN | TIA_FACT_PRIVATE_KEY);
			continue;
		}
		if (((fact->value && were_listed) || tia_text_has(private_text, fact->key) ||
		     tia_text_is_part_of(private_text, fact->key)) &&
		    !g_strv_contains(origins->watched, fact->key))
			fact->flags |= TIA_FACT_PRIVATE_KEY;
		if (fact->value || fact->flags & TIA_FACT_PRIVATE_KEY)
			g_ptr_array_add(open, fact);
	}
	g_autoptr(GString) names = g_string_new(NULL);
	for (guint i = 0; i < open->len; i++)
		g_string_append_printf(names, "%s\n", ((const TiaFact *)open->pdata[i])->key);
	g_autofree char *lines = open->len ? lines_with(origins, names, FALSE) : NULL;
	for (guint i = 0; i < open->len; i++) {
		TiaFact *fact = open->pdata[i];
		const char *value = g_environ_getenv(origins->snapshot->environment, fact->key);
		if (strstr(lines, fact->key))
			fact->flags &= ~TIA_FACT_PRIVATE_KEY;
		if (value && *value && sets_value(lines, fact->key, value))
			fact->flags |= TIA_FACT_SHOWN;
	}
}

static gboolean is_name_in_code(const TiaFact *fact)
{
	return fact->kind >= TIA_FACT_FIXTURE && fact->kind <= TIA_FACT_MENTION;
}

/* A commit need not spell these, and their words, such as "main", are in many a private path. */
static gboolean is_stock_name(const TiaFact *fact)
{
	static const char *const mentions[] = {
		/* The recorder's own. */
		"dir", "import_module",
		/* The commands that start the children of multiprocessing. */
		"__main__", "argv", "authkey_r", "forkserver", "main", "main_path",
		"multiprocessing", "pipe_handle", "spawn", "spawn_main", "sys", "sys_argv",
		"sys_path", "tracker_fd", NULL};
	return fact->flags & TIA_FACT_SHOWN ||
	       (fact->kind == TIA_FACT_MENTION && g_strv_contains(mentions, fact->key));
}

/* The part of a fact's key that code may have made from its inputs, or NULL. */
static const char *computed_key(const TiaFact *fact)
{
	if (fact->kind <= TIA_FACT_LIST)
		return fact->value	   ? NULL
		       : *fact->key == '/' ? tia_path_name(fact->key)
					   : fact->key;
	if (fact->kind == TIA_FACT_OPAQUE)
		return strchr(fact->key, '\'');
	if (fact->kind == TIA_FACT_TOUCHES)
		return g_str_has_prefix(fact->key, ":$") ? fact->key + 2 : NULL;
	return is_name_in_code(fact) && !is_stock_name(fact) ? fact->key : NULL;
}

static gboolean runs_untracked(const TiaFact *fact, const TiaText *shown)
{
	const char *program = fact->kind == TIA_FACT_OPAQUE ? strstr(fact->key, "'./") : NULL;
	return program && !tia_text_covers(shown, program);
}

/* The name of a module that no distribution provides, or that was not found; else NULL. */
static char *loose_module(const TiaFact *fact, const TiaMap *map, const TiaSnapshot *snapshot)
{
	if (fact->kind == TIA_FACT_MODULE)
		return g_strdup(tia_path_name(fact->key));
	if ((fact->kind != TIA_FACT_PACKAGE && fact->kind != TIA_FACT_SITE) ||
	    g_str_has_suffix(fact->key, TIA_NAMESAKE))
		return NULL;
	g_autofree char *name = g_strndup(fact->key, strcspn(fact->key, "./"));
	gboolean is_standard = !fact->value && g_ptr_array_find_with_equal_func(map->imported, name,
										g_str_equal, NULL);
	return !is_standard && tia_packages_is_loose(snapshot->interpreter->packages, name)
		       ? g_steal_pointer(&name)
		       : NULL;
}

static gboolean has_each_line(const TiaText *words, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++)
		if (!tia_text_has(words, *line))
			return FALSE;
	return TRUE;
}

/*
 * These names are hidden only if the commit lacks them. They are often common words, and each
 * hidden one makes the note less useful.
 */
static void flag_unless_spelled(const TiaOrigins *origins, GHashTable *names)
{
	if (!g_hash_table_size(names))
		return;
	g_autoptr(GString) wanted = g_string_new(NULL);
	GHashTableIter each;
	g_hash_table_iter_init(&each, names);
	for (gpointer name; g_hash_table_iter_next(&each, NULL, &name);)
		g_string_append_printf(wanted, "%s\n", (const char *)name);
	g_autofree char *found = lines_with(origins, wanted, TRUE);
	g_autoptr(TiaText) spelled = tia_text_new();
	tia_text_add(spelled, found);
	g_hash_table_iter_init(&each, names);
	for (gpointer fact, name; g_hash_table_iter_next(&each, &fact, &name);)
		if (!has_each_line(spelled, name))
			((TiaFact *)fact)->flags |= TIA_FACT_PRIVATE_KEY;
}

/* Whether pytest was sent outside the repository, where it imports what the commit never names. */
static gboolean collects_outside(const TiaMap *map, const TiaPytestOptions *options)
{
	for (guint i = 0; i < options->paths->len; i++) {
		const char *path = options->paths->pdata[i];
		if (*path == '/' || g_str_has_prefix(path, ".."))
			return TRUE;
	}
	for (guint i = 0; i < map->facts->len; i++)
		if (g_str_equal(tia_map_fact(map, i)->key, TIA_OUTSIDE_TEST))
			return TRUE;
	return FALSE;
}

/* The components of the outside paths that were read, each up to its first dot. */
static GHashTable *outside_stems(const TiaMap *map)
{
	GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind != TIA_FACT_READ || *fact->key != '/')
			continue;
		for (const char *at = fact->key; at; at = strchr(at + 1, '/'))
			g_hash_table_add(stems, g_strndup(at + 1, strcspn(at + 1, "./")));
	}
	return stems;
}

static void flag_keys(const TiaOrigins *origins, TiaMap *map, const TiaTree *commit,
		      const TiaText *private_text, gboolean is_outside)
{
	g_autoptr(TiaText) shown = NULL;
	g_autoptr(GHashTable) stems = is_outside ? outside_stems(map) : NULL;
	g_autoptr(TiaText) nothing = tia_text_new();
	g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		g_autofree char *module = loose_module(fact, map, origins->snapshot);
		if (module && *module &&
		    ((is_outside && fact->value) || tia_text_has_value(private_text, module)))
			g_hash_table_insert(names, fact, g_steal_pointer(&module));
		/*
		 * A module beside an outside test is in no inventory of packages, since pytest adds
		 * that directory to the path.
		 */
		if (stems && fact->kind == TIA_FACT_PACKAGE && !fact->value &&
		    g_hash_table_contains(stems, fact->key))
			g_hash_table_insert(names, fact, g_strdup(fact->key));
		const char *text = computed_key(fact);
		if (!text || (fact->kind != TIA_FACT_OPAQUE &&
			      !tia_text_occurs_in(private_text, text, nothing)))
			continue;
		shown = shown ? shown : tia_names_shown(map, commit);
		if (!tia_text_occurs_in(private_text, text, shown) && !runs_untracked(fact, shown))
			continue;
		if (is_name_in_code(fact))
			g_hash_table_insert(names, fact, g_strdup(fact->key));
		else
			fact->flags |= TIA_FACT_PRIVATE_KEY;
	}
	flag_unless_spelled(origins, names);
}

/* The name, if a fact is that a directory above the root lacks it. */
static const char *missed_above(const TiaFact *fact, const char *root)
{
	const char *name = tia_path_name(fact->key);
	gboolean is_miss =
		fact->kind <= TIA_FACT_PROBE && *fact->key == '/' && !fact->value && !fact->flags;
	return is_miss && strncmp(root, fact->key, name - fact->key) == 0 ? name : NULL;
}

/*
 * A search of each directory above the root, as for a .env, becomes one fact. That names no path,
 * and holds for a clone anywhere.
 */
static void generalise_searches(TiaMap *map, const char *root)
{
	guint depth = 0;
	for (const char *slash = root; (slash = strchr(slash, '/')); slash++)
		depth++;
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		char *name = (char *)missed_above(fact, root);
		if (name && g_hash_table_add(places, (char *)fact->key))
			g_hash_table_insert(
				counts, name,
				GUINT_TO_POINTER(
					GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1));
	}
	for (guint i = 0; depth > 1 && i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		const char *name = missed_above(fact, root);
		if (!name || GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) < depth)
			continue;
		g_autofree char *key = g_strconcat(TIA_ABOVE_ROOT, name, NULL);
		*fact = (TiaFact){.kind = TIA_FACT_PROBE, .key = tia_map_keep(map, key)};
	}
}

void tia_origins_flag(const TiaOrigins *origins, TiaMap *map)
{
	TiaSnapshot *snapshot = origins->snapshot;
	TiaTree *listed = tia_tree_of_commit(snapshot->project->repo, origins->head, NULL);
	g_autoptr(TiaTree) commit =
		listed ? listed : tia_tree_of_commit(snapshot->project->repo, NULL, NULL);
	g_autoptr(TiaPytestOptions) options =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	g_autoptr(TiaPrivateInputs) inputs = tia_private_inputs_new(snapshot, commit, map);
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		tia_private_inputs_add(inputs, fact);
		if (fact->kind == TIA_FACT_OPTIONS && !options->values->len)
			fact->flags |= TIA_FACT_SHOWN;
	}
	flag_variables(origins, map, inputs->text);
	flag_keys(origins, map, commit, inputs->text, collects_outside(map, options));
	g_autoptr(GHashTable) in_doubt = tia_names_in_doubt(map, inputs);
	flag_unless_spelled(origins, in_doubt);
	generalise_searches(map, snapshot->project->repo->root);
	tia_ids_flag(map, snapshot, commit);
}
