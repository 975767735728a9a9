#include "source/memo.h"

#include "base/strings.h"
#include "source/meanings.h"
#include "source/outline.h"
#include "source/words.h"

static gboolean names_a_cache(const TiaNode *decorator)
{
	const TiaNode *function = tia_node_is(decorator, N_call) ? decorator->child : decorator;
	if (tia_node_says(tia_node_last_name(function), "partial"))
		function = tia_node_operand(tia_node_field(decorator, F_arguments), 0);
	return tia_words_name_a_cache(tia_node_last_name(function));
}

static gboolean is_jitclass(const TiaNode *decorator)
{
	return tia_node_may_mean(decorator, TIA_STRV("jitclass"));
}

static gboolean has_decorator(const TiaNode *definition,
			      gboolean (*is_wanted)(const TiaNode *decorator))
{
	if (tia_node_is(definition->parent, N_decorated_definition))
		TIA_EACH_CHILD (decorator, definition->parent)
			if (decorator->type == N_decorator &&
			    is_wanted(tia_node_operand(decorator, 0)))
				return TRUE;
	return FALSE;
}

static gboolean has_caching_decorator(const TiaNode *definition)
{
	for (const TiaNode *outer = definition->parent; outer; outer = outer->parent)
		if (outer->type == N_class_definition && has_decorator(outer, is_jitclass))
			return TRUE;
	return has_decorator(definition, names_a_cache);
}

static gboolean has_parameter(const TiaNode *definition, guint index, const char *name)
{
	const TiaNode *parameter =
		tia_node_operand(tia_node_field(definition, F_parameters), index);
	return tia_node_says(
		tia_node_is(parameter, N_typed_parameter) ? parameter->child : parameter, name);
}

/* Django keeps what a tag has compiled, and SQLAlchemy the statement that a type has shaped. */
static gboolean is_compiled_once(const TiaNode *definition)
{
	return (has_parameter(definition, 0, "parser") && has_parameter(definition, 1, "token")) ||
	       tia_node_says_any(tia_node_field(definition, F_name),
				 TIA_STRV("bind_expression", "bind_processor", "column_expression",
					  "load_dialect_impl", "result_processor"));
}

gboolean tia_is_memoised(const TiaNode *definition)
{
	return has_caching_decorator(definition) || is_compiled_once(definition);
}

static gboolean spells(const TiaNode *node, const char *name)
{
	if (node->type == N_identifier)
		return node->field != F_name && node->field != F_attribute &&
		       (tia_node_says(node, name) || tia_node_says(node, "locals"));
	TIA_EACH_CHILD (child, node)
		if (spells(child, name))
			return TRUE;
	return FALSE;
}

gboolean tia_decorator_wraps(const TiaNode *decorator)
{
	const TiaNode *whole = decorator->parent;
	const TiaNode *outer = whole->parent;
	while (outer && outer->type != N_function_definition && outer->type != N_class_definition)
		outer = outer->parent;
	if (decorator != whole->child || !tia_node_is(outer, N_function_definition))
		return TRUE;
	g_autofree char *name =
		tia_node_name(tia_node_field(tia_node_field(whole, F_definition), F_name));
	return spells(outer, name);
}

typedef struct {
	const TiaScope *scope;
	GHashTable *results; /* the variables that have been given one */
	gboolean is_kept;
} Flow;

/* Returns whether an expression can be, or hold, what a function of the closure has returned. */
static gboolean follow_result(Flow *flow, const TiaNode *node)
{
	if (node->type == N_identifier) {
		g_autofree char *name = tia_node_name(node);
		gboolean is_own;
		return node->field == F_function
			       ? tia_scope_find(flow->scope, name, &is_own) && !is_own
			       : g_hash_table_contains(flow->results, name);
	}
	gboolean has_result = FALSE;
	TIA_EACH_CHILD (child, node)
		if (child->field != F_left || node->type != N_assignment)
			has_result |= follow_result(flow, child);
	if (!has_result)
		return FALSE;
	const TiaNode *target = node->type == N_assignment	   ? tia_node_field(node, F_left)
				: node->type == N_named_expression ? tia_node_field(node, F_name)
								   : NULL;
	if (tia_node_is(target, N_identifier))
		g_hash_table_add(flow->results, tia_node_name(target));
	else if (target || (node->type == N_argument_list && tia_node_count_operands(node) > 1))
		flow->is_kept = TRUE;
	return TRUE;
}

guint tia_wrapper_flags(const TiaNode *body, const TiaScope *scope)
{
	g_autoptr(GHashTable) results =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Flow flow = {scope, results, FALSE};
	gboolean calls = follow_result(&flow, body);
	return (calls ? TIA_USE_CALLS_CLOSURE : 0) | (flow.is_kept ? TIA_USE_KEEPS_RESULT : 0);
}
