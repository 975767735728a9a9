#include "source/walk.h"

#include "source/words.h"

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

static gboolean can_merge(const TiaRef *known, const TiaRef *ref)
{
	return (known->flags & TIA_REF_INHERITED) == (ref->flags & TIA_REF_INHERITED) &&
	       (!(known->flags & ref->flags & TIA_REF_PASSED) || known->taker == ref->taker);
}

void tia_walk_add(TiaWalk *walk, const char *chain, guint flags, const char *alias)
{
	TiaRef ref = {g_string_chunk_insert_const(walk->strings, chain), flags,
		      flags & TIA_REF_PASSED ? walk->taker : 0,
		      alias ? g_string_chunk_insert_const(walk->strings, alias) : NULL};
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(walk->positions, ref.chain));
	TiaRef *known =
		position && !alias ? &g_array_index(walk->refs, TiaRef, position - 1) : NULL;
	if (known && can_merge(known, &ref)) {
		known->flags |= flags;
		known->taker |= ref.taker;
	} else {
		position = g_array_append_val(walk->refs, ref)->len;
		if (!alias)
			g_hash_table_insert(walk->positions, (char *)ref.chain,
					    GUINT_TO_POINTER(position));
	}
	if (flags & TIA_REF_TAKES) {
		walk->n_takers++;
		walk->last_taker = position;
	}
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

static void note_mutation(TiaWalk *walk, guint flags)
{
	walk->flags |= flags & TIA_REF_DEFERRED ? 0 : TIA_USE_MUTATES;
}

void tia_walk_use_unknown(TiaWalk *walk, const char *tail, guint flags, gboolean is_fresh)
{
	if (*tail)
		tia_walk_add(walk, tail, flags, NULL);
	if (!is_fresh && tia_use_changes_object(tail, flags))
		note_mutation(walk, flags);
}

/* The object that a use changes, if it changes one, as a scope would name it. */
static char *changed_part(const char *name, const char *tail, guint flags)
{
	GString *part = g_string_new(name);
	g_string_append_len(part, tail,
			    flags & TIA_REF_MUTATED || !*tail ? -1 : strrchr(tail, '.') - tail);
	/* An object's attributes are part of it, whichever way they are reached. */
	if (g_str_has_suffix(part->str, ".*") || g_str_has_suffix(part->str, ".__dict__"))
		g_string_truncate(part, strrchr(part->str, '.') - part->str);
	return g_string_free(g_string_append(part, flags & TIA_REF_INSIDE ? "[]" : ""), FALSE);
}

/* Whether nothing but this code holds the object that a use of its own variable may change. */
static gboolean is_fresh(const TiaWalk *walk, const char *name, const char *tail, guint flags)
{
	const TiaBound *variable = g_hash_table_lookup(walk->scope->names, name);
	g_autofree char *part = changed_part(name, tail, flags);
	const TiaBound *changed = g_hash_table_lookup(walk->scope->names, part);
	return (variable->flags == TIA_BOUND_FRESH ||
		(variable->flags == TIA_BOUND_SELF && walk->constructs)) &&
	       (changed == variable || (changed && changed->flags == TIA_BOUND_FRESH));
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
	gboolean changes = tia_use_changes_object(tail, flags);
	gboolean calls_method = *tail && flags & TIA_REF_CALLED;
	/* Whoever called this method had the object at hand, and has answered for it. */
	gboolean calls_own = !changes && calls_method && bound->flags == TIA_BOUND_SELF &&
			     !strchr(tail + 1, '.');
	gboolean is_confined = calls_own || ((changes || calls_method) && is_own &&
					     is_fresh(walk, name, tail, flags));
	tia_walk_use_unknown(walk, tail, flags, is_confined);
	/* A variable that is called for its effect may hold a method, such as a list's append. */
	if ((!is_own && flags & TIA_REF_ASSIGNED) ||
	    (!*tail && flags & TIA_REF_CALLED && flags & TIA_REF_DISCARDED))
		note_mutation(walk, flags);
}

typedef struct {
	TiaWalk *walk;
	guint flags;
} WordUse;

static void add_word(const char *word, gpointer data)
{
	const WordUse *use = data;
	tia_walk_add_joined(use->walk, use->flags & TIA_REF_ANNOTATION ? "" : ".", word,
			    use->flags | TIA_REF_QUOTED);
}

/* "pkg.mod.name" is how mock, settings and entry points name a global. */
static void add_dotted_target(TiaWalk *walk, const TiaNode *content, guint flags)
{
	g_autofree char *chain = tia_words_target(content);
	if (!chain || flags & TIA_REF_ANNOTATION)
		return;
	TiaRef ref = {g_string_chunk_insert_const(walk->strings, chain), flags | TIA_REF_QUOTED, 0,
		      NULL};
	g_array_append_val(walk->refs, ref);
}

void tia_walk_use_text(TiaWalk *walk, const TiaNode *content, guint flags)
{
	tia_words_each(content, flags & TIA_REF_ANNOTATION, add_word, &(WordUse){walk, flags});
	add_dotted_target(walk, content, flags);
}
