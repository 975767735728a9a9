#include "source/caching.h"

#include "base/strings.h"
#include "source/meanings.h"
#include "source/memo.h"
#include "source/outline.h"

/*
 * A place is where a value can be kept: a global or a closure variable by its name, an attribute of
 * the first parameter as ".name". A function fills a cache when it reads a place and then, on some
 * paths only, stores to it or calls a function that does.
 */
typedef struct {
	guint flags;		   /* TiaUnitFlags */
	GHashTable *reads;	   /* places, as far as the walk has come */
	GHashTable *stores;	   /* places */
	GHashTable *guarded_calls; /* names of what it calls on some paths only */
} Function;

struct TiaCaching {
	GHashTable *by_unit; /* unit -> Function, owned */
	GHashTable *by_name; /* name -> GPtrArray of Function */
};

typedef struct {
	Function *function;
	const TiaScope *scope;
	gboolean may_have_returned;
} Walk;

static GHashTable *string_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void function_free(gpointer data)
{
	Function *function = data;
	g_hash_table_unref(function->reads);
	g_hash_table_unref(function->stores);
	g_hash_table_unref(function->guarded_calls);
	g_free(function);
}

TiaCaching *tia_caching_new(void)
{
	TiaCaching *caching = g_new0(TiaCaching, 1);
	caching->by_unit = g_hash_table_new_full(NULL, NULL, NULL, function_free);
	caching->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	return caching;
}

void tia_caching_free(TiaCaching *caching)
{
	g_hash_table_unref(caching->by_unit);
	g_hash_table_unref(caching->by_name);
	g_free(caching);
}

static gboolean is_reflective(const TiaNode *call)
{
	return tia_node_says_any(tia_node_field(call, F_function),
				 TIA_STRV("getattr", "hasattr", "setattr", "vars", "type"));
}

/*
 * Swapping a stream or setting a variable keeps no result. A bare module stands for the calls of
 * its own functions.
 */
static gboolean is_of_the_process(const TiaNode *name)
{
	return tia_node_means(name, TIA_STRV("logging", "os", "os.environ", "os.path", "re", "sys",
					     "sys.argv", "sys.meta_path", "sys.modules", "sys.path",
					     "sys.stderr", "sys.stdin", "sys.stdout", "warnings"));
}

/* The place that an expression is, or lies inside of; NULL for the function's own variables. */
static char *place_of(const Walk *walk, const TiaNode *node)
{
	const TiaNode *attribute = NULL;
	gboolean via_class = FALSE;
	gboolean computed = FALSE;
	while (node && node->type != N_identifier) {
		if (node->type == N_attribute) {
			attribute = tia_node_field(node, F_attribute);
			via_class |= tia_node_says(attribute, "__class__");
			node = node->child;
		} else if (node->type == N_subscript) {
			node = node->child;
		} else if (node->type == N_call && is_reflective(node)) {
			via_class |= tia_node_says(node->child, "type");
			computed = TRUE;
			node = tia_node_operand(tia_node_field(node, F_arguments), 0);
		} else {
			return NULL;
		}
	}
	if (!node)
		return NULL;
	g_autofree char *name = tia_node_name(node);
	if (!computed && is_of_the_process(attribute ? attribute->parent : node))
		return NULL;
	/* What pytest hands to a fixture lasts for the session. */
	if (g_str_equal(name, "pytestconfig") ||
	    (g_str_equal(name, "request") && tia_node_says(attribute, "config")))
		return g_steal_pointer(&name);
	gboolean is_own;
	const TiaBound *bound = tia_scope_find(walk->scope, name, &is_own);
	if (!bound || !is_own || bound->imports || bound->flags & TIA_BOUND_DEFAULT || via_class)
		return g_steal_pointer(&name);
	if (!(bound->flags & TIA_BOUND_SELF))
		return NULL;
	if (walk->scope->has_class)
		return g_steal_pointer(&name);
	if (computed || tia_node_says(attribute, "__dict__"))
		return g_strdup(".*");
	g_autofree char *member = tia_node_name(attribute);
	return attribute ? g_strconcat(".", member, NULL) : NULL;
}

static guint filling(const char *place)
{
	return *place == '.' ? TIA_UNIT_FILLS_SELF : TIA_UNIT_FILLS_SHARED;
}

static void note_read(Walk *walk, const TiaNode *node)
{
	char *place = place_of(walk, node);
	if (place)
		g_hash_table_add(walk->function->reads, place);
}

static void note_store(Walk *walk, const TiaNode *target, gboolean guarded)
{
	if (target->type == N_pattern_list || target->type == N_tuple_pattern) {
		TIA_EACH_CHILD (each, target)
			note_store(walk, each, guarded);
		return;
	}
	char *place = place_of(walk, target);
	if (!place)
		return;
	Function *function = walk->function;
	gboolean was_read = g_hash_table_contains(function->reads, place) ||
			    (*place == '.' && g_hash_table_contains(function->reads, ".*"));
	gboolean is_own;
	gboolean rebinds_global = target->type == N_identifier &&
				  !tia_scope_find(walk->scope, place, &is_own) &&
				  g_hash_table_contains(walk->scope->names, place);
	if (rebinds_global || (was_read && (guarded || walk->may_have_returned)))
		function->flags |= filling(place);
	g_hash_table_add(function->stores, place);
}

static void walk_node(Walk *walk, const TiaNode *node, gboolean guarded);

/* Whatever its name, a method that is given something and is called for its effect may keep it. */
static gboolean may_store(const TiaNode *call)
{
	const TiaNode *statement =
		call->parent->type == N_await ? call->parent->parent : call->parent;
	return tia_node_operand(tia_node_field(call, F_arguments), 0) &&
	       (statement->type == N_expression_statement ||
		tia_node_says_any(tia_node_last_name(call),
				  TIA_STRV("add", "append", "extend", "insert", "put", "set",
					   "store", "update")));
}

/* As in `store.fetch(key, lambda: compute())`. */
static gboolean is_given_lambda(const TiaNode *arguments)
{
	if (arguments)
		TIA_EACH_CHILD (each, arguments)
			if (each->type == N_lambda ||
			    tia_node_is(tia_node_field(each, F_value), N_lambda))
				return TRUE;
	return FALSE;
}

/* Whether it is a variable that the function binds only to objects that it makes on the spot. */
static gboolean is_fresh(const Walk *walk, const TiaNode *node)
{
	g_autofree char *name = tia_node_is(node, N_identifier) ? tia_node_name(node) : NULL;
	gboolean is_own;
	const TiaBound *bound = name ? tia_scope_find(walk->scope, name, &is_own) : NULL;
	return bound && is_own && bound->flags == TIA_BOUND_FRESH;
}

static void walk_call(Walk *walk, const TiaNode *call, gboolean guarded)
{
	const TiaNode *function = tia_node_field(call, F_function);
	const TiaNode *name = tia_node_last_name(function);
	const TiaNode *arguments = tia_node_field(call, F_arguments);
	const TiaNode *receiver = tia_node_is(function, N_attribute) ? function->child : NULL;
	walk_node(walk, arguments, guarded);
	if (tia_node_says(function, "setattr")) {
		note_store(walk, call, guarded);
	} else if (is_reflective(call)) {
		note_read(walk, call);
	} else if (receiver && (tia_node_says_any(name, TIA_STRV("setdefault", "get_or_set")) ||
				is_given_lambda(arguments))) {
		note_read(walk, receiver);
		note_store(walk, receiver, TRUE);
	} else if (receiver && may_store(call)) {
		note_store(walk, receiver, guarded);
	} else {
		walk_node(walk, receiver ? receiver : function, guarded);
	}
	if (name && (guarded || walk->may_have_returned) && !is_fresh(walk, receiver))
		g_hash_table_add(walk->function->guarded_calls, tia_node_name(name));
}

static void walk_assignment(Walk *walk, const TiaNode *node, gboolean guarded)
{
	const TiaNode *target = tia_node_field(node, F_left);
	const TiaNode *value = tia_node_field(node, F_right);
	if (!value)
		return;
	walk_node(walk, value, guarded);
	/* As in `self.x = self.x or make()`. */
	note_store(walk, target,
		   guarded || value->type == N_boolean_operator ||
			   value->type == N_conditional_expression);
}

/* The attribute that a condition like `not a.b` or `a.b is None` tests for being unset, or NULL. */
static const TiaNode *wanting_attribute(const TiaNode *condition)
{
	gboolean is_wanting = tia_node_is(condition, N_not_operator) ||
			      (tia_node_is(condition, N_comparison_operator) &&
			       tia_node_says(condition->child->next, "is") &&
			       tia_node_says(tia_node_operand(condition, 1), "None"));
	const TiaNode *operand = is_wanting ? tia_node_operand(condition, 0) : NULL;
	return tia_node_is(operand, N_attribute) ? operand : NULL;
}

static gboolean is_at(const Walk *walk, const TiaNode *node, const char *place)
{
	g_autofree char *own = place_of(walk, node);
	return g_strcmp0(own, place) == 0;
}

/* In `if not state.ready: state.load()`, the call is what stores, wherever its code is. */
static void note_setup(Walk *walk, const TiaNode *branch)
{
	g_autofree char *place =
		place_of(walk, wanting_attribute(tia_node_field(branch, F_condition)));
	const TiaNode *block = tia_node_field(branch, F_consequence);
	if (!place || *place == '.' || !block)
		return;
	TIA_EACH_CHILD (statement, block) {
		const TiaNode *call = statement->child;
		if (statement->type == N_expression_statement && tia_node_is(call, N_call) &&
		    (is_at(walk, call->child, place) ||
		     is_at(walk, tia_node_operand(tia_node_field(call, F_arguments), 0), place)))
			walk->function->flags |= TIA_UNIT_FILLS_SHARED;
	}
}

static void walk_node(Walk *walk, const TiaNode *node, gboolean guarded)
{
	switch (node ? node->type : N_lambda) {
	case N_class_definition:
	case N_function_definition:
	case N_global_statement:
	case N_lambda:
	case N_nonlocal_statement:
		return;
	case N_identifier:
		note_read(walk, node);
		return;
	case N_attribute:
		note_read(walk, node);
		walk_node(walk, node->child, guarded);
		return;
	case N_call:
		walk_call(walk, node, guarded);
		return;
	case N_assignment:
		walk_assignment(walk, node, guarded);
		return;
	case N_if_statement:
		note_setup(walk, node);
		break;
	default:
		break;
	}
	gboolean branches = node->type == N_if_statement || node->type == N_while_statement ||
			    node->type == N_except_clause || node->type == N_match_statement;
	TIA_EACH_CHILD (child, node)
		walk_node(walk, child, guarded || (branches && child->field != F_condition));
	walk->may_have_returned |= node->type == N_return_statement;
}

void tia_caching_add(TiaCaching *caching, guint unit, const TiaNode *definition,
		     const TiaScope *scope)
{
	Function *function = g_new0(Function, 1);
	function->reads = string_set_new();
	function->stores = string_set_new();
	function->guarded_calls = string_set_new();
	g_hash_table_insert(caching->by_unit, GUINT_TO_POINTER(unit), function);

	g_autofree char *name = tia_node_name(tia_node_field(definition, F_name));
	GPtrArray *namesakes = g_hash_table_lookup(caching->by_name, name);
	if (!namesakes)
		g_hash_table_insert(caching->by_name, g_strdup(name),
				    namesakes = g_ptr_array_new());
	g_ptr_array_add(namesakes, function);

	Walk walk = {function, scope, FALSE};
	if (!definition->has_error)
		walk_node(&walk, tia_node_field(definition, F_body), FALSE);
	/* Python calls these only for what is not there yet. */
	GHashTableIter each;
	g_hash_table_iter_init(&each, function->stores);
	for (gpointer place; g_strv_contains(TIA_STRV("__getattr__", "__missing__"), name) &&
			     g_hash_table_iter_next(&each, &place, NULL);)
		function->flags |= filling(place);
	if (tia_is_memoised(definition))
		function->flags |= TIA_UNIT_CACHE_NAMED;
}

static guint filling_through(const Function *caller, const Function *callee)
{
	guint flags = 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, callee->stores);
	for (gpointer place; g_hash_table_iter_next(&each, &place, NULL);)
		if (g_hash_table_contains(caller->reads, place))
			flags |= filling(place);
	return flags;
}

guint tia_caching_flags(const TiaCaching *caching, guint unit)
{
	const Function *function = g_hash_table_lookup(caching->by_unit, GUINT_TO_POINTER(unit));
	if (!function)
		return 0;
	guint flags = function->flags;
	GHashTableIter each;
	g_hash_table_iter_init(&each, function->guarded_calls);
	for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);) {
		const GPtrArray *callees = g_hash_table_lookup(caching->by_name, name);
		for (guint i = 0; callees && i < callees->len; i++)
			flags |= filling_through(function, callees->pdata[i]);
	}
	return flags;
}
