#include "select/pairing.h"

#include <string.h>

/* How alike two units must be, tried in this order. */
typedef enum {
	SAME_CODE,
	SAME_DECORATORS,
	SAME_NAME,
	N_LIKENESSES,
} Likeness;

typedef struct {
	const TiaMapUnit *old;
	const TiaOutline *outline;
	GHashTable *old_children; /* parent -> GArray of units */
	GHashTable *new_children;
	TiaPairing *pairing;
} Pairer;

static TiaPairing *pairing_new(guint n_old, guint n_new)
{
	TiaPairing *pairing = g_new0(TiaPairing, 1);
	pairing->old_of = g_new(guint, n_new + 1);
	pairing->new_of = g_new(guint, n_old + 1);
	pairing->moved = g_new0(gboolean, n_new + 1);
	pairing->is_shuffled = g_new0(gboolean, n_new + 1);
	memset(pairing->old_of, 0xff, n_new * sizeof(guint));
	memset(pairing->new_of, 0xff, n_old * sizeof(guint));
	return pairing;
}

TiaPairing *tia_pairing_new_identity(guint n_units)
{
	TiaPairing *pairing = pairing_new(n_units, n_units);
	for (guint i = 0; i < n_units; i++)
		pairing->old_of[i] = pairing->new_of[i] = i;
	return pairing;
}

void tia_pairing_free(TiaPairing *pairing)
{
	g_free(pairing->old_of);
	g_free(pairing->new_of);
	g_free(pairing->moved);
	g_free(pairing->is_shuffled);
	g_free(pairing);
}

static GArray *children_of(GHashTable *children, guint parent)
{
	GArray *units = g_hash_table_lookup(children, GUINT_TO_POINTER(parent));
	if (!units)
		g_hash_table_insert(children, GUINT_TO_POINTER(parent),
				    units = g_array_new(FALSE, FALSE, sizeof(guint)));
	return units;
}

/* NULL for a unit that cannot pair on these terms. Inner functions go by their order alone. */
static char *key_of(const TiaShape *shape, Likeness likeness)
{
	if (likeness == SAME_CODE ? shape->kind == TIA_UNIT_INNER : !*shape->name)
		return NULL;
	const TiaDigest *prints = shape->prints;
	return g_strdup_printf(
		"%d %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
		shape->kind, likeness == SAME_CODE ? prints[TIA_PRINT_HEAD] : 0,
		likeness == SAME_CODE ? prints[TIA_PRINT_BODY] : 0,
		likeness == SAME_NAME ? 0 : prints[TIA_PRINT_DECORATORS], shape->name);
}

static void pair_alike(Pairer *pairer, const GArray *olds, const GArray *news, Likeness likeness)
{
	TiaPairing *pairing = pairer->pairing;
	g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      (GDestroyNotify)g_queue_free);
	for (guint i = 0; i < olds->len; i++) {
		guint old = g_array_index(olds, guint, i);
		g_autofree char *key = pairing->new_of[old] == TIA_NO_UNIT
					       ? key_of(&pairer->old[old].shape, likeness)
					       : NULL;
		GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
		if (key && !queue)
			g_hash_table_insert(waiting, g_steal_pointer(&key), queue = g_queue_new());
		if (queue)
			g_queue_push_tail(queue, GUINT_TO_POINTER(old));
	}
	for (guint i = 0; i < news->len; i++) {
		guint new = g_array_index(news, guint, i);
		g_autofree char *key =
			pairing->old_of[new] == TIA_NO_UNIT
				? key_of(&pairer->outline->units[new].shape, likeness)
				: NULL;
		GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
		if (!queue || g_queue_is_empty(queue))
			continue;
		pairing->old_of[new] = GPOINTER_TO_UINT(g_queue_pop_head(queue));
		pairing->new_of[pairing->old_of[new]] = new;
	}
}

static GHashTable *count_names(const TiaOutline *outline, const GArray *units)
{
	GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < units->len; i++) {
		g_auto(GStrv) names = g_strsplit(
			outline->units[g_array_index(units, guint, i)].shape.name, " ", -1);
		for (char **name = names; *name; name++) {
			guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, *name));
			g_hash_table_insert(counts, g_strdup(*name), GUINT_TO_POINTER(count + 1));
		}
	}
	return counts;
}

/* An import or a bare function that alone binds its name means the same wherever it stands. */
static gboolean can_stand_anywhere(const TiaUnit *unit, GHashTable *name_counts)
{
	if ((unit->shape.kind != TIA_UNIT_IMPORT && unit->shape.kind != TIA_UNIT_FUNCTION) ||
	    GPOINTER_TO_UINT(g_hash_table_lookup(name_counts, unit->shape.name)) > 1 ||
	    g_hash_table_contains(name_counts, "*"))
		return FALSE;
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (!(unit->head.refs[i].flags & (TIA_REF_ANNOTATION | TIA_REF_IMPORT)))
			return FALSE;
	return TRUE;
}

/* Marks as moved the units outside a longest run that keeps its old order. */
static void mark_moved(TiaPairing *pairing, const GArray *units)
{
	const guint *unit = (const guint *)units->data;
	g_autofree guint *ends = g_new(guint, units->len + 1);
	g_autofree guint *before = g_new(guint, units->len + 1);
	guint longest = 0;
	for (guint i = 0; i < units->len; i++) {
		guint low = 0;
		for (guint high = longest; low < high;) {
			guint middle = (low + high) / 2;
			if (pairing->old_of[unit[ends[middle]]] < pairing->old_of[unit[i]])
				low = middle + 1;
			else
				high = middle;
		}
		before[i] = low ? ends[low - 1] : TIA_NO_UNIT;
		ends[low] = i;
		longest = MAX(longest, low + 1);
		pairing->moved[unit[i]] = TRUE;
	}
	for (guint i = longest ? ends[longest - 1] : TIA_NO_UNIT; i != TIA_NO_UNIT; i = before[i])
		pairing->moved[unit[i]] = FALSE;
}

static void pair_children(Pairer *pairer, guint old_parent, guint new_parent)
{
	TiaPairing *pairing = pairer->pairing;
	const GArray *olds = children_of(pairer->old_children, old_parent);
	const GArray *news = children_of(pairer->new_children, new_parent);
	if (!olds->len || !news->len)
		return;
	for (int likeness = 0; likeness < N_LIKENESSES; likeness++)
		pair_alike(pairer, olds, news, likeness);

	g_autoptr(GHashTable) name_counts = count_names(pairer->outline, news);
	g_autoptr(GArray) ordered = g_array_new(FALSE, FALSE, sizeof(guint));
	guint latest = 0;
	for (guint i = 0; i < news->len; i++) {
		guint new = g_array_index(news, guint, i);
		guint old = pairing->old_of[new];
		const TiaUnit *unit = &pairer->outline->units[new];
		if (old == TIA_NO_UNIT)
			continue;
		pair_children(pairer, old, new);
		pairing->is_reordered |= old < latest;
		if (new_parent != TIA_NO_UNIT)
			pairing->is_shuffled[new_parent] |= old < latest;
		latest = MAX(latest, old);
		if (unit->shape.kind != TIA_UNIT_INNER && !can_stand_anywhere(unit, name_counts))
			g_array_append_val(ordered, new);
	}
	mark_moved(pairing, ordered);
}

TiaPairing *tia_pairing_new(const TiaMapUnit *old, guint n_old, const TiaOutline *outline)
{
	g_autoptr(GHashTable) old_children =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) new_children =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	for (guint i = 0; i < n_old; i++)
		g_array_append_val(children_of(old_children, old[i].shape.parent), i);
	for (guint i = 0; i < outline->n_units; i++)
		g_array_append_val(children_of(new_children, outline->units[i].shape.parent), i);
	Pairer pairer = {old, outline, old_children, new_children,
			 pairing_new(n_old, outline->n_units)};
	pair_children(&pairer, TIA_NO_UNIT, TIA_NO_UNIT);
	return pairer.pairing;
}
