#include "store/private-tables.h"

#include "store/private-slots.h"

#include <string.h>

static gboolean may_tell_of_data(const TiaFact *fact)
{
	return fact->key && fact->kind == TIA_FACT_ROWS &&
	       (*fact->key == TIA_ROWS_ADDED || *fact->key == TIA_KEY_LEFT ||
		*fact->key == TIA_KEY_MET);
}

static gboolean are_shown(const TiaMap *map)
{
	g_autofree gboolean *is_private = tia_map_sets_with(map, tia_fact_is_sealed);
	g_autofree gboolean *has_data = tia_map_sets_with(map, may_tell_of_data);
	for (guint i = 0; i < map->tests->len; i++)
		if (is_private[tia_map_test(map, i)->deps] && has_data[tia_map_test(map, i)->deps])
			return FALSE;
	return !is_private[map->set_ups] && tia_slots_are_shown(map);
}

/* How much of the key stays in clear: the name of the set-up, or what was done with rows. */
static gsize clear_length(const TiaFact *fact)
{
	gsize length = fact->kind == TIA_FACT_TABLE ? strcspn(fact->key, " ") : 0;
	return length + (fact->key[length] != '\0');
}

static gboolean names_table(const TiaFact *fact)
{
	return fact->key && (fact->kind == TIA_FACT_TABLE || fact->kind == TIA_FACT_ROWS);
}

static void replace(TiaMap *map, TiaFact *fact, const char *rest, TiaDigest value)
{
	g_autofree char *key = g_strdup_printf("%.*s%s", (int)clear_length(fact), fact->key, rest);
	*fact = (TiaFact){.kind = fact->kind, .key = tia_map_keep(map, key), .value = value};
}

void tia_tables_seal(TiaMap *draft, const TiaKey *key)
{
	gboolean is_judged = FALSE;
	for (guint i = 0; i < draft->facts->len; i++) {
		TiaFact *fact = tia_map_fact(draft, i);
		if (!names_table(fact) || tia_token_find(fact->key))
			continue;
		if (!is_judged && are_shown(draft))
			return;
		is_judged = TRUE;
		g_autofree char *plain =
			g_strdup_printf("%" G_GINT64_MODIFIER "x %s", (guint64)fact->value,
					fact->key + clear_length(fact));
		g_autofree char *token = tia_key_encrypt_text(key, plain);
		replace(draft, fact, token, TIA_DIGEST_ABSENT);
	}
}

void tia_tables_unseal(TiaMap *map, const TiaKey *key)
{
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		const char *token = names_table(fact) ? tia_token_find(fact->key) : NULL;
		g_autofree char *plain = token ? tia_key_decrypt_text(key, token) : NULL;
		char *rest = NULL;
		TiaDigest value = plain ? g_ascii_strtoull(plain, &rest, 16) : 0;
		if (rest && *rest == ' ')
			replace(map, fact, rest + 1, value);
	}
}
