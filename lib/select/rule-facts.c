/* What was observed and is no longer so selects the tests that observed it. */

#include "select/marking.h"

#include "base/path.h"

static gboolean has_changed_file(const TiaMarking *marking)
{
	for (guint i = 0; i < marking->differences->changes->len; i++)
		if (!tia_path_matches_any(marking->settings->ignore,
					  tia_change_at(marking->differences, i)->path))
			return TRUE;
	return FALSE;
}

/* Whether the recorder has seen each start of a library's functions, and it is still there. */
static gboolean is_upgrade(const TiaMarking *marking, const TiaFact *fact, TiaDigest now)
{
	g_autofree char *key = g_strconcat(fact->key, ":", NULL);
	return fact->kind == TIA_FACT_PACKAGE && fact->value > TIA_DIGEST_PRESENT &&
	       now > TIA_DIGEST_PRESENT && !(fact->flags & TIA_FACT_PRIVATE_KEY) &&
	       tia_relation_mark(marking, TIA_FACT_NAMED, key);
}

static const TiaCause *unfollowed(TiaMarking *marking, const TiaFact *fact)
{
	TiaCause *cause = tia_cause_new(marking->causes, NULL, NULL, 0,
					"files changed, and %s cannot be followed", fact->key);
	cause->is_private = (fact->flags & TIA_FACT_PRIVATE_KEY) != 0;
	return cause;
}

void tia_rule_facts(TiaMarking *marking)
{
	gboolean has_change = has_changed_file(marking);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		const TiaCause *cause = fact->kind == TIA_FACT_OPAQUE && has_change
						? unfollowed(marking, fact)
						: marking->differences->facts[i];
		if (cause && is_upgrade(marking, fact, marking->differences->values[i])) {
			/* A survey adds the readers of the slots that hold its modules and its C
			 * code. */
			tia_need_survey(marking, cause);
			tia_rule_library(marking, fact->key, tia_hit(cause));
		} else if (cause) {
			marking->facts[i] = tia_hit(cause);
			marking->has_news = TRUE;
		}
	}
}
