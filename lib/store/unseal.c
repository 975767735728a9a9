/* A token is a hash, so a name is found by hashing each name that it could stand for here. */

#include "store/seal.h"

#include "map/transfer.h"
#include "store/private-names.h"
#include "store/private-slots.h"
#include "store/private-tables.h"
#include "store/private-values.h"
#include "store/sealed.h"

#include <errno.h>
#include <string.h>

typedef struct {
	TiaMap *map;
	TiaSnapshot *snapshot;
	const TiaKey *key;
	GHashTable *names; /* token -> name */
	GHashTable
		*listed; /* absolute path of a directory -> whether all its names are in `names` */
} Unsealer;

static void offer(const Unsealer *unsealer, const char *name)
{
	g_hash_table_insert(unsealer->names, tia_key_token(unsealer->key, name), g_strdup(name));
}

static void offer_with_stem(const Unsealer *unsealer, const char *name)
{
	g_autofree char *stem = g_strndup(name, strcspn(name, "."));
	offer(unsealer, name);
	offer(unsealer, stem);
}

/* Returns FALSE if the directory is there and cannot be listed. */
static gboolean offer_listing(const Unsealer *unsealer, const char *dir)
{
	char *absolute = tia_files_absolute(unsealer->snapshot->files, dir);
	gpointer is_known;
	if (!g_hash_table_lookup_extended(unsealer->listed, absolute, NULL, &is_known)) {
		g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
		is_known = GINT_TO_POINTER(listing || errno == ENOENT || errno == ENOTDIR);
		for (const char *name; listing && (name = g_dir_read_name(listing));)
			offer_with_stem(unsealer, name);
	}
	g_hash_table_insert(unsealer->listed, absolute, is_known);
	return is_known != NULL;
}

static const char *name_of(const Unsealer *unsealer, const char *token)
{
	const char *name = g_hash_table_lookup(unsealer->names, token);
	return name ? name : token;
}

/* What is not on disk keeps its token, and so is observed as absent. NULL if that is not known. */
static char *find_path(const Unsealer *unsealer, const char *start, const char *hidden)
{
	g_auto(GStrv) parts = g_strsplit(hidden, "/", -1);
	g_autofree char *path = g_strdup(start);
	for (char **part = parts; *part; part++) {
		if (tia_token_find(*part) && !offer_listing(unsealer, path) &&
		    !g_hash_table_contains(unsealer->names, *part))
			return NULL;
		g_autofree char *above = path;
		path = g_build_path("/", above, name_of(unsealer, *part), NULL);
	}
	return g_steal_pointer(&path);
}

static gboolean is_own(const Unsealer *unsealer, const char *text)
{
	const char *token = tia_token_find(text);
	return token && tia_token_key_id(token) == tia_key_id(unsealer->key);
}

static TiaDigest reveal_digest(const Unsealer *unsealer, const char *label, TiaDigest sealed,
			       TiaDigest now)
{
	return tia_key_digest(unsealer->key, label, now) == sealed ? now : sealed;
}

static GHashTable *offer_outline(const Unsealer *unsealer, const TiaOutline *outline)
{
	GHashTable *prints = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	for (guint i = 0; outline && i < outline->n_units; i++) {
		const TiaShape *shape = &outline->units[i].shape;
		g_auto(GStrv) names = g_strsplit(shape->name, " ", -1);
		offer(unsealer, shape->name);
		for (char **name = names; *name; name++)
			offer(unsealer, *name);
		for (TiaPrint part = 0; part < TIA_N_PRINTS; part++) {
			TiaDigest keyed =
				tia_key_digest(unsealer->key, TIA_LABEL_PRINT, shape->prints[part]);
			g_hash_table_insert(prints, g_memdup2(&keyed, sizeof keyed),
					    (gpointer)&shape->prints[part]);
		}
	}
	return prints;
}

static char *find_module(const Unsealer *unsealer, const char *hidden, const char *path)
{
	g_auto(GStrv) components = g_strsplit(path, "/", -1);
	for (char **component = components; *component; component++)
		offer_with_stem(unsealer, *component);
	g_auto(GStrv) parts = g_strsplit(hidden, ".", -1);
	for (char **part = parts; *part; part++) {
		g_autofree char *token = *part;
		*part = g_strdup(name_of(unsealer, token));
	}
	return g_strjoinv(".", parts);
}

/*
 * A file stays sealed unless all that it defined is still there, since the users of a name cannot
 * be found by its token.
 */
static gboolean unseal_file(const Unsealer *unsealer, TiaFile *file)
{
	TiaMap *map = unsealer->map;
	g_autofree char *path = find_path(unsealer, "", file->path);
	TiaDigest now = path ? tia_snapshot_observe(unsealer->snapshot, TIA_FACT_READ, path)
			     : TIA_DIGEST_ABSENT;
	if (!now)
		return FALSE;
	g_autoptr(GHashTable) prints = offer_outline(
		unsealer, file->n_units ? tia_snapshot_outline(unsealer->snapshot, path) : NULL);
	g_autofree char *module = find_module(unsealer, file->module, path);
	for (guint i = 0; i < file->n_units; i++)
		if (tia_token_find(
			    name_of(unsealer, tia_map_unit(map, file->first_unit + i)->shape.name)))
			return FALSE;
	if (tia_token_find(module) || tia_token_find(path) ||
	    tia_tree_find(unsealer->snapshot->tree, path))
		return FALSE;
	for (guint i = 0; i < file->n_units; i++) {
		TiaShape *shape = &tia_map_unit(map, file->first_unit + i)->shape;
		shape->name = tia_map_keep(map, name_of(unsealer, shape->name));
		for (TiaPrint part = 0; part < TIA_N_PRINTS; part++) {
			const TiaDigest *print = g_hash_table_lookup(prints, &shape->prints[part]);
			shape->prints[part] = print ? *print : shape->prints[part];
		}
	}
	file->path = tia_map_keep(map, path);
	file->module = tia_map_keep(map, module);
	file->digest = reveal_digest(unsealer, TIA_LABEL_FILE, file->digest, now);
	return TRUE;
}

/*
 * A test may have reached an outside path from the root, which is elsewhere in this clone. Then it
 * is known only if it is absent from both places.
 */
static char *find_outside_path(const Unsealer *unsealer, const char *hidden)
{
	char *rest;
	guint64 shared = g_ascii_strtoull(hidden + strlen(TIA_OUTSIDE), &rest, 10);
	guint64 climbs = g_ascii_strtoull(rest, &rest, 10);
	g_autofree char *path = *rest == '/' ? find_path(unsealer, "/", rest + 1) : NULL;
	if (!path || !shared)
		return g_steal_pointer(&path);
	g_autofree char *above = g_strdup(tia_project_home(unsealer->snapshot->project));
	for (char *slash; climbs-- && (slash = strrchr(above, '/'));)
		*slash = '\0';
	while (shared-- && *rest)
		rest += 1 + strcspn(rest + 1, "/");
	g_autofree char *moved = find_path(unsealer, *above ? above : "/", rest + (*rest != '\0'));
	gboolean is_known =
		moved && (g_str_equal(moved, path) || (!g_file_test(moved, G_FILE_TEST_EXISTS) &&
						       !g_file_test(path, G_FILE_TEST_EXISTS)));
	return is_known ? g_steal_pointer(&path) : NULL;
}

static char *find_effect(const Unsealer *unsealer, const TiaFact *fact)
{
	const char *token;
	g_autofree char *hidden = tia_touched_path(fact->key, &token);
	g_autofree char *path = hidden ? find_path(unsealer, "", hidden) : NULL;
	/* One that stays hidden is taken for new, which selects more. */
	return path ? g_strconcat(path, ":", name_of(unsealer, token), NULL) : NULL;
}

static char *find_key(const Unsealer *unsealer, TiaFact *fact)
{
	if (fact->kind == TIA_FACT_VARIABLE)
		return g_strdup(name_of(unsealer, fact->key));
	if (fact->kind == TIA_FACT_TOUCHES)
		return find_effect(unsealer, fact);
	if (g_str_has_prefix(fact->key, TIA_OUTSIDE))
		return find_outside_path(unsealer, fact->key);
	return find_path(unsealer, *fact->key == '/' ? "/" : "", fact->key);
}

static void unseal_fact(const Unsealer *unsealer, TiaFact *fact)
{
	if (tia_kind_is_of_database(fact->kind))
		return;
	const char *token = tia_token_find(fact->key);
	guint key_id = token ? tia_token_key_id(token) : fact->key_id;
	if (key_id && key_id != tia_key_id(unsealer->key)) {
		fact->flags |= TIA_FACT_WITHHELD;
		/* This clone has changed its key since it found the name to be absent. */
		if (!fact->key_id && tia_fact_is_observation(fact))
			fact->value = TIA_DIGEST_UNKNOWN;
		return;
	}
	g_autofree char *key = token ? find_key(unsealer, fact) : g_strdup(fact->key);
	if (key && token)
		fact->key = tia_map_keep(unsealer->map, key);
	/* post-commit must not start Python. */
	if (!key || !fact->key_id ||
	    (fact->kind == TIA_FACT_SITE &&
	     unsealer->snapshot->project->settings->keep_environment))
		return;
	TiaDigest now = tia_snapshot_observe(unsealer->snapshot, fact->kind, fact->key);
	if (tia_seal_value(unsealer->key, fact, now) == fact->value) {
		fact->value = now;
		fact->key_id = 0;
	}
}

/* Without the key, a test cannot be found by its token, so it has to run like a new one. */
static void withhold_tests(const Unsealer *unsealer)
{
	for (guint i = 0; i < unsealer->map->tests->len; i++) {
		TiaTest *test = tia_map_test(unsealer->map, i);
		if (tia_token_find(test->id) && !is_own(unsealer, test->id) &&
		    (test->status == TIA_TEST_PASSED || test->excuse)) {
			test->status = TIA_TEST_PENDING;
			test->reason = "the note withholds a part of its id; " TIA_KEY_HINT;
			test->excuse = 0;
		}
	}
}

static gboolean is_under(const char *text, guint key_id, guint spared)
{
	const char *token = tia_token_find(text);
	return (key_id && key_id != spared) || (token && tia_token_key_id(token) != spared);
}

/* Whether anything is sealed under another key than `spared`, which may be 0. */
static gboolean has_seals(const TiaMap *map, guint spared)
{
	if (is_under("", map->slots_key_id, spared))
		return TRUE;
	for (guint i = 0; i < map->facts->len; i++)
		/* A question that cannot be read voids no pass until a route changes. */
		if (!(spared && tia_map_fact(map, i)->kind == TIA_FACT_QUESTION) &&
		    is_under(tia_map_fact(map, i)->key, tia_map_fact(map, i)->key_id, spared))
			return TRUE;
	for (guint i = 0; i < map->files->len; i++)
		if (is_under(tia_map_file(map, i)->path, 0, spared))
			return TRUE;
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->flags & TIA_TEST_PRIVATE_ID &&
		    is_under(tia_map_test(map, i)->id, 0, spared))
			return TRUE;
	return FALSE;
}

gboolean tia_map_needs_other_key(const TiaMap *map, TiaRepo *repo)
{
	return has_seals(map, 0) && has_seals(map, tia_key_id(tia_repo_key(repo)));
}

TiaMap *tia_map_unseal(TiaMap *map, TiaSnapshot *snapshot)
{
	if (!map || !has_seals(map, 0))
		return map;
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const Unsealer unsealer = {map, snapshot, tia_repo_key(snapshot->project->repo), names,
				   listed};
	offer(&unsealer, ".");
	for (char **entry = snapshot->environment; *entry; entry++) {
		g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
		offer(&unsealer, name);
	}
	gboolean has_moved_files = FALSE;
	for (guint i = 0; i < map->files->len; i++)
		if (is_own(&unsealer, tia_map_file(map, i)->path))
			has_moved_files |= unseal_file(&unsealer, tia_map_file(map, i));
	gboolean has_new_facts = tia_values_unseal(map, unsealer.key);
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->key && !tia_fact_names_state(tia_map_fact(map, i)) &&
		    tia_map_fact(map, i)->kind != TIA_FACT_QUESTION)
			unseal_fact(&unsealer, tia_map_fact(map, i));
	has_new_facts |= tia_names_reveal(map, unsealer.key);
	tia_slots_unseal(map, unsealer.key);
	tia_tables_unseal(map, unsealer.key);
	withhold_tests(&unsealer);
	if (!has_moved_files && !has_new_facts)
		return map;
	g_autoptr(TiaMap) draft = map;
	return tia_map_rebuild(draft);
}
