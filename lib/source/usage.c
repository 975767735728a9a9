#include "source/usage.h"

#include "base/strings.h"
#include "source/finders.h"
#include "source/meanings.h"
#include "source/memo.h"
#include "source/walk.h"
#include "source/words.h"

#include <string.h>

#define WRITES (TIA_REF_MUTATED | TIA_REF_ASSIGNED)

static void visit(TiaWalk *walk, const TiaNode *node, guint flags);

static void visit_children(TiaWalk *walk, const TiaNode *node, guint flags)
{
	TIA_EACH_CHILD (child, node)
		visit(walk, child, flags);
}

static gboolean is_call_of(const TiaNode *node, const char *const *names)
{
	return tia_node_is(node, N_call) &&
	       !tia_node_is(tia_node_field(node, F_function), N_call) &&
	       tia_node_may_mean(node, names);
}

static const TiaNode *argument(const TiaNode *call, guint index)
{
	const TiaNode *arguments = tia_node_field(call, F_arguments);
	return tia_node_is(arguments, N_argument_list) ? tia_node_operand(arguments, index) : NULL;
}

static void use_chain(TiaWalk *walk, const TiaNode *node, const char *tail, guint flags);

/* After `names = Config.names`, a change to the one is a change to the other. */
static void use_variable(TiaWalk *walk, const TiaNode *identifier, const char *tail, guint flags)
{
	tia_walk_use_name(walk, identifier, tail, flags);
	if (walk->follows_alias || !tia_use_changes_object(tail, flags))
		return;
	g_autofree char *name = tia_node_name(identifier);
	gboolean is_own;
	const TiaBound *bound = tia_scope_find(walk->scope, name, &is_own);
	if (!bound || !bound->source)
		return;
	walk->follows_alias = TRUE;
	use_chain(walk, bound->source, tail, *tail ? flags : flags & ~TIA_REF_ASSIGNED);
	walk->follows_alias = FALSE;
}

/* Uses `node` followed by the attributes in `tail`, which is "" or like ".a.b". */
static void use_chain(TiaWalk *walk, const TiaNode *node, const char *tail, guint flags)
{
	g_autoptr(GString) attributes = g_string_new(tail);
	for (node = tia_node_unparenthesized(node); tia_node_is(node, N_attribute);
	     node = tia_node_unparenthesized(tia_node_field(node, F_object))) {
		g_autofree char *name = tia_node_name(tia_node_field(node, F_attribute));
		g_string_prepend_c(g_string_prepend(attributes, name), '.');
		walk->flags |= tia_finder_flags(node);
	}
	if (!node)
		return;
	if (node->type == N_identifier) {
		walk->flags |= tia_is_module_table(node) ? tia_finder_flags(node) : 0;
		use_variable(walk, node, attributes->str, flags);
		return;
	}
	if (is_call_of(node, TIA_STRV("globals")) ||
	    (!walk->own && is_call_of(node, TIA_STRV("locals", "vars")) && !argument(node, 0)))
		if (tia_use_changes_object(attributes->str, flags))
			tia_walk_add(walk, "*", (flags & TIA_REF_INHERITED) | TIA_REF_ASSIGNED,
				     NULL);
	gboolean is_fresh =
		node->type == N_string || (walk->constructs && is_call_of(node, TIA_STRV("super")));
	gboolean reaches_inside =
		node->type == N_subscript && tia_use_changes_object(attributes->str, flags);
	tia_walk_use_unknown(walk, attributes->str, flags, is_fresh || reaches_inside);
	visit(walk, node,
	      (flags & TIA_REF_INHERITED) | (reaches_inside ? TIA_REF_MUTATED : TIA_REF_VALUE));
}

/* Uses the attribute of `object` that the expression `name` computes; a global if it is NULL. */
static void use_computed(TiaWalk *walk, const TiaNode *object, const TiaNode *name, guint flags)
{
	g_autofree char *pattern = tia_words_pattern(name);
	g_autofree char *tail = g_strconcat(".", pattern, NULL);
	if (object)
		use_chain(walk, object, tail, flags);
	else
		tia_walk_add(walk, pattern, flags, NULL);
	if (name)
		visit(walk, name, (flags & TIA_REF_INHERITED) | TIA_REF_VALUE);
}

static void visit_arguments(TiaWalk *walk, const TiaNode *call, guint from, guint flags)
{
	const TiaNode *arguments = tia_node_field(call, F_arguments);
	if (!tia_node_is(arguments, N_argument_list)) {
		visit(walk, arguments, flags);
		return;
	}
	guint index = 0;
	TIA_EACH_CHILD (each, arguments)
		if (each->type != N_TOKEN && index++ >= from)
			visit(walk, each, flags);
}

/* patch.multiple(target, NAME=value) wants each NAME to be there. */
static void use_patched_members(TiaWalk *walk, const TiaNode *call, guint flags)
{
	const TiaNode *target = argument(call, 0);
	g_autofree char *module = NULL;
	if (target->type == N_string && tia_node_is(target->child->next, N_string_content))
		module = g_strdup_printf("@%.*s", (int)target->child->next->length,
					 target->child->next->text);
	TIA_EACH_CHILD (each, target->parent) {
		if (each->type != N_keyword_argument)
			continue;
		g_autofree char *name = tia_node_name(tia_node_field(each, F_name));
		g_autofree char *tail = g_strconcat(".", name, NULL);
		if (module)
			tia_walk_add_joined(walk, module, tail, flags | TIA_REF_QUOTED);
		else
			use_chain(walk, target, tail, flags);
	}
}

/* Handles the calls that reach names without spelling them. Returns how many arguments it used. */
static guint visit_reflection(TiaWalk *walk, const TiaNode *call, guint flags)
{
	guint inherited = flags & TIA_REF_INHERITED;
	const TiaNode *first = argument(call, 0);
	const TiaNode *second = argument(call, 1);
	const TiaNode *function = tia_node_field(call, F_function);
	gboolean is_builtin = tia_node_is(function, N_identifier);
	if (is_builtin && second && is_call_of(call, TIA_STRV("getattr", "hasattr"))) {
		use_computed(walk, first, second,
			     inherited | (flags & (WRITES | TIA_REF_OUTERMOST)) | TIA_REF_VALUE);
		return 2;
	}
	if (tia_node_is(second, N_string) || (second && is_builtin))
		if (is_call_of(call, TIA_STRV("setattr", "delattr", "object"))) {
			/* A decorator patches only while its function runs. */
			use_computed(walk, first, second,
				     inherited | TIA_REF_VALUE |
					     (flags & TIA_REF_DECORATOR ? 0 : TIA_REF_ASSIGNED));
			return 2;
		}
	if (first && is_call_of(call, TIA_STRV("multiple")))
		use_patched_members(walk, call, inherited | TIA_REF_VALUE);
	if (is_builtin && first && is_call_of(call, TIA_STRV("vars", "dir"))) {
		use_computed(walk, first, NULL, inherited | (flags & WRITES) | TIA_REF_VALUE);
		return 1;
	}
	if (is_builtin && (is_call_of(call, TIA_STRV("globals", "eval", "exec")) ||
			   (!walk->own && is_call_of(call, TIA_STRV("locals", "vars", "dir")))))
		use_computed(walk, NULL, NULL, inherited | TIA_REF_VALUE);
	if (is_call_of(call, TIA_STRV("attrgetter", "methodcaller", "__getattribute__")))
		tia_walk_add(walk, tia_node_is(first, N_string) ? ".__class__" : ".*",
			     inherited | TIA_REF_VALUE, NULL);
	walk->flags |= tia_finder_flags(call);
	if (second && is_call_of(call, TIA_STRV("cast"))) {
		gboolean is_typing =
			tia_node_means(function, TIA_STRV("typing.cast", "typing_extensions.cast"));
		visit(walk, first,
		      inherited | TIA_REF_VALUE | (is_typing ? TIA_REF_ANNOTATION : 0));
		return 1;
	}
	return 0;
}

static void visit_attribute(TiaWalk *walk, const TiaNode *node, guint flags)
{
	if (!tia_node_says(tia_node_last_name(node), "__dict__")) {
		use_chain(walk, node, "", flags);
		return;
	}
	/* Objects that are given their __dict__ can all share one. */
	if (flags & TIA_REF_ASSIGNED)
		walk->flags |= TIA_USE_MUTATES;
	use_computed(walk, tia_node_field(node, F_object), NULL, flags);
}

static gboolean is_text(const TiaNode *attribute)
{
	return tia_node_says_any(tia_node_last_name(attribute),
				 TIA_STRV("__doc__", "__module__", "__name__", "__qualname__"));
}

static gboolean passes_a_name(const TiaNode *call)
{
	const TiaNode *arguments = tia_node_field(call, F_arguments);
	if (tia_node_is(arguments, N_argument_list))
		TIA_EACH_CHILD (each, arguments) {
			const TiaNode *value = each->type == N_keyword_argument
						       ? tia_node_field(each, F_value)
						       : each;
			if (tia_node_is(value, N_identifier) ||
			    (tia_node_is(value, N_attribute) && !is_text(value)))
				return TRUE;
		}
	return FALSE;
}

static void visit_call(TiaWalk *walk, const TiaNode *call, guint flags)
{
	guint inherited = flags & TIA_REF_INHERITED;
	const TiaNode *function = tia_node_unparenthesized(tia_node_field(call, F_function));
	guint callee = (flags & (TIA_REF_DISCARDED | TIA_REF_OUTERMOST | TIA_REF_DECORATOR)) |
		       inherited | TIA_REF_CALLED | (flags & TIA_REF_CALLED ? TIA_REF_RECALLED : 0);
	gboolean takes = !(flags & (TIA_REF_DISCARDED | TIA_REF_DECORATOR)) && passes_a_name(call);
	guint outer_taker = walk->taker, n_takers = walk->n_takers;
	visit(walk, function, callee | (takes ? TIA_REF_TAKES : flags & TIA_REF_TAKES));
	walk->taker = walk->n_takers == n_takers + 1 ? walk->last_taker : 0;
	if (flags & WRITES)
		tia_walk_use_unknown(walk, "", inherited | TIA_REF_MUTATED, FALSE);

	guint passed = inherited | TIA_REF_VALUE | (takes ? TIA_REF_PASSED : 0);
	if (tia_words_name_a_cache(tia_node_last_name(function)))
		passed |= TIA_REF_CACHED;
	if (tia_node_says(function, "next") ||
	    is_call_of(call, TIA_STRV("heappop", "heappushpop", "heapreplace")))
		passed |= TIA_REF_MUTATED;
	visit_arguments(walk, call, visit_reflection(walk, call, flags), passed);
	walk->taker = outer_taker;
}

static void visit_subscript(TiaWalk *walk, const TiaNode *node, guint flags)
{
	guint inherited = flags & TIA_REF_INHERITED;
	const TiaNode *container = tia_node_field(node, F_value);
	const TiaNode *key = tia_node_field(node, F_subscript);
	if (is_call_of(container, TIA_STRV("globals"))) {
		use_computed(walk, NULL, key,
			     inherited | TIA_REF_VALUE | (flags & WRITES ? TIA_REF_ASSIGNED : 0));
		return;
	}
	if (tia_is_module_table(container) && tia_node_says(key, "__name__"))
		use_computed(walk, NULL, NULL, inherited | TIA_REF_VALUE);
	/* `Generic[T]` is a base, and `Box[int]()` a call, of what is subscripted. */
	guint through = flags & (TIA_REF_BASE | TIA_REF_CALLED | TIA_REF_OUTERMOST);
	visit(walk, container,
	      inherited | through | TIA_REF_VALUE | (flags & WRITES ? TIA_REF_MUTATED : 0) |
		      (flags & TIA_REF_MUTATED ? TIA_REF_INSIDE : 0));
	TIA_EACH_CHILD (child, node)
		if (child != container)
			visit(walk, child, inherited | TIA_REF_VALUE);
}

/* A string may name an attribute, for getattr() or a template, or a type. */
static void visit_string(TiaWalk *walk, const TiaNode *string, guint flags)
{
	guint plain = (flags & TIA_REF_INHERITED) | TIA_REF_VALUE;
	TIA_EACH_CHILD (part, string)
		if (part->type == N_string_content)
			tia_walk_use_text(walk, part, plain);
		else if (part->type == N_interpolation)
			visit_children(walk, part, plain);
}

static void visit_in_own_scope(TiaWalk *walk, const TiaNode *node, guint flags)
{
	const TiaScope *outer = walk->scope;
	/* Defaults and the first iterable are evaluated outside it. */
	if (node->type == N_lambda && tia_node_field(node, F_parameters))
		visit(walk, tia_node_field(node, F_parameters), flags);
	TIA_EACH_CHILD (child, node)
		if (child->type == N_for_in_clause) {
			visit(walk, tia_node_field(child, F_right), flags);
			break;
		}
	g_autoptr(TiaScope) scope = tia_scope_of_expression(node, outer);
	walk->scope = scope;
	TIA_EACH_CHILD (child, node)
		if (child->field != F_parameters && child->field != F_left)
			visit(walk, child, flags | (node->type == N_lambda ? TIA_REF_DEFERRED : 0));
	walk->scope = outer;
}

static void visit_definition(TiaWalk *walk, const TiaNode *definition, guint flags)
{
	TIA_EACH_CHILD (child, definition) {
		if (child->field == F_superclasses)
			visit_children(walk, child, flags | TIA_REF_BASE);
		else if (child->field == F_type_parameters)
			visit(walk, child, flags | TIA_REF_ANNOTATION);
		else if (child->field != F_name && child->field != F_body)
			visit(walk, child, flags);
	}
	/* The body of a class in a function runs with that function. */
	if (walk->own && definition->type == N_class_definition)
		visit(walk, tia_node_field(definition, F_body), flags);
}

static void visit_parameters(TiaWalk *walk, const TiaNode *parameters, guint flags)
{
	TIA_EACH_CHILD (parameter, parameters)
		TIA_EACH_CHILD (part, parameter)
			if (part->field == F_type || part->field == F_value)
				visit(walk, part, flags);
}

/* Whether `x += y` may change the object that x names, as it does a list. */
static gboolean works_in_place(const TiaWalk *walk, const TiaNode *assignment)
{
	const TiaNode *value = tia_node_field(assignment, F_right);
	return !walk->own || !(tia_node_is(value, N_integer) || tia_node_is(value, N_float) ||
			       tia_node_is(value, N_string));
}

static void visit_assignment(TiaWalk *walk, const TiaNode *node, guint flags)
{
	guint inherited = flags & TIA_REF_INHERITED;
	guint target = inherited | TIA_REF_ASSIGNED;
	if (node->type == N_augmented_assignment)
		target |= TIA_REF_VALUE;
	if (node->type == N_augmented_assignment && works_in_place(walk, node))
		target |= TIA_REF_MUTATED;
	guint value = inherited | TIA_REF_VALUE;
	if (node->type == N_assignment)
		value |= TIA_REF_OUTERMOST;
	TIA_EACH_CHILD (child, node)
		visit(walk, child,
		      child->field == F_left || child->field == F_name ? target : value);
}

/* `x is MISSING` neither keeps an operand nor runs code of it. */
static gboolean compares_identity(const TiaNode *comparison)
{
	TIA_EACH_CHILD (child, comparison)
		if (child->type == N_TOKEN && !g_str_has_prefix(child->type_name, "is"))
			return FALSE;
	return TRUE;
}

static void visit_block(TiaWalk *walk, const TiaNode *block, guint flags)
{
	if (tia_node_is_for_type_checkers(block))
		return;
	TIA_EACH_CHILD (child, block)
		if (walk->own ||
		    (child->type != N_decorated_definition &&
		     child->type != N_function_definition && child->type != N_class_definition))
			visit(walk, child, flags);
}

static void visit_imports(TiaWalk *walk, const TiaNode *statement)
{
	g_autoptr(GArray) imports = tia_imports_of(statement);
	for (guint i = 0; i < imports->len; i++)
		tia_walk_add_import(walk, &g_array_index(imports, TiaImport, i));
}

static void visit_dotted(TiaWalk *walk, const TiaNode *node, guint flags)
{
	g_autofree char *text = tia_node_name(node);
	const char *tail = strchr(text, '.');
	tia_walk_use_name(walk, node->child, tail ? tail : "", flags);
}

/* `case Point(x=0)` reads the attribute x. */
static void add_keyword(TiaWalk *walk, const TiaNode *pattern, guint flags)
{
	g_autofree char *name = tia_node_name(pattern->child);
	tia_walk_add_joined(walk, ".", name, flags);
	for (const TiaNode *rest = pattern->child->next; rest; rest = rest->next)
		visit(walk, rest, flags);
}

static void visit(TiaWalk *walk, const TiaNode *node, guint flags)
{
	if (!node || tia_node_is_local_annotation(node))
		return;
	if (node->field == F_type || node->field == F_return_type)
		flags = (flags & TIA_REF_INHERITED) | TIA_REF_ANNOTATION | TIA_REF_VALUE;
	guint plain = (flags & TIA_REF_INHERITED) | TIA_REF_VALUE;

	switch (node->type) {
	case N_attribute:
		visit_attribute(walk, node, flags);
		break;
	case N_identifier:
		walk->flags |= tia_is_module_table(node) ? tia_finder_flags(node) : 0;
		use_variable(walk, node, "", flags);
		break;
	case N_dotted_name:
		visit_dotted(walk, node, plain);
		break;
	case N_call:
		visit_call(walk, node, flags);
		break;
	case N_subscript:
		visit_subscript(walk, node, flags);
		break;
	case N_string:
		visit_string(walk, node, flags);
		break;
	case N_comparison_operator:
		visit_children(walk, node,
			       compares_identity(node) ? flags & TIA_REF_INHERITED : plain);
		break;
	case N_keyword_argument:
		visit(walk, tia_node_field(node, F_value), flags);
		break;
	case N_keyword_pattern:
		add_keyword(walk, node, plain);
		break;
	case N_member_type:
		visit(walk, node->child, plain);
		break;
	case N_assignment:
	case N_augmented_assignment:
	case N_for_statement:
	case N_named_expression:
		visit_assignment(walk, node, flags);
		break;
	case N_as_pattern_target:
	case N_delete_statement:
		visit_children(walk, node, (flags & TIA_REF_INHERITED) | TIA_REF_ASSIGNED);
		break;
	case N_await:
	case N_expression_list:
	case N_list_pattern:
	case N_list_splat_pattern:
	case N_parenthesized_expression:
	case N_pattern_list:
	case N_tuple:
	case N_tuple_pattern:
		visit_children(walk, node, flags);
		break;
	case N_expression_statement:
		if (!tia_node_is(node->child, N_string) || memchr(node->text, '{', node->length))
			visit_children(walk, node, plain | TIA_REF_DISCARDED | TIA_REF_OUTERMOST);
		break;
	case N_decorator:
		visit_children(walk, node,
			       (flags & TIA_REF_INHERITED) | TIA_REF_CALLED | TIA_REF_DECORATOR |
				       TIA_REF_OUTERMOST |
				       (tia_decorator_wraps(node) ? TIA_REF_TAKES : 0));
		break;
	case N_class_definition:
	case N_function_definition:
		visit_definition(walk, node, plain);
		break;
	case N_parameters:
		visit_parameters(walk, node, plain);
		break;
	case N_dictionary_comprehension:
	case N_generator_expression:
	case N_lambda:
	case N_list_comprehension:
	case N_set_comprehension:
		visit_in_own_scope(walk, node, plain);
		break;
	case N_block:
		visit_block(walk, node, plain);
		break;
	case N_future_import_statement:
	case N_import_from_statement:
	case N_import_statement:
		visit_imports(walk, node);
		break;
	case N_type_alias_statement:
		/* The grammar also takes `type(x).a = 1` for one. */
		if (*tia_node_operand(node, 0)->text == '(')
			walk->flags |= TIA_USE_MUTATES;
		visit_children(walk, node, plain);
		break;
	case N_global_statement:
	case N_nonlocal_statement:
		break;
	default:
		if (node->field == F_parameters)
			visit_parameters(walk, node, plain);
		else
			visit_children(walk, node, plain);
	}
}

TiaUsage tia_usage_of_head(const TiaNode *node, GStringChunk *strings)
{
	TiaWalk walk = tia_walk_begin(strings, NULL);
	visit(&walk, node, TIA_REF_VALUE);
	return tia_walk_end(&walk);
}

TiaUsage tia_usage_of_body(const TiaNode *definition, const TiaScope *scope, GStringChunk *strings)
{
	TiaWalk walk = tia_walk_begin(strings, scope);
	const TiaNode *body = tia_node_field(definition, F_body);
	walk.constructs = tia_node_says_any(
		tia_node_field(definition, F_name),
		TIA_STRV("__init__", "__init_subclass__", "__post_init__", "__set_name__"));
	if (body->has_error)
		walk.flags = TIA_USE_UNREADABLE;
	else
		visit(&walk, body, TIA_REF_VALUE);
	return tia_walk_end(&walk);
}

TiaUsage tia_usage_of_import(const TiaImport *import, GStringChunk *strings)
{
	TiaWalk walk = tia_walk_begin(strings, NULL);
	tia_walk_add_import(&walk, import);
	return tia_walk_end(&walk);
}
