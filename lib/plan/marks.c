#include "plan/marks.h"

#define ANYTHING G_MAXUINT64
#define MAX_PAIRS ((64 - TIA_FIRST_WATCH_BIT) / 2)

enum {
	GLOBALS_WATCH
};

TiaWatches *tia_watches_new(TiaPlan *plan)
{
	static const char reads_it[] = "something that could read its docstring or annotations ran";
	static const TiaWatch standing[] = {
		[GLOBALS_WATCH] = {.needs = {TIA_NAMES_CHANGED_GLOBAL, TIA_FINDS_MODULES, ANYTHING},
				   .meaning =
					   "code found a module at run time, and used that name"},
		{.needs = {TIA_HOLDS_FUNCTION, TIA_READS_METADATA | TIA_USES_LIBRARY, ANYTHING},
		 .meaning = reads_it},
		{.needs = {TIA_HOLDS_CLASS, TIA_READS_METADATA, ANYTHING}, .meaning = reads_it},
		{.needs = {TIA_HOLDS_METHODS_CLASS, TIA_READS_METADATA, TIA_LISTS_MEMBERS},
		 .meaning = reads_it},
	};
	TiaWatches *watches = g_new0(TiaWatches, 1);
	watches->plan = plan;
	watches->watches = g_array_new(FALSE, FALSE, sizeof(TiaWatch));
	g_array_append_vals(watches->watches, standing, G_N_ELEMENTS(standing));
	return watches;
}

void tia_watches_free(TiaWatches *watches)
{
	g_array_unref(watches->watches);
	g_free(watches);
}

TiaMask tia_watches_add_pair(TiaWatches *watches, TiaMask instead, const TiaCause *cause,
			     const char *meaning)
{
	guint pair = watches->n_pairs++;
	TiaMask holder = (TiaMask)1 << (TIA_FIRST_WATCH_BIT + 2 * (pair % MAX_PAIRS));
	TiaWatch watch = {{holder, holder << 1 | instead, ANYTHING}, cause, meaning, NULL};
	if (pair < MAX_PAIRS) {
		g_array_append_val(watches->watches, watch);
	} else {
		guint shared = watches->watches->len - MAX_PAIRS + pair % MAX_PAIRS;
		g_array_index(watches->watches, TiaWatch, shared).needs[1] |= instead;
	}
	return holder;
}

void tia_watches_add_globals(TiaWatches *watches, const TiaCause *cause)
{
	TiaWatch *watch = &g_array_index(watches->watches, TiaWatch, GLOBALS_WATCH);
	if (!watch->cause)
		watch->cause = cause;
}

TiaMark tia_watches_settle(TiaWatches *watches, TiaMark mark)
{
	if (mark.mask & TIA_HIT || !(mark.mask & (TIA_HOLDERS | TIA_NAMES_CHANGED_GLOBAL)))
		return mark;
	for (guint i = 0; i < watches->watches->len; i++) {
		TiaWatch *watch = &g_array_index(watches->watches, TiaWatch, i);
		if (!(mark.mask & watch->needs[0] && mark.mask & watch->needs[1] &&
		      mark.mask & watch->needs[2]))
			continue;
		const TiaCause *cause = watch->cause ? watch->cause : mark.cause;
		if (!watch->met || watch->met->from != cause)
			watch->met =
				tia_plan_cause(watches->plan, cause, NULL, 0, "%s", watch->meaning);
		return (TiaMark){mark.mask | TIA_HIT, watch->met};
	}
	return mark;
}
