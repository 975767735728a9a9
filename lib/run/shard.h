#ifndef TIA_RUN_SHARD_H
#define TIA_RUN_SHARD_H

#include "base/json.h"
#include "run/query.h"

/* One of the parts into which the tests are split. */
typedef struct {
	guint index; /* from 0 */
	guint count;
	json_t *owners;	 /* id -> its shard; any other id goes by its CRC-32 */
	TiaDigest split; /* shards cover all tests exactly once if they agree on this */
} TiaShard;

/* Reads "I/N". Fails with a TIA_ERROR_USAGE. */
TiaShard *tia_shard_parse(const char *text, GError **error);
void tia_shard_free(TiaShard *shard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaShard, tia_shard_free)

/*
 * Splits the tests by duration, and says in a notice which part is at hand. Unless it `runs_all`,
 * those that the commit is likely to select are spread evenly too. The first shard on a commit pins
 * all that in a note, since each shard's results change the map.
 */
gboolean tia_shard_start(TiaShard *shard, const TiaSelection *selection, gboolean runs_all,
			 GError **error);

gboolean tia_shard_owns(const TiaShard *shard, const char *id);

/*
 * Keeps a shard's map from claiming results for other shards. `is_full` says that it ran all of its
 * own tests.
 */
void tia_shard_settle(const TiaShard *shard, const TiaPlan *plan, TiaMap *map, gboolean is_full);

/* A plan with the tests of one shard. It owns its array of choices, and borrows the rest. */
typedef TiaPlan TiaPlanPart;

/* With a NULL shard, it has all tests. */
TiaPlanPart tia_shard_part(const TiaShard *shard, const TiaPlan *plan);

static inline void tia_plan_part_clear(TiaPlanPart *part)
{
	g_array_unref(part->choices);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TiaPlanPart, tia_plan_part_clear)

#endif
