#include "outline/walk.h"

#include "outline/words.h"

#include <string.h>

TiaWalk tia_walk_begin(GStringChunk *strings, const TiaScope *scope)
{
	return (TiaWalk){.strings = strings,
			 .refs = g_array_new(FALSE, FALSE, sizeof(TiaRef)),
			 .positions = g_hash_table_new(NULL, NULL),
			 .scope = scope,
			 .own = scope};
}

TiaUsage tia_walk_end(TiaWalk *walk)
{
	g_hash_table_unref(walk->positions);
	TiaUsage usage = {.n_refs = walk->refs->len, .flags = walk->flags};
	usage.refs = (TiaRef *)g_array_free(walk->refs, FALSE);
	return usage;
}

void tia_walk_add(TiaWalk *walk, const char *chain, guint flags, const char *alias)
{
	TiaRef ref = {g_string_chunk_insert_const(walk->strings, chain), flags, NULL};
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(walk->positions, ref.chain));
	TiaRef *known = position ? &g_array_index(walk->refs, TiaRef, position - 1) : NULL;
	if (alias) {
		ref.alias = g_string_chunk_insert_const(walk->strings, alias);
	} else if (known && (known->flags & TIA_REF_INHERITED) == (flags & TIA_REF_INHERITED)) {
		known->flags |= flags;
		return;
	} else {
		g_hash_table_insert(walk->positions, (char *)ref.chain,
				    GUINT_TO_POINTER(walk->refs->len + 1));
	}
	g_array_append_val(walk->refs, ref);
}

void tia_walk_add_joined(TiaWalk *walk, const char *start, const char *tail, guint flags)
{
	g_autofree char *chain = g_strconcat(start, tail, NULL);
	tia_walk_add(walk, chain, flags, NULL);
}

void tia_walk_add_import(TiaWalk *walk, const TiaImport *import)
{
	gboolean binds_global = !walk->scope;
	gboolean same = g_str_equal(import->loads, import->target);
	tia_walk_add(walk, import->loads, TIA_REF_IMPORT,
		     binds_global && same ? import->alias : NULL);
	if (binds_global && !same)
		tia_walk_add(walk, import->target, TIA_REF_IMPORT, import->alias);
}

void tia_walk_use_unknown(TiaWalk *walk, const char *tail, guint flags, gboolean is_fresh)
{
	if (*tail)
		tia_walk_add(walk, tail, flags, NULL);
	if (flags & TIA_REF_DEFERRED)
		return;
	if (!is_fresh && tia_use_changes_object(tail, flags))
		walk->flags |= TIA_USE_MUTATES;
}

void tia_walk_use_name(TiaWalk *walk, const TiaNode *identifier, const char *tail, guint flags)
{
	g_autofree char *name = tia_node_name(identifier);
	gboolean is_own;
	const TiaBound *bound = tia_scope_find(walk->scope, name, &is_own);
	if (!bound) {
		/* Outside functions, assigning a bare name is what binds it. */
		if (*tail || walk->own || (flags & ~TIA_REF_INHERITED) != TIA_REF_ASSIGNED)
			tia_walk_add_joined(walk, name, tail, flags);
		return;
	}
	for (guint i = 0; bound->imports && i < bound->imports->len; i++)
		tia_walk_add_joined(walk, bound->imports->pdata[i], tail, flags);
	if (bound->imports && !bound->flags)
		return;
	gboolean is_fresh = is_own && (bound->flags == TIA_BOUND_FRESH ||
				       (bound->flags == TIA_BOUND_SELF && walk->constructs));
	tia_walk_use_unknown(walk, tail, flags, is_fresh);
	if (bound->flags & TIA_BOUND_DEFAULT && tia_use_changes_object(tail, flags))
		walk->flags |= TIA_USE_CHANGES_DEFAULT;
	if (!is_own && flags & TIA_REF_ASSIGNED)
		walk->flags |= TIA_USE_MUTATES;
}
