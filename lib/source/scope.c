#include "source/scope.h"

#include "base/strings.h"
#include "source/imports.h"
#include "source/meanings.h"

#include <string.h>

static void bound_free(gpointer data)
{
	TiaBound *bound = data;
	g_clear_pointer(&bound->imports, g_ptr_array_unref);
	g_free(bound);
}

static TiaScope *scope_new(const TiaScope *outer)
{
	TiaScope *scope = g_new0(TiaScope, 1);
	scope->outer = outer;
	scope->has_class = outer && outer->has_class;
	scope->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, bound_free);
	return scope;
}

void tia_scope_free(TiaScope *scope)
{
	g_hash_table_unref(scope->names);
	g_free(scope);
}

static TiaBound *bind_name(TiaScope *scope, const char *name, guint flags)
{
	TiaBound *bound = g_hash_table_lookup(scope->names, name);
	if (!bound) {
		bound = g_new0(TiaBound, 1);
		g_hash_table_insert(scope->names, g_strdup(name), bound);
	}
	bound->flags |= flags;
	return bound;
}

static void bind_target(TiaScope *scope, const TiaNode *target, guint flags)
{
	if (!target || target->type == N_attribute || target->type == N_subscript)
		return;
	if (target->type == N_identifier ||
	    (target->type == N_as_pattern_target && !target->child)) {
		g_autofree char *name = tia_node_name(target);
		bind_name(scope, name, flags);
		return;
	}
	TIA_EACH_CHILD (child, target)
		if (child->field != F_type && child->field != F_value)
			bind_target(scope, child,
				    flags == TIA_BOUND_FRESH ? TIA_BOUND_FOREIGN : flags);
}

static gboolean makes_new_object(const TiaNode *value)
{
	switch (value ? value->type : N_none) {
	case N_call:
		/* Any other class can be a singleton, or a view of its argument. */
		return tia_node_says(tia_node_last_name(value), "__new__") ||
		       tia_node_means(value->child,
				      TIA_STRV("builtins.bytearray", "builtins.dict",
					       "builtins.list", "builtins.set", "builtins.sorted",
					       "collections.Counter", "collections.OrderedDict",
					       "collections.defaultdict", "collections.deque",
					       "copy.copy", "copy.deepcopy", "io.BytesIO",
					       "io.StringIO"));
	case N_binary_operator:
	case N_dictionary:
	case N_dictionary_comprehension:
	case N_integer:
	case N_list:
	case N_list_comprehension:
	case N_none:
	case N_set:
	case N_set_comprehension:
	case N_string:
		return TRUE;
	default:
		return FALSE;
	}
}

static void bind_part(TiaScope *scope, const TiaNode *owner, const char *suffix, guint flags)
{
	g_autofree char *name = tia_node_name(owner);
	g_autofree char *part = g_strconcat(name, suffix, NULL);
	bind_name(scope, part, flags);
}

static void bind_source(TiaScope *scope, const TiaNode *target, const TiaNode *value)
{
	if (target->type != N_identifier ||
	    !(tia_node_is(value, N_identifier) || tia_node_is(value, N_attribute)))
		return;
	g_autofree char *name = tia_node_name(target);
	bind_name(scope, name, 0)->source = value;
}

static void follow_assignment(TiaScope *scope, const TiaNode *assignment)
{
	const TiaNode *target = tia_node_field(assignment, F_left);
	const TiaNode *value = tia_node_field(assignment, F_right);
	if (!target || !value)
		return;
	bind_source(scope, target, value);
	gboolean is_new = makes_new_object(value);
	/* Where a branch is not taken, the attribute is one that the object had before. */
	const TiaNode *block = assignment->parent->parent;
	gboolean is_certain = block && tia_node_is(block->parent, N_function_definition);
	if (target->type == N_attribute && (is_certain || !is_new))
		bind_part(scope, target, "", is_new ? TIA_BOUND_FRESH : TIA_BOUND_FOREIGN);
	if (target->type == N_subscript && !is_new)
		bind_part(scope, tia_node_field(target, F_value), "[]", TIA_BOUND_FOREIGN);
	if (value->type == N_call &&
	    tia_node_means(value->child, TIA_STRV("collections.defaultdict")) &&
	    tia_node_count_operands(tia_node_field(value, F_arguments)) == 1)
		bind_part(scope, target, "[]", TIA_BOUND_FRESH);
}

static void bind_imports(TiaScope *scope, const TiaNode *statement)
{
	g_autoptr(GArray) imports = tia_imports_of(statement);
	for (guint i = 0; i < imports->len; i++) {
		const TiaImport *import = &g_array_index(imports, TiaImport, i);
		TiaBound *bound = bind_name(scope, import->alias, 0);
		if (!bound->imports)
			bound->imports = g_ptr_array_new_with_free_func(g_free);
		g_ptr_array_add(bound->imports, g_strdup(import->target));
	}
}

static void bind_all(TiaScope *scope, const TiaNode *node, gboolean in_function)
{
	switch (node->type) {
	case N_class_definition:
	case N_function_definition:
		if (in_function)
			bind_target(scope, tia_node_field(node, F_name), TIA_BOUND_FRESH);
		return;
	case N_lambda:
		return;
	case N_block:
		if (!in_function && tia_node_is_for_type_checkers(node))
			return;
		break;
	case N_assignment:
		bind_target(scope, tia_node_field(node, F_left),
			    makes_new_object(tia_node_field(node, F_right)) ? TIA_BOUND_FRESH
									    : TIA_BOUND_FOREIGN);
		if (in_function)
			follow_assignment(scope, node);
		break;
	case N_augmented_assignment:
		bind_target(scope, tia_node_field(node, F_left), 0);
		break;
	case N_for_statement:
		bind_target(scope, tia_node_field(node, F_left), TIA_BOUND_FOREIGN);
		break;
	case N_type_alias_statement:
		if (!in_function)
			bind_target(scope, tia_node_field(node, F_left), TIA_BOUND_FOREIGN);
		break;
	case N_named_expression:
		bind_target(scope, tia_node_field(node, F_name), TIA_BOUND_FOREIGN);
		break;
	case N_case_pattern:
		/* A function's captures pass for globals, which can only add dependencies. */
		if (!in_function)
			bind_target(scope, node, TIA_BOUND_FOREIGN);
		break;
	case N_as_pattern_target:
	case N_delete_statement:
		bind_target(scope, node, TIA_BOUND_FOREIGN);
		break;
	case N_global_statement:
		bind_target(scope, node, TIA_BOUND_GLOBAL);
		break;
	case N_nonlocal_statement:
		bind_target(scope, node, TIA_BOUND_NONLOCAL);
		break;
	default:
		if (tia_node_is_import(node))
			bind_imports(scope, node);
	}
	TIA_EACH_CHILD (child, node)
		bind_all(scope, child, in_function);
}

/* The class that a function is a method of, or NULL. */
static const TiaNode *class_of(const TiaNode *definition)
{
	const TiaNode *owner = definition->parent;
	while (owner && owner->type != N_class_definition && owner->type != N_function_definition)
		owner = owner->parent;
	return tia_node_is(owner, N_class_definition) ? owner : NULL;
}

static gboolean is_sure_metaclass(const TiaNode *class)
{
	const TiaNode *bases = tia_node_field(class, F_superclasses);
	if (bases)
		TIA_EACH_CHILD (base, bases)
			if (tia_node_means(base, TIA_STRV("abc.ABCMeta", "builtins.type",
							  "enum.EnumMeta", "enum.EnumType")))
				return TRUE;
	return FALSE;
}

/* Whether a method's first parameter may be its class. */
static gboolean takes_class(const TiaNode *definition, const TiaNode *first)
{
	if (tia_node_says_any(first, TIA_STRV("cls", "klass", "mcs")) ||
	    tia_node_says_any(tia_node_field(definition, F_name),
			      TIA_STRV("__class_getitem__", "__init_subclass__", "__new__")) ||
	    is_sure_metaclass(class_of(definition)))
		return TRUE;
	if (definition->parent->type == N_decorated_definition)
		TIA_EACH_CHILD (decorator, definition->parent)
			if (decorator->type == N_decorator &&
			    tia_node_may_mean(tia_node_operand(decorator, 0),
					      TIA_STRV("classmethod", "classproperty")))
				return TRUE;
	return FALSE;
}

/* The parameter in which a metaclass gets the names of a class body, or NULL. */
static const TiaNode *namespace_of(const TiaNode *definition)
{
	if (!is_sure_metaclass(class_of(definition)) ||
	    !tia_node_says_any(tia_node_field(definition, F_name), TIA_STRV("__init__", "__new__")))
		return NULL;
	return tia_node_operand(tia_node_field(definition, F_parameters), 3);
}

static void bind_parameters(TiaScope *scope, const TiaNode *definition)
{
	const TiaNode *parameters = tia_node_field(definition, F_parameters);
	if (!parameters)
		return;
	gboolean has_self = definition->type == N_function_definition && class_of(definition);
	const TiaNode *namespace = namespace_of(definition);
	TIA_EACH_CHILD (parameter, parameters) {
		if (parameter->type == N_TOKEN)
			continue;
		const TiaNode *value = tia_node_field(parameter, F_value);
		guint flags = has_self ? TIA_BOUND_SELF : TIA_BOUND_FOREIGN;
		if (tia_node_is(value, N_dictionary) || tia_node_is(value, N_list) ||
		    tia_node_is(value, N_call))
			flags |= TIA_BOUND_DEFAULT;
		if (*parameter->text == '*' || parameter == namespace)
			flags = TIA_BOUND_FRESH;
		const TiaNode *name = parameter;
		while (name->child && tia_node_operand(name, 0))
			name = tia_node_operand(name, 0);
		scope->has_class |= has_self && takes_class(definition, name);
		bind_target(scope, name, flags);
		bind_source(scope, name, value);
		has_self = FALSE;
	}
}

TiaScope *tia_scope_of_function(const TiaNode *definition, const TiaScope *outer)
{
	TiaScope *scope = scope_new(outer);
	bind_parameters(scope, definition);
	const TiaNode *body = tia_node_field(definition, F_body);
	if (body)
		bind_all(scope, body, TRUE);
	return scope;
}

TiaScope *tia_scope_of_statement(const TiaNode *statement)
{
	TiaScope *scope = scope_new(NULL);
	bind_all(scope, statement, FALSE);
	return scope;
}

TiaScope *tia_scope_of_expression(const TiaNode *expression, const TiaScope *outer)
{
	TiaScope *scope = scope_new(outer);
	bind_parameters(scope, expression);
	TIA_EACH_CHILD (child, expression)
		if (child->type == N_for_in_clause)
			bind_target(scope, tia_node_field(child, F_left), TIA_BOUND_FOREIGN);
	return scope;
}

const TiaBound *tia_scope_find(const TiaScope *scope, const char *name, gboolean *is_own)
{
	*is_own = TRUE;
	for (; scope; scope = scope->outer, *is_own = FALSE) {
		const TiaBound *bound = g_hash_table_lookup(scope->names, name);
		if (bound && bound->flags & TIA_BOUND_GLOBAL)
			return NULL;
		if (bound && !(bound->flags & TIA_BOUND_NONLOCAL))
			return bound;
	}
	return NULL;
}
