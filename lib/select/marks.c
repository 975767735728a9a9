#include "select/marks.h"

#define MAX_PAIRS ((64 - TIA_FIRST_WATCH_BIT) / 2)
/* Each group leaves at least so many to the other. */
#define MIN_PAIRS 4

TiaWatches *tia_watches_new(void)
{
	TiaWatches *watches = g_new0(TiaWatches, 1);
	watches->watches = g_array_new(FALSE, TRUE, sizeof(TiaWatch));
	g_array_set_size(watches->watches, MAX_PAIRS);
	return watches;
}

void tia_watches_free(TiaWatches *watches)
{
	g_array_unref(watches->watches);
	g_free(watches);
}

TiaMask tia_watches_add_pair(TiaWatches *watches, TiaWatchGroup group, TiaMask instead,
			     const TiaCause *cause)
{
	guint *n_pairs = watches->n_pairs;
	gboolean has_room = n_pairs[group] + MAX(n_pairs[!group], MIN_PAIRS) < MAX_PAIRS;
	guint rank = has_room ? n_pairs[group]++ : watches->n_shared++ % n_pairs[group];
	guint pair = group == TIA_WATCH_CHANGE ? rank : MAX_PAIRS - 1 - rank;
	TiaMask holder = (TiaMask)1 << (TIA_FIRST_WATCH_BIT + 2 * pair);
	TiaWatch *watch = &g_array_index(watches->watches, TiaWatch, pair);
	if (has_room)
		*watch = (TiaWatch){{holder, holder << 1}, cause};
	watch->needs[1] |= instead;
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
