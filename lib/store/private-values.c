#include "store/private-values.h"

#include "store/private-slots.h"

#include <string.h>

static gboolean has_private_input(const TiaMap *map)
{
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind != TIA_FACT_QUESTION &&
		    tia_fact_is_sealed(tia_map_fact(map, i)))
			return TRUE;
	return FALSE;
}

/* What follows TIA_DETAIL in the key of a left object, or NULL. */
static const char *detail_of(const TiaFact *fact)
{
	const char *mark =
		fact->key && fact->kind == TIA_FACT_TOUCHES ? strstr(fact->key, TIA_DETAIL) : NULL;
	return mark ? mark + 1 : NULL;
}

static void replace_detail(TiaMap *map, TiaFact *fact, const char *detail)
{
	g_autofree char *key =
		g_strdup_printf("%.*s%s", (int)(detail_of(fact) - fact->key), fact->key, detail);
	fact->key = tia_map_keep(map, key);
}

void tia_values_seal(TiaMap *draft, const TiaKey *key)
{
	if (!has_private_input(draft) && tia_slots_are_shown(draft))
		return;
	for (guint i = 0; i < draft->facts->len; i++) {
		TiaFact *fact = tia_map_fact(draft, i);
		if (!detail_of(fact) || !(tia_place_in(fact->key) >> TIA_PLACE_VALUE_SHIFT))
			continue;
		g_autofree char *token = tia_key_encrypt_text(key, detail_of(fact));
		replace_detail(draft, fact, token);
	}
}

gboolean tia_values_unseal(TiaMap *map, const TiaKey *key)
{
	gboolean has_dropped = FALSE;
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		const char *token = detail_of(fact) ? tia_token_find(detail_of(fact)) : NULL;
		g_autofree char *plain = token ? tia_key_decrypt_text(key, token) : NULL;
		if (plain) {
			replace_detail(map, fact, plain);
		} else if (token) {
			fact->key = NULL;
			has_dropped = TRUE;
		}
	}
	return has_dropped;
}
