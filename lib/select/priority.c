#include "select/priority.h"

#include "base/path.h"

#include <string.h>

enum {
	KEY_SELECTED,
	KEY_FAILURE,
	KEY_LINKS,
	KEY_NAME,
	KEY_DURATION,
	N_KEYS,
};

/* Lower keys come first. */
typedef struct {
	guint keys[N_KEYS];
	TiaChoice choice;
} Ranked;

/* A test that changed itself is nearest; then come those that the change reaches in fewest steps.
 */
static guint count_links(const TiaChoice *choice)
{
	if (!choice->cause)
		return G_MAXUINT;
	guint links = g_strcmp0(tia_cause_origin(choice->cause)->path, choice->path) != 0;
	for (const TiaCause *cause = choice->cause; cause->from; cause = cause->from)
		links++;
	return links;
}

/* tests/test_utils.py is more likely about utils.py than other files are. */
static gboolean is_named_for_change(const TiaChoice *choice)
{
	const char *path = choice->cause ? tia_cause_origin(choice->cause)->path : NULL;
	g_autofree char *stem =
		path ? g_strndup(tia_path_name(path), strcspn(tia_path_name(path), ".")) : NULL;
	return stem && *stem && strstr(choice->id, stem);
}

static int compare_ranked(gconstpointer a, gconstpointer b)
{
	const guint *left = ((const Ranked *)a)->keys;
	const guint *right = ((const Ranked *)b)->keys;
	for (int key = 0; key < N_KEYS; key++)
		if (left[key] != right[key])
			return left[key] < right[key] ? -1 : 1;
	return 0;
}

void tia_plan_prioritize(TiaPlan *plan, GHashTable *failures)
{
	g_autoptr(GArray) all = g_array_sized_new(FALSE, FALSE, sizeof(Ranked), plan->choices->len);
	for (guint i = 0; i < plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(plan, i);
		guint rank = GPOINTER_TO_UINT(g_hash_table_lookup(failures, choice->id));
		Ranked ranked = {{[KEY_SELECTED] = !choice->cause,
				  [KEY_FAILURE] = choice->has_failed ? 0
						  : rank	     ? rank
								     : G_MAXUINT,
				  [KEY_LINKS] = count_links(choice),
				  [KEY_NAME] = !is_named_for_change(choice),
				  [KEY_DURATION] = choice->micros},
				 *choice};
		g_array_append_val(all, ranked);
	}
	g_array_sort(all, compare_ranked);
	for (guint i = 0; i < all->len; i++)
		*tia_plan_choice(plan, i) = g_array_index(all, Ranked, i).choice;
}
