#include "run/prospects.h"

#include "select/pairing.h"

#include <string.h>

typedef struct {
	const TiaMap *map;
	TiaSnapshot *commit;
	TiaProspect *units; /* one for each of the map's */
	GHashTable *names;  /* that changed code binds at import */
} Guess;

static gboolean has_changed(const Guess *guess, const char *path)
{
	guint index = tia_map_find_file(guess->map, path);
	const TiaFile *file = index == TIA_NO_FILE ? NULL : tia_map_file(guess->map, index);
	const TiaTreeEntry *entry = tia_tree_find(guess->commit->tree, path);
	return file && file->flags & TIA_FILE_LISTED && (!entry || entry->digest != file->digest);
}

/* NULL for a file that the commit lacks, even if it is on this disk. */
static const TiaOutline *outline_of(const Guess *guess, const TiaFile *file)
{
	return file->n_units && tia_tree_find(guess->commit->tree, file->path)
		       ? tia_snapshot_outline(guess->commit, file->path)
		       : NULL;
}

static TiaPairing *pair(const Guess *guess, const TiaFile *file, const TiaOutline *outline)
{
	return tia_pairing_new(tia_map_unit(guess->map, file->first_unit), file->n_units, outline);
}

static void add_names(const Guess *guess, const TiaShape *shape)
{
	g_auto(GStrv) names = g_strsplit(shape->name, " ", -1);
	for (char **name = names; *name; name++)
		g_hash_table_add(guess->names, g_strdup(*name));
}

static void compare_units(const Guess *guess, const TiaFile *file)
{
	const TiaOutline *outline = outline_of(guess, file);
	TiaPairing *pairing = outline ? pair(guess, file, outline) : NULL;
	const TiaMapUnit *units = tia_map_unit(guess->map, file->first_unit);
	for (guint i = 0; i < file->n_units; i++) {
		const TiaShape *old = &units[i].shape;
		const TiaShape *new = pairing && pairing->new_of[i] != TIA_NO_UNIT
					      ? &outline->units[pairing->new_of[i]].shape
					      : NULL;
		if (!new || memcmp(old->prints, new->prints, sizeof old->prints) != 0)
			guess->units[file->first_unit + i] = TIA_PROSPECT_LIKELY;
		if (new &&memcmp(old->prints, new->prints, TIA_PRINT_BODY * sizeof(TiaDigest)) == 0)
			continue;
		add_names(guess, old);
		if (old->parent != TIA_NO_UNIT)
			add_names(guess, &units[old->parent].shape);
	}
	g_clear_pointer(&pairing, tia_pairing_free);
}

static gboolean has_changed_name(const Guess *guess, const char *dotted)
{
	g_auto(GStrv) names = g_strsplit_set(dotted, ".:", -1);
	for (char **name = names; *name; name++)
		if (**name && g_hash_table_contains(guess->names, *name))
			return TRUE;
	return FALSE;
}

static gboolean uses_changed_name(const Guess *guess, const TiaUsage *usage)
{
	for (guint i = 0; i < usage->n_refs; i++)
		if (has_changed_name(guess, usage->refs[i].chain))
			return TRUE;
	return FALSE;
}

static void find_users(const Guess *guess, const TiaFile *file)
{
	const TiaOutline *outline = outline_of(guess, file);
	TiaPairing *pairing = outline ? pair(guess, file, outline) : NULL;
	for (guint i = 0; pairing && i < file->n_units; i++) {
		TiaProspect *prospect = &guess->units[file->first_unit + i];
		const TiaUnit *unit = pairing->new_of[i] == TIA_NO_UNIT
					      ? NULL
					      : &outline->units[pairing->new_of[i]];
		if (!*prospect && unit &&
		    (uses_changed_name(guess, &unit->head) ||
		     uses_changed_name(guess, &unit->body)))
			*prospect = TIA_PROSPECT_POSSIBLE;
	}
	g_clear_pointer(&pairing, tia_pairing_free);
}

static TiaProspect of_fact(const Guess *guess, const TiaFact *fact)
{
	if (fact->kind == TIA_FACT_OPAQUE ||
	    (fact->kind == TIA_FACT_READ && has_changed(guess, fact->key)))
		return TIA_PROSPECT_LIKELY;
	/* What a private name says depends on who can unseal it. */
	return fact->kind == TIA_FACT_CLASS && !(fact->flags & TIA_FACT_PRIVATE_KEY) &&
			       has_changed_name(guess, fact->key)
		       ? TIA_PROSPECT_POSSIBLE
		       : TIA_PROSPECT_UNLIKELY;
}

static TiaProspect *of_sets(const Guess *guess)
{
	const TiaMap *map = guess->map;
	g_autofree TiaProspect *facts = g_new0(TiaProspect, map->facts->len + 1);
	for (guint i = 0; i < map->facts->len; i++)
		facts[i] = of_fact(guess, tia_map_fact(map, i));
	TiaProspect *sets = g_new0(TiaProspect, tia_map_count_sets(map));
	const TiaProspect *const by_kind[] = {
		[TIA_DEP_UNIT] = guess->units, [TIA_DEP_FACT] = facts, [TIA_DEP_SET] = sets};
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (const TiaDep *dep = deps; dep < deps + count; dep++)
			sets[set] =
				MAX(sets[set], by_kind[tia_dep_kind(*dep)][tia_dep_index(*dep)]);
	}
	return sets;
}

TiaProspect *tia_prospects_find(const TiaMap *map, TiaSnapshot *commit)
{
	g_autofree TiaProspect *units = g_new0(TiaProspect, map->units->len + 1);
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const Guess guess = {map, commit, units, names};
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->n_units &&
		    has_changed(&guess, tia_map_file(map, i)->path))
			compare_units(&guess, tia_map_file(map, i));
	for (guint i = 0; g_hash_table_size(names) && i < map->files->len; i++)
		find_users(&guess, tia_map_file(map, i));

	g_autofree TiaProspect *sets = of_sets(&guess);
	TiaProspect *prospects = g_new0(TiaProspect, map->tests->len + 1);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		gboolean stands = test->status == TIA_TEST_PASSED && !test->is_unstable &&
				  !(test->flags & TIA_TEST_UNPROVEN_SKIP);
		if (test->status != TIA_TEST_EXCLUDED)
			prospects[i] = stands ? sets[test->deps] : TIA_PROSPECT_LIKELY;
	}
	return prospects;
}
