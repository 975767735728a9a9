#include "select/marks.h"

#define MAX_PAIRS ((64 - TIA_FIRST_WATCH_BIT) / 2)

TiaWatches *tia_watches_new(void)
{
	TiaWatches *watches = g_new0(TiaWatches, 1);
	watches->watches = g_array_new(FALSE, FALSE, sizeof(TiaWatch));
	return watches;
}

void tia_watches_free(TiaWatches *watches)
{
	g_array_unref(watches->watches);
	g_free(watches);
}

TiaMask tia_watches_add_pair(TiaWatches *watches, TiaMask instead, const TiaCause *cause)
{
	guint pair = watches->n_pairs++;
	TiaMask holder = (TiaMask)1 << (TIA_FIRST_WATCH_BIT + 2 * (pair % MAX_PAIRS));
	TiaWatch watch = {{holder, holder << 1 | instead}, cause};
	if (pair < MAX_PAIRS)
		g_array_append_val(watches->watches, watch);
	else
		g_array_index(watches->watches, TiaWatch, pair % MAX_PAIRS).needs[1] |= instead;
	return holder;
}

TiaMark tia_watches_settle(const TiaWatches *watches, TiaMark mark)
{
	if (mark.mask & TIA_HIT || !(mark.mask & TIA_HOLDERS))
		return mark;
	for (guint i = 0; i < watches->watches->len; i++) {
		const TiaWatch *watch = &g_array_index(watches->watches, TiaWatch, i);
		if (mark.mask & watch->needs[0] && mark.mask & watch->needs[1])
			return (TiaMark){mark.mask | TIA_HIT, watch->cause};
	}
	return mark;
}
