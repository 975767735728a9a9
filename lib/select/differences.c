#include "select/differences.h"

#include "base/path.h"

#include <string.h>

gboolean tia_next_file_pair(const TiaGivens *given, TiaFilePair *pair)
{
	const TiaTree *tree = given->inputs->tree;
	gboolean has_file = pair->next_file < given->map->files->len;
	gboolean has_entry = pair->next_entry < tree->entries->len;
	int order = has_file && has_entry ? strcmp(tia_map_file(given->map, pair->next_file)->path,
						   tia_tree_at(tree, pair->next_entry)->path)
					  : 0;
	pair->file = has_file && order <= 0 ? pair->next_file++ : TIA_NO_FILE;
	pair->entry = has_entry && order >= 0 ? tia_tree_at(tree, pair->next_entry++) : NULL;
	return has_file || has_entry;
}

static void add_change(TiaDifferences *found, const char *path, TiaChangeKind kind)
{
	TiaChange change = {tia_causes_keep(found->given.causes, path), kind};
	g_array_append_val(found->changes, change);
}

static void compare_file(TiaDifferences *found, guint index, const TiaTreeEntry *entry)
{
	TiaInputs *inputs = found->given.inputs;
	const TiaFile *file = tia_map_file(found->given.map, index);
	gboolean is_evidence = (file->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS)) != 0;
	TiaDigest now = entry	      ? entry->digest
			: is_evidence ? inputs->observe(inputs, TIA_FACT_READ, file->path)
				      : TIA_DIGEST_ABSENT;
	if (now == file->digest && now != TIA_DIGEST_UNKNOWN)
		return;
	found->files[index].is_changed = TRUE;
	found->files[index].is_gone =
		!(entry && is_evidence ? inputs->observe(inputs, TIA_FACT_READ, file->path) : now);
	add_change(found, file->path, now ? TIA_CHANGE_MODIFIED : TIA_CHANGE_REMOVED);
}

static gboolean is_changed_source(const TiaDifferences *found, guint index)
{
	return found->files[index].is_changed &&
	       tia_map_file(found->given.map, index)->flags & TIA_FILE_LOADED;
}

static void pair_units(TiaDifferences *found)
{
	const TiaMap *map = found->given.map;
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	for (guint i = 0; i < map->files->len; i++)
		if (is_changed_source(found, i))
			g_ptr_array_add(paths, (char *)tia_map_file(map, i)->path);
	found->given.inputs->expect(found->given.inputs, paths);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (!is_changed_source(found, i))
			continue;
		found->files[i].outline =
			tia_program_source(found->given.program, file->path)->outline;
		found->files[i].pairing = tia_pairing_new(tia_map_unit(map, file->first_unit),
							  file->n_units, found->files[i].outline);
	}
}

gboolean *tia_find_repinned(const TiaDifferences *differences)
{
	const TiaGivens *given = &differences->given;
	gboolean *repinned = g_new0(gboolean, given->map->facts->len + 1);
	for (guint i = 0; i < differences->changes->len; i++)
		given->inputs->find_decided(given->inputs, tia_change_at(differences, i)->path,
					    given->map->facts, repinned);
	for (guint i = 0; i < given->map->facts->len; i++)
		repinned[i] |= (tia_map_fact(given->map, i)->flags & TIA_FACT_REPINNED) != 0;
	return repinned;
}

static void let_pass(TiaDifferences *found, const TiaFact *fact, const char *change)
{
	char *caveat = g_strdup_printf("%s, which tia.environment=warn lets pass",
				       fact->flags & TIA_FACT_WITHHELD
					       ? "the note withholds a part of its environment"
				       : fact->flags & TIA_FACT_PRIVATE_KEY ? "a variable changed"
									    : change);
	if (g_ptr_array_find_with_equal_func(found->caveats, caveat, g_str_equal, NULL))
		g_free(caveat);
	else
		g_ptr_array_add(found->caveats, caveat);
}

/* Observing a line takes reading its file. */
static gboolean is_in_unchanged_file(const TiaDifferences *found, const TiaFact *fact)
{
	g_autofree char *path = fact->kind == TIA_FACT_LINE ? tia_fact_changed_path(fact) : NULL;
	guint file = path ? tia_map_find_file(found->given.map, path) : TIA_NO_FILE;
	return file != TIA_NO_FILE && !found->files[file].is_changed;
}

/* `repinned` is filled in once it is needed. */
static void compare_fact(TiaDifferences *found, guint index, gboolean **repinned)
{
	const TiaFact *fact = tia_map_fact(found->given.map, index);
	const TiaSettings *settings = found->given.settings;
	TiaInputs *inputs = found->given.inputs;
	gboolean is_environment = tia_fact_is_environment(fact);
	if ((is_environment && settings->keep_environment) || is_in_unchanged_file(found, fact)) {
		found->values[index] = fact->value;
		return;
	}
	TiaDigest now = found->values[index] = inputs->observe(inputs, fact->kind, fact->key);
	if (tia_fact_holds(fact, now))
		return;
	g_autofree char *path = tia_fact_changed_path(fact);
	if (!is_environment &&
	    tia_path_matches_any(settings->ignore,
				 fact->kind == TIA_FACT_LINE && path ? path : fact->key))
		return;
	g_autofree char *change = tia_fact_describe_change(fact, now);
	if (is_environment && settings->warn_environment) {
		*repinned = *repinned ? *repinned : tia_find_repinned(found);
		if (!(*repinned)[index]) {
			let_pass(found, fact, change);
			return;
		}
	}
	TiaCause *cause = tia_cause_new(found->given.causes, NULL, path, 0, "%s", change);
	cause->is_private = (fact->flags & TIA_FACT_PRIVATE_KEY) != 0;
	found->facts[index] = cause;
}

TiaDifferences *tia_find_differences(TiaGivens given)
{
	const TiaMap *map = given.map;
	TiaDifferences *found = g_new(TiaDifferences, 1);
	*found = (TiaDifferences){given,
				  g_array_new(FALSE, FALSE, sizeof(TiaChange)),
				  g_new0(TiaFileDifference, map->files->len + 1),
				  g_new0(TiaDigest, map->facts->len + 1),
				  g_new0(const TiaCause *, map->facts->len + 1),
				  g_ptr_array_new_with_free_func(g_free)};
	for (TiaFilePair pair = {0}; tia_next_file_pair(&given, &pair);)
		if (pair.file == TIA_NO_FILE)
			add_change(found, pair.entry->path, TIA_CHANGE_ADDED);
		else
			compare_file(found, pair.file, pair.entry);
	pair_units(found);
	g_autofree gboolean *repinned = NULL;
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_fact_is_observation(tia_map_fact(map, i)))
			compare_fact(found, i, &repinned);
	return found;
}

void tia_differences_free(TiaDifferences *differences)
{
	for (guint i = 0; i < differences->given.map->files->len; i++)
		g_clear_pointer(&differences->files[i].pairing, tia_pairing_free);
	g_ptr_array_unref(differences->caveats);
	g_free(differences->facts);
	g_free(differences->values);
	g_free(differences->files);
	g_array_unref(differences->changes);
	g_free(differences);
}
