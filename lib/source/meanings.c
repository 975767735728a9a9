#include "source/meanings.h"

#include "base/strings.h"
#include "source/imports.h"

#include <string.h>

/* Scopes are not told apart: a name that is bound in two ways anywhere is sure to be neither. */
struct TiaMeanings {
	GHashTable *imports;   /* name -> GPtrArray of the dotted names that imports bind it to */
	GHashTable *others;    /* the names that anything else binds */
	guint64 alias_lengths; /* a bit for the length of each name that `as` gives, modulo 64 */
};

static gboolean is_bound_here(const TiaNode *name)
{
	const TiaNode *parent = name->parent;
	switch (parent->type) {
	case N_assignment:
	case N_augmented_assignment:
	case N_for_in_clause:
	case N_for_statement:
		return name->field == F_left;
	case N_class_definition:
	case N_default_parameter:
	case N_function_definition:
	case N_named_expression:
	case N_typed_default_parameter:
		return name->field == F_name;
	case N_as_pattern_target:
	case N_dictionary_splat_pattern:
	case N_list_pattern:
	case N_list_splat_pattern:
	case N_pattern_list:
	case N_tuple_pattern:
	case N_typed_parameter:
		return TRUE;
	default:
		return parent->field == F_parameters;
	}
}

/* Every name in a file is asked about, and this settles most without a lookup. */
static guint64 length_bit(gsize length)
{
	return (guint64)1 << length % 64;
}

static void add_imports(TiaMeanings *meanings, const TiaNode *statement)
{
	g_autoptr(GArray) imports = tia_imports_of(statement);
	for (guint i = 0; i < imports->len; i++) {
		const TiaImport *import = &g_array_index(imports, TiaImport, i);
		const char *dot = strrchr(import->target, '.');
		if (dot && !g_str_equal(dot + 1, import->alias))
			meanings->alias_lengths |= length_bit(strlen(import->alias));
		GPtrArray *targets = g_hash_table_lookup(meanings->imports, import->alias);
		if (!targets)
			g_hash_table_insert(meanings->imports, g_strdup(import->alias),
					    targets = g_ptr_array_new_with_free_func(g_free));
		if (!g_ptr_array_find_with_equal_func(targets, import->target + 1, g_str_equal,
						      NULL))
			g_ptr_array_add(targets, g_strdup(import->target + 1));
	}
}

static void add_bindings(TiaMeanings *meanings, const TiaNode *node)
{
	TIA_EACH_CHILD (child, node)
		if (tia_node_is_import(child))
			add_imports(meanings, child);
		else if (child->child)
			add_bindings(meanings, child);
		else if (child->type == N_as_pattern_target ||
			 (child->type == N_identifier && is_bound_here(child)))
			g_hash_table_add(meanings->others, tia_node_name(child));
}

TiaMeanings *tia_meanings_attach(TiaNode *module)
{
	TiaMeanings *meanings = g_new0(TiaMeanings, 1);
	meanings->imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						  (GDestroyNotify)g_ptr_array_unref);
	meanings->others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	add_bindings(meanings, module);
	module->meanings = meanings;
	return meanings;
}

void tia_meanings_free(TiaMeanings *meanings)
{
	g_hash_table_unref(meanings->others);
	g_hash_table_unref(meanings->imports);
	g_free(meanings);
}

static const TiaMeanings *meanings_of(const TiaNode *node)
{
	while (node->parent)
		node = node->parent;
	return node->meanings;
}

static gboolean is_among(const char *start, const char *tail, const char *const *names)
{
	gsize length = strlen(start);
	for (; *names; names++)
		if (strncmp(*names, start, length) == 0 && g_str_equal(*names + length, tail))
			return TRUE;
	return FALSE;
}

gboolean tia_node_means(const TiaNode *node, const char *const *names)
{
	const TiaNode *first = node;
	while (tia_node_is(first, N_attribute))
		first = first->child;
	if (!tia_node_is(first, N_identifier))
		return FALSE;
	const TiaMeanings *meanings = meanings_of(first);
	g_autofree char *name = tia_node_name(first);
	if (g_hash_table_contains(meanings->others, name))
		return FALSE;
	g_autofree char *whole = tia_node_name(node);
	const GPtrArray *targets = g_hash_table_lookup(meanings->imports, name);
	if (!targets)
		return !g_hash_table_contains(meanings->imports, "*") &&
		       is_among("builtins.", whole, names);
	for (guint i = 0; i < targets->len; i++)
		if (!is_among(targets->pdata[i], whole + strcspn(whole, "."), names))
			return FALSE;
	return TRUE;
}

gboolean tia_node_may_mean(const TiaNode *node, const char *const *words)
{
	const TiaNode *last = tia_node_last_name(node);
	if (!last || tia_node_says_any(last, words))
		return last != NULL;
	const TiaMeanings *meanings = last->field == F_attribute ? NULL : meanings_of(last);
	if (!meanings || !(meanings->alias_lengths & length_bit(last->length)))
		return FALSE;
	g_autofree char *name = tia_node_name(last);
	const GPtrArray *targets = g_hash_table_lookup(meanings->imports, name);
	for (guint i = 0; targets && i < targets->len; i++) {
		const char *dot = strrchr(targets->pdata[i], '.');
		if (g_strv_contains(words, dot ? dot + 1 : targets->pdata[i]))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_node_is_for_type_checkers(const TiaNode *block)
{
	return block->field == F_consequence &&
	       tia_node_means(tia_node_field(block->parent, F_condition),
			      TIA_STRV("typing.TYPE_CHECKING", "typing_extensions.TYPE_CHECKING"));
}
