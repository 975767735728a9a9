#include "run/prerequisites.h"

#include "base/strings.h"

#include <string.h>

static GHashTable *markers_of(const TiaMap *map, const TiaTest *test)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) facts = tia_map_facts(map, test->deps);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind == TIA_FACT_MARKER &&
		    !g_strv_contains(TIA_STRV("skip", "skipif", "xfail"), fact->key))
			g_hash_table_add(names, (char *)fact->key);
	}
	return names;
}

static gboolean is_among(gpointer name, gpointer unused G_GNUC_UNUSED, gpointer names)
{
	return g_hash_table_contains(names, name);
}

static gboolean is_left_out(const TiaChoice *choice)
{
	return !choice->cause && !choice->is_excluded;
}

static gboolean is_named_in(const char *message, const char *id)
{
	g_autofree char *bare = g_strndup(id, strcspn(id, "["));
	const char *colon = strrchr(bare, ':');
	const char *name = colon ? colon + 1 : bare;
	const char *found = *name ? g_strrstr(message, name) : NULL;
	return found && !g_ascii_isalnum(found[strlen(name)]) && found[strlen(name)] != '_';
}

/* The likeliest are those of its own file, and those that its message names. */
static gboolean add_near(GHashTable *wanted, const TiaPlan *plan, const char *path,
			 const char *message)
{
	gboolean has_any = FALSE;
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		if (is_left_out(choice) &&
		    (g_str_equal(choice->path, path) || is_named_in(message, choice->id))) {
			g_hash_table_add(wanted, g_strdup(choice->id));
			has_any = TRUE;
		}
	}
	return has_any;
}

/* Such plugins tend to follow only the tests that have their marker. */
static gboolean add_marked(GHashTable *wanted, const TiaPlan *plan, const TiaMap *known,
			   GHashTable *markers)
{
	gboolean has_any = FALSE;
	g_autoptr(GHashTable) tests =
		g_hash_table_size(markers) ? tia_map_tests_by_id(known) : NULL;
	for (guint i = 0; tests && i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		const TiaTest *test =
			is_left_out(choice) ? g_hash_table_lookup(tests, choice->id) : NULL;
		g_autoptr(GHashTable) own = test ? markers_of(known, test) : NULL;
		if (own && g_hash_table_find(own, is_among, markers)) {
			g_hash_table_add(wanted, g_strdup(choice->id));
			has_any = TRUE;
		}
	}
	return has_any;
}

void tia_prerequisites_find(GHashTable *wanted, TiaRecording *recording, const TiaPlan *plan,
			    const TiaMap *known, gboolean lacks_others)
{
	TiaMap *map = recording->map;
	for (guint i = 0; i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		const char *message = g_hash_table_lookup(recording->awaiting, test->id);
		if (!message || test->status != TIA_TEST_PASSED)
			continue;
		g_autoptr(GHashTable) markers = markers_of(map, test);
		if (add_near(wanted, plan, tia_map_file(map, test->file)->path, message) ||
		    add_marked(wanted, plan, known, markers) || lacks_others)
			test->flags |= TIA_TEST_UNPROVEN_SKIP;
	}
}

void tia_prerequisites_select(GHashTable *wanted, TiaPlan *plan)
{
	if (!g_hash_table_size(wanted))
		return;
	const TiaCause *cause = tia_cause_new(
		plan->causes, NULL, NULL, 0, "a test that skipped itself may need it to run first");
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (is_left_out(choice) && g_hash_table_contains(wanted, choice->id))
			choice->cause = cause;
	}
}
