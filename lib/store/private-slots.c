#include "store/private-slots.h"

#include "map/slots.h"

#include <string.h>

gboolean tia_fact_is_sealed(const TiaFact *fact)
{
	if (fact->key_id || fact->flags & (TIA_FACT_PRIVATE_KEY | TIA_FACT_WITHHELD))
		return TRUE;
	/* A child process or a server may have handed over a secret. */
	return fact->key &&
	       (tia_token_find(fact->key) || fact->kind == TIA_FACT_OPAQUE ||
		(fact->kind == TIA_FACT_UNSEEN && g_str_equal(fact->key, TIA_UNSEEN_SOCKET)) ||
		(tia_fact_is_observation(fact) && fact->value == TIA_DIGEST_UNKNOWN));
}

/* The slots cover what tests were the first to import, though only those tests have its facts. */
static gboolean has_late_loose_module(const TiaMap *map)
{
	g_autoptr(GHashTable) loose = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_SITE && fact->key_id)
			g_hash_table_add(loose, g_strndup(fact->key, strcspn(fact->key, "./")));
	}
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_LATE && fact->key &&
		    g_hash_table_contains(loose, fact->key))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_slots_are_shown(const TiaMap *map)
{
	/* The slots may then come from edits that were never committed. */
	if (map->awaits_survey)
		return FALSE;
	g_autofree gboolean *private_sets = tia_map_sets_with(map, tia_fact_is_sealed);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (private_sets[file->collection] ||
		    (file->flags & TIA_FILE_LOADED && tia_token_find(file->path)))
			return FALSE;
	}
	for (guint i = 0; i < map->units->len; i++)
		if (private_sets[tia_map_unit(map, i)->context])
			return FALSE;
	/* A run that died has not told what it read. */
	return map->session && !private_sets[map->session] && !has_late_loose_module(map);
}

static GBytes *encrypt_block(GBytes *block, gconstpointer key)
{
	return tia_key_encrypt(key, block);
}

static GBytes *decrypt_block(GBytes *block, gconstpointer key)
{
	return tia_key_decrypt(key, block);
}

/* Slots that are damaged are lost, and so unknown. */
static void recode(TiaMap *map, TiaBlockFunc func, const TiaKey *key)
{
	g_autoptr(GBytes) before = map->slots;
	map->slots = before ? tia_slots_recode(before, func, key) : NULL;
}

void tia_slots_seal(TiaMap *draft, const TiaKey *key)
{
	if (!draft->slots || draft->slots_key_id || tia_slots_are_shown(draft))
		return;
	recode(draft, encrypt_block, key);
	draft->slots_key_id = draft->slots ? tia_key_id(key) : 0;
}

void tia_slots_unseal(TiaMap *map, const TiaKey *key)
{
	if (map->slots_key_id != tia_key_id(key))
		return;
	recode(map, decrypt_block, key);
	map->slots_key_id = 0;
}
