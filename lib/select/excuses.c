#include "select/excuses.h"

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

guint64 tia_excuse_in_use(const TiaDifferences *differences)
{
	const TiaSettings *settings = differences->given.settings;
	const GArray *changes = differences->changes;
	gboolean differs = changes->len > 0;
	gboolean is_ignored = FALSE;
	gboolean is_elsewhere = FALSE;
	for (guint i = 0; i < changes->len; i++)
		is_ignored |= tia_path_matches_any(settings->ignore,
						   g_array_index(changes, TiaChange, i).path);
	for (guint i = 0; i < differences->given.map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(differences->given.map, i);
		if (!tia_fact_is_observation(fact) || tia_fact_holds(fact, differences->values[i]))
			continue;
		differs = TRUE;
		is_elsewhere |= tia_fact_is_environment(fact);
		is_ignored |= tia_path_matches_any(settings->ignore, fact->key);
	}
	return (is_elsewhere && settings->warn_environment ? TIA_EXCUSE_ENVIRONMENT : 0) |
	       (is_ignored || (differs && *settings->pure) ? excuse_of_lists(settings) : 0);
}

TiaSettings tia_strict_settings(const TiaSettings *settings)
{
	static const char *const none[] = {NULL};
	TiaSettings strict = *settings;
	strict.warn_environment = FALSE;
	strict.ignore = strict.pure = none;
	return strict;
}

guint64 tia_add_excuse(guint64 excuse, const TiaTest *test)
{
	guint64 had = test->excuse & ~(guint64)SWITCHES;
	guint64 gets = excuse & ~(guint64)SWITCHES;
	return had && gets && had != gets ? 0 : test->excuse | excuse;
}

gboolean tia_is_excused(const TiaSettings *settings, const TiaTest *test)
{
	guint64 lists = test->excuse & ~(guint64)SWITCHES;
	return test->status == TIA_TEST_PENDING && test->excuse &&
	       (settings->warn_environment || !(test->excuse & TIA_EXCUSE_ENVIRONMENT)) &&
	       !(test->excuse & TIA_EXCUSE_RETIRED) &&
	       (!lists || lists == excuse_of_lists(settings));
}

char *tia_excused_caveat(const TiaAffected *affected)
{
	const TiaGivens *given = &affected->differences->given;
	guint count = 0;
	for (guint i = 0; given->settings->warn_environment && i < given->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(given->map, i);
		count += test->excuse & TIA_EXCUSE_ENVIRONMENT && !affected->tests[i] &&
			 tia_is_excused(given->settings, test);
	}
	return count ? g_strdup_printf("%u of the tests passed only in another environment, "
				       "which tia.environment=warn lets pass",
				       count)
		     : NULL;
}
