#include "source/finders.h"

#include "base/strings.h"
#include "source/meanings.h"
#include "source/outline.h"

static gboolean is_looked_into(const TiaNode *node)
{
	const TiaNode *parent = node->parent;
	if (parent->type == N_argument_list)
		return node == tia_node_operand(parent, 0) &&
		       tia_node_says_any(tia_node_field(parent->parent, F_function),
					 TIA_STRV("getattr", "hasattr", "isinstance"));
	return parent->type == N_attribute || parent->type == N_comparison_operator ||
	       parent->type == N_not_operator || parent->type == N_expression_statement ||
	       node->field == F_condition ||
	       (parent->type == N_boolean_operator && is_looked_into(parent));
}

static gboolean hands_on(const TiaNode *node, const char *variable)
{
	if (node->type == N_identifier)
		return tia_node_says(node, variable) && node->field != F_left &&
		       !is_looked_into(node);
	TIA_EACH_CHILD (child, node)
		if (hands_on(child, variable))
			return TRUE;
	return FALSE;
}

static guint flags_for_module(const TiaNode *module)
{
	if (is_looked_into(module))
		return TIA_USE_PEEKS_AT_MODULES;
	const TiaNode *target = module->parent->type == N_assignment
					? tia_node_field(module->parent, F_left)
					: NULL;
	const TiaNode *function = module;
	while (function && function->type != N_function_definition)
		function = function->parent;
	g_autofree char *variable =
		function && tia_node_is(target, N_identifier) ? tia_node_name(target) : NULL;
	return variable && !hands_on(tia_node_field(function, F_body), variable)
		       ? TIA_USE_PEEKS_AT_MODULES
		       : TIA_USE_FINDS_MODULES;
}

/* The expression that takes one item from a dictionary, or NULL if it is used otherwise. */
static const TiaNode *item_of(const TiaNode *dictionary, const TiaNode **key)
{
	const TiaNode *parent = dictionary->parent;
	if (parent->type == N_subscript && dictionary->field == F_value) {
		*key = tia_node_field(parent, F_subscript);
		return parent;
	}
	if (parent->type != N_attribute || parent->field != F_function ||
	    !tia_node_says_any(tia_node_last_name(parent), TIA_STRV("get", "pop")))
		return NULL;
	*key = tia_node_operand(tia_node_field(parent->parent, F_arguments), 0);
	return parent->parent;
}

gboolean tia_is_module_table(const TiaNode *node)
{
	return tia_node_says(node, "sys.modules") ||
	       (!tia_node_is(node, N_call) && tia_node_may_mean(node, TIA_STRV("modules")) &&
		tia_node_means(node, TIA_STRV("sys.modules")));
}

guint tia_finder_flags(const TiaNode *node)
{
	const TiaNode *name = tia_node_last_name(node);
	const TiaNode *key = NULL;
	if (node->type == N_call) {
		if (tia_node_says_any(name, TIA_STRV("eval", "exec")))
			return TIA_USE_FINDS_MODULES;
		return tia_node_may_mean(node, TIA_STRV("__import__", "getmodule", "import_module"))
			       ? flags_for_module(node)
			       : 0;
	}
	if (tia_node_says_any(name, TIA_STRV("__globals__", "f_globals")))
		return item_of(node, &key) && tia_node_is(key, N_string) ? TIA_USE_PEEKS_AT_MODULES
									 : TIA_USE_FINDS_MODULES;
	/* As in pytest's `request.module`. */
	if (node->type == N_attribute && tia_node_says(name, "module"))
		return flags_for_module(node);
	if (!tia_is_module_table(node) || node->parent->type == N_comparison_operator)
		return 0;
	const TiaNode *module = item_of(node, &key);
	if (module && (module->field == F_left || module->parent->type == N_delete_statement))
		return 0;
	return module ? flags_for_module(module) : TIA_USE_FINDS_MODULES;
}
