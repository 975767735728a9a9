/*
 * Some settings leave out tests that a change can affect. That is no evidence: the map has such a
 * test as pending, with an excuse that names the settings under which it stays left out.
 */

#include "select/analysis.h"

#include "base/path.h"

#define SWITCHES ((1U << TIA_EXCUSE_BITS) - 1)

static guint64 excuse_of_lists(const TiaSettings *settings)
{
	if (!*settings->ignore && !*settings->pure)
		return 0;
	g_autofree char *ignored = g_strjoinv("\n", (char **)settings->ignore);
	g_autofree char *pure = g_strjoinv("\n", (char **)settings->pure);
	return tia_digest_mix(tia_digest_string(ignored), tia_digest_string(pure))
	       << TIA_EXCUSE_BITS;
}

/* The settings that may have spared a test something that differs. */
static guint64 excuse_in_use(const TiaImpact *impact)
{
	const TiaSettings *settings = impact->settings;
	const GArray *changes = impact->plan->changes;
	gboolean differs = changes->len > 0;
	gboolean is_ignored = FALSE;
	gboolean is_elsewhere = FALSE;
	for (guint i = 0; i < changes->len; i++)
		is_ignored |= tia_path_matches_any(settings->ignore,
						   g_array_index(changes, TiaChange, i).path);
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (!tia_fact_is_observation(fact) || tia_fact_holds(fact, impact->observed[i]))
			continue;
		differs = TRUE;
		is_elsewhere |= tia_fact_is_environment(fact);
		is_ignored |= tia_path_matches_any(settings->ignore, fact->key);
	}
	return (is_elsewhere && settings->warn_environment ? TIA_EXCUSE_ENVIRONMENT : 0) |
	       (is_ignored || (differs && *settings->pure) ? excuse_of_lists(settings) : 0);
}

TiaImpact *tia_impact_strict(TiaImpact *impact)
{
	static const char *const none[] = {NULL};
	if (impact->strict || !(impact->excuse = excuse_in_use(impact)))
		return impact->strict;
	TiaSettings *settings = &impact->strict_settings;
	*settings = *impact->settings;
	settings->warn_environment = FALSE;
	settings->ignore = settings->pure = none;
	return impact->strict = tia_impact_new(impact->map, impact->inputs, settings);
}

guint64 tia_add_excuse(const TiaImpact *impact, const TiaTest *test)
{
	guint64 had = test->excuse & ~(guint64)SWITCHES;
	guint64 gets = impact->excuse & ~(guint64)SWITCHES;
	return had && gets && had != gets ? 0 : test->excuse | impact->excuse;
}

gboolean tia_is_excused(const TiaImpact *impact, const TiaTest *test)
{
	const TiaSettings *settings = impact->settings;
	guint64 lists = test->excuse & ~(guint64)SWITCHES;
	return test->status == TIA_TEST_PENDING && test->excuse &&
	       (settings->warn_environment || !(test->excuse & TIA_EXCUSE_ENVIRONMENT)) &&
	       !(test->excuse & TIA_EXCUSE_RETIRED) &&
	       (!lists || lists == excuse_of_lists(settings));
}

void tia_note_excused(TiaImpact *impact)
{
	guint count = 0;
	for (guint i = 0; impact->settings->warn_environment && i < impact->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(impact->map, i);
		count += test->excuse & TIA_EXCUSE_ENVIRONMENT && !impact->invalidations[i] &&
			 tia_is_excused(impact, test);
	}
	if (count)
		g_ptr_array_add(
			impact->plan->caveats,
			g_strdup_printf("%u of the tests passed only in another environment, "
					"which tia.environment=warn lets pass",
					count));
}
