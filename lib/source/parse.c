#include "source/parse.h"

#include "base/path.h"
#include "base/strings.h"
#include "source/caching.h"
#include "source/fingerprint.h"
#include "source/meanings.h"
#include "source/memo.h"
#include "source/text.h"
#include "source/usage.h"

#include <string.h>

#define MAX_BYTES (16U << 20)

typedef struct {
	GArray *units; /* TiaUnit */
	GStringChunk *strings;
	TiaCaching *caching;
} Builder;

/* Where a unit stands. */
typedef struct {
	guint parent;
	guint flags; /* TiaUnitFlags that it inherits */
} Place;

static void add_statements(Builder *builder, const TiaNode *block, Place place);

static TiaUnit unit_at(Builder *builder, const TiaNode *node, TiaUnitKind kind, Place place,
		       const char *name)
{
	return (TiaUnit){
		.shape = {.kind = kind,
			  .flags = place.flags,
			  .parent = place.parent,
			  .name = g_string_chunk_insert_const(builder->strings, name)},
		.first_line = node->first_line,
		.body_line = node->first_line,
		.last_line = node->last_line,
	};
}

static guint append(Builder *builder, const TiaUnit *unit)
{
	g_array_append_vals(builder->units, unit, 1);
	return builder->units->len - 1;
}

static gboolean is_plain_string(const TiaNode *node)
{
	return node->type == N_string && node->length > 2 &&
	       strspn(node->text + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") ==
		       node->length - 2;
}

static gboolean hides_its_name(const TiaNode *argument)
{
	return argument->type == N_dictionary_splat ||
	       (tia_node_says(tia_node_field(argument, F_name), "name") &&
		!is_plain_string(tia_node_field(argument, F_value)));
}

static guint fixture_flags(const TiaNode *call_or_name)
{
	const TiaNode *name = tia_node_last_name(call_or_name);
	gboolean is_fixture = (name && g_strstr_len(name->text, name->length, "fixture") &&
			       !tia_node_says(name, "usefixtures")) ||
			      tia_node_may_mean(call_or_name, TIA_STRV("fixture"));
	for (const TiaNode *call = call_or_name; tia_node_is(call, N_call); call = call->child)
		TIA_EACH_CHILD (argument, tia_node_field(call, F_arguments))
			if (tia_node_says(tia_node_field(argument, F_name), "autouse") ||
			    (is_fixture && hides_its_name(argument)))
				return TIA_UNIT_FIXTURE | TIA_UNIT_AUTOUSE;
	return is_fixture ? TIA_UNIT_FIXTURE : 0;
}

static void add_function(Builder *builder, const TiaNode *node, Place place, const TiaScope *outer);

static void add_inner_functions(Builder *builder, const TiaNode *node, Place place,
				const TiaScope *scope)
{
	TIA_EACH_CHILD (child, node) {
		if (child->type == N_function_definition)
			add_function(builder, node->type == N_decorated_definition ? node : child,
				     place, scope);
		else if (child->type != N_expression_statement)
			add_inner_functions(builder, child, place, scope);
	}
}

static TiaUnit definition_at(Builder *builder, const TiaNode *node, const TiaNode *definition,
			     TiaUnitKind kind, Place place)
{
	g_autofree char *name = tia_node_name(tia_node_field(definition, F_name));
	TiaUnit unit = unit_at(builder, node, kind, place, name);
	unit.body_line = tia_node_field(definition, F_body)->first_line;
	tia_fingerprint(node, &unit.shape);
	if (kind != TIA_UNIT_INNER)
		unit.head = tia_usage_of_head(node, builder->strings);
	TIA_EACH_CHILD (child, node) {
		if (child->type != N_decorator)
			continue;
		const TiaNode *decorator = tia_node_operand(child, 0);
		unit.shape.flags |= fixture_flags(decorator);
		if (kind == TIA_UNIT_INNER && tia_decorator_wraps(child))
			unit.head.flags |= TIA_USE_WRAPPED;
		if (tia_node_means(decorator,
				   TIA_STRV("typing.overload", "typing_extensions.overload")))
			unit.shape.flags |= TIA_UNIT_OVERLOAD;
	}
	return unit;
}

static const TiaNode *undecorated(const TiaNode *node)
{
	return node->type == N_decorated_definition ? tia_node_field(node, F_definition) : node;
}

static void add_function(Builder *builder, const TiaNode *node, Place place, const TiaScope *outer)
{
	const TiaNode *definition = undecorated(node);
	const TiaNode *body = tia_node_field(definition, F_body);
	TiaUnit unit = definition_at(builder, node, definition,
				     outer ? TIA_UNIT_INNER : TIA_UNIT_FUNCTION, place);
	g_autoptr(TiaScope) scope = tia_scope_of_function(definition, outer);
	unit.body = tia_usage_of_body(definition, scope, builder->strings);
	if (outer)
		unit.body.flags |= tia_wrapper_flags(body, scope);
	place.parent = append(builder, &unit);
	tia_caching_add(builder->caching, place.parent, definition, scope);
	if (!body->has_error)
		add_inner_functions(builder, body, place, scope);
}

static void add_class(Builder *builder, const TiaNode *node, Place place)
{
	const TiaNode *definition = undecorated(node);
	TiaUnit unit = definition_at(builder, node, definition, TIA_UNIT_CLASS, place);
	place.parent = append(builder, &unit);
	add_statements(builder, tia_node_field(definition, F_body), place);
}

static gboolean add_definition(Builder *builder, const TiaNode *node, Place place)
{
	if (undecorated(node)->type == N_function_definition)
		add_function(builder, node, place, NULL);
	else if (undecorated(node)->type == N_class_definition)
		add_class(builder, node, place);
	else
		return FALSE;
	return TRUE;
}

static void add_nested_definitions(Builder *builder, const TiaNode *node, Place place)
{
	if (node->type == N_expression_statement ||
	    (node->type == N_block && tia_node_is_for_type_checkers(node)))
		return;
	TIA_EACH_CHILD (child, node)
		if (!add_definition(builder, child, place))
			add_nested_definitions(builder, child, place);
}

static void add_imports(Builder *builder, const TiaNode *statement, Place place)
{
	g_autoptr(GArray) imports = tia_imports_of(statement);
	for (guint i = 0; i < imports->len; i++) {
		const TiaImport *import = &g_array_index(imports, TiaImport, i);
		TiaUnit unit = unit_at(builder, statement, TIA_UNIT_IMPORT, place, import->alias);
		unit.shape.prints[TIA_PRINT_HEAD] = tia_import_print(import->loads, import->target);
		unit.head = tia_usage_of_import(import, builder->strings);
		append(builder, &unit);
	}
}

static gboolean is_immutable_literal(const TiaNode *node)
{
	switch (node ? node->type : N_none) {
	case N_TOKEN:
	case N_concatenated_string:
	case N_ellipsis:
	case N_false:
	case N_float:
	case N_integer:
	case N_none:
	case N_string:
	case N_true:
		return TRUE;
	case N_binary_operator:
	case N_expression_list:
	case N_parenthesized_expression:
	case N_tuple:
	case N_unary_operator:
		TIA_EACH_CHILD (child, node)
			if (!is_immutable_literal(child))
				return FALSE;
		return TRUE;
	default:
		return FALSE;
	}
}

static gboolean is_main_guard(const TiaNode *statement)
{
	g_autofree char *condition = tia_node_name(tia_node_field(statement, F_condition));
	return statement->type == N_if_statement && tia_node_count_operands(statement) == 2 &&
	       g_strv_contains(TIA_STRV("__name__=='__main__'", "__name__==\"__main__\""),
			       condition);
}

static char *names_bound_by(const TiaNode *statement)
{
	g_autoptr(TiaScope) scope = tia_scope_of_statement(statement);
	guint count;
	g_autofree gpointer *names = g_hash_table_get_keys_as_array(scope->names, &count);
	qsort(names, count, sizeof(*names), tia_compare_strings);
	return g_strjoinv(" ", (char **)names);
}

static void add_statement(Builder *builder, const TiaNode *statement, Place place)
{
	if (is_main_guard(statement))
		place.flags |= TIA_UNIT_MAIN_ONLY;
	gboolean is_docstring = statement == tia_node_docstring(statement->parent);
	g_autofree char *names = is_docstring ? g_strdup("__doc__") : names_bound_by(statement);
	TiaUnit unit = unit_at(builder, statement, TIA_UNIT_STATEMENT, place, names);
	tia_fingerprint(statement, &unit.shape);
	unit.head = tia_usage_of_head(statement, builder->strings);
	if (statement->type == N_expression_statement && statement->child->type == N_assignment) {
		const TiaNode *value = tia_node_field(statement->child, F_right);
		unit.shape.flags |= fixture_flags(value);
		if (is_immutable_literal(value))
			unit.shape.flags |= TIA_UNIT_CONSTANT;
	}
	place.parent = append(builder, &unit);
	add_nested_definitions(builder, statement, place);
}

static void add_statements(Builder *builder, const TiaNode *block, Place place)
{
	/* A class's docstring is part of its header. */
	const TiaNode *docstring = block->parent ? tia_node_docstring(block) : NULL;
	TIA_EACH_CHILD (statement, block) {
		if (statement->type == N_TOKEN || statement->type == N_pass_statement ||
		    statement == docstring)
			continue;
		if (tia_node_is_import(statement))
			add_imports(builder, statement, place);
		else if (!add_definition(builder, statement, place))
			add_statement(builder, statement, place);
	}
}

/* A line at the margin of a function that did not parse may be one that the grammar swallowed. */
static gboolean is_indented_throughout(const TiaNode *body)
{
	const char *line = body->parent->text;
	gsize margin = 0;
	while (line[-1 - (gssize)margin] == ' ' || line[-1 - (gssize)margin] == '\t')
		margin++;
	for (const char *c = body->text; c < body->text + body->length; c++) {
		gsize indent = *c == '\n' ? strspn(c + 1, " \t") : G_MAXSIZE;
		if (indent <= margin && !strchr("\n#", c[1 + indent]))
			return FALSE;
	}
	return TRUE;
}

/* Whether all that did not parse lies in function bodies, which can then be hashed raw. */
static gboolean errors_are_contained(const TiaNode *node)
{
	if (!node->has_error)
		return TRUE;
	if (node->type == N_block && node->parent->type == N_function_definition)
		return is_indented_throughout(node);
	gboolean in_child = FALSE;
	TIA_EACH_CHILD (child, node) {
		in_child |= child->has_error;
		if (!errors_are_contained(child))
			return FALSE;
	}
	return in_child && !g_str_equal(node->type_name, "ERROR");
}

static void add_opaque(Builder *builder, TiaDigest digest)
{
	TiaUnit unit = {.shape = {.kind = TIA_UNIT_OPAQUE, .parent = TIA_NO_UNIT, .name = ""},
			.first_line = 1,
			.body_line = 1,
			.last_line = G_MAXINT,
			.head.flags = TIA_USE_UNREADABLE};
	unit.shape.prints[TIA_PRINT_HEAD] = digest;
	append(builder, &unit);
}

static void add_module(Builder *builder, const char *source, gsize length)
{
	if (length > MAX_BYTES) {
		add_opaque(builder, tia_digest_bytes(source, length));
		return;
	}
	g_autoptr(GString) text = tia_python_text(source, length);
	g_autofree TiaNode *module =
		tia_python_decode(text) ? tia_syntax_parse(text->str + 1, text->len - 1) : NULL;
	g_autoptr(TiaMeanings) meanings = module ? tia_meanings_attach(module) : NULL;
	if (meanings && errors_are_contained(module))
		add_statements(builder, module, (Place){TIA_NO_UNIT, 0});
	else
		add_opaque(builder, tia_digest_bytes(text->str, text->len));
}

TiaOutline *tia_outline_parse(const char *source, gsize length)
{
	g_autoptr(TiaCaching) caching = tia_caching_new();
	Builder builder = {g_array_new(FALSE, FALSE, sizeof(TiaUnit)), g_string_chunk_new(1024),
			   caching};
	add_module(&builder, source, length);

	TiaOutline *outline = g_new0(TiaOutline, 1);
	outline->strings = builder.strings;
	outline->n_units = builder.units->len;
	outline->units = (TiaUnit *)g_array_free(builder.units, FALSE);
	for (guint i = 0; i < outline->n_units; i++)
		outline->units[i].shape.flags |= tia_caching_flags(caching, i);
	return outline;
}
