#include "source/fingerprint.h"

#include "source/meanings.h"

#include <string.h>

/* The canonical spelling of each part, of which the fingerprint is the hash. */
typedef struct {
	GString *parts[TIA_N_PRINTS];
	const TiaNode *root;
} Spelling;

static void spell(Spelling *spelling, const TiaNode *node, TiaPrint part);

static void spell_text(GString *out, const char *text, guint length)
{
	guint32 prefix = GUINT32_TO_LE(length);
	g_string_append_len(out, (const char *)&prefix, sizeof(prefix));
	g_string_append_len(out, text, length);
}

/* Some of a string's text is in no token, so its bytes stand for it. */
static void spell_string(GString *out, const TiaNode *string)
{
	const TiaNode *opening = string->child;
	guint prefix_length = strcspn(opening->text, "'\"`");
	for (guint i = 0; i < prefix_length; i++)
		if (g_ascii_tolower(opening->text[i]) != 'u')
			g_string_append_c(out, g_ascii_tolower(opening->text[i]));
	/* The closing token can swallow backslashes, so count the quotes from the opening one. */
	guint quotes = opening->length - MIN(prefix_length, opening->length);
	guint delimiters = MIN(opening->length + quotes, string->length);
	spell_text(out, opening->text + opening->length, string->length - delimiters);
}

static gboolean binds_by_precedence(const TiaNode *node)
{
	switch (node ? node->type : N_OTHER) {
	case N_as_pattern:
	case N_attribute:
	case N_await:
	case N_binary_operator:
	case N_boolean_operator:
	case N_call:
	case N_comparison_operator:
	case N_conditional_expression:
	case N_dictionary_splat:
	case N_lambda:
	case N_list_splat:
	case N_named_expression:
	case N_not_operator:
	case N_parenthesized_expression:
	case N_subscript:
	case N_unary_operator:
	case N_yield:
		return TRUE;
	default:
		return FALSE;
	}
}

/*
 * The grammar ranks some operators otherwise than Python does, so its tree cannot be trusted to
 * tell `a ^ b & c` from `(a ^ b) & c`. Parentheses between two operators therefore count.
 */
static gboolean has_redundant_parentheses(const TiaNode *node)
{
	const TiaNode *inner = tia_node_operand(node, 0);
	return inner && (!binds_by_precedence(node->parent) || !binds_by_precedence(inner) ||
			 inner->type == N_call || inner->type == N_attribute ||
			 inner->type == N_subscript || inner->type == N_parenthesized_expression);
}

static gboolean is_redundant_token(const TiaNode *token)
{
	const TiaNode *parent = token->parent;
	if (token->length != 1)
		return FALSE;
	if (*token->text == ';')
		return TRUE;
	if (*token->text == '(' || *token->text == ')')
		return parent->type == N_tuple || parent->type == N_import_from_statement;
	if (*token->text != ',' || (token->next && token->next->type != N_TOKEN))
		return FALSE;
	if (token->next && !strchr(")]}", *token->next->text))
		return FALSE;
	switch (parent->type) {
	case N_argument_list:
	case N_dictionary:
	case N_import_from_statement:
	case N_list:
	case N_parameters:
	case N_set:
		return TRUE;
	default:
		return tia_node_count_operands(parent) > 1U + (parent->type == N_subscript) &&
		       (parent->type == N_tuple || parent->type == N_expression_list ||
			parent->type == N_subscript);
	}
}

static gboolean yields(const TiaNode *node)
{
	TIA_EACH_CHILD (child, node)
		if (child->type == N_yield ||
		    (child->type != N_function_definition && yields(child)))
			return TRUE;
	return FALSE;
}

static const TiaNode *definition_of(const TiaNode *node)
{
	return node->type == N_decorated_definition ? tia_node_field(node, F_definition) : node;
}

static gboolean is_definition(const TiaNode *node)
{
	return node->type == N_decorated_definition || node->type == N_function_definition ||
	       node->type == N_class_definition;
}

static void spell_block(Spelling *spelling, const TiaNode *block, TiaPrint part)
{
	const TiaNode *owner = block->parent;
	gboolean is_own = owner == definition_of(spelling->root);
	gboolean of_function = owner->type == N_function_definition;
	if (!of_function && !(is_own && owner->type == N_class_definition)) {
		g_string_append_c(spelling->parts[part], '{');
		/* Even in dead code, a function's statements decide which names are local. */
		if (part == TIA_PRINT_BODY || !tia_node_is_for_type_checkers(block))
			TIA_EACH_CHILD (child, block)
				spell(spelling, child, part);
		g_string_append_c(spelling->parts[part], '}');
		return;
	}

	const TiaNode *docstring = tia_node_docstring(block);
	if (docstring)
		spell(spelling, docstring, is_own ? TIA_PRINT_META : part);
	if (!of_function)
		return;
	/* Calling a generator runs none of its body, so that much belongs to the header. */
	g_string_append_c(spelling->parts[part], yields(block) ? 'G' : 'F');
	if (!is_own)
		return;
	g_string_append_c(spelling->parts[TIA_PRINT_BODY], '{');
	if (block->has_error)
		spell_text(spelling->parts[TIA_PRINT_BODY], owner->text, owner->length);
	else
		TIA_EACH_CHILD (child, block)
			if (child != docstring)
				spell(spelling, child, TIA_PRINT_BODY);
}

static gboolean is_annotation(const TiaNode *node)
{
	return node && (node->field == F_type || node->field == F_return_type);
}

static const char *canonical_type(const TiaNode *node)
{
	switch (node->type) {
	case N_expression_list:
		return "tuple";
	case N_typed_default_parameter:
		return "default_parameter";
	default:
		return node->type_name;
	}
}

static void spell(Spelling *spelling, const TiaNode *node, TiaPrint part)
{
	/* In a compound statement, a definition is a unit of its own. */
	if (part == TIA_PRINT_HEAD && is_definition(node) && !is_definition(spelling->root))
		return;
	if (node->type == N_TOKEN && is_annotation(node->next))
		return;
	if (is_annotation(node) && tia_node_is_local_annotation(node))
		return;
	if (part == TIA_PRINT_HEAD && is_annotation(node)) {
		/* Its place among the rest tells which parameter it is on. */
		g_string_append_printf(spelling->parts[TIA_PRINT_META],
				       "%zu:", spelling->parts[TIA_PRINT_HEAD]->len);
		part = TIA_PRINT_META;
	}
	if (node->type == N_decorator && node->parent == spelling->root)
		part = TIA_PRINT_DECORATORS;

	GString *out = spelling->parts[part];
	if (node->type == N_block) {
		spell_block(spelling, node, part);
	} else if (node->type == N_string && node->child) {
		spell_string(out, node);
	} else if (node->type == N_parenthesized_expression && has_redundant_parentheses(node)) {
		spell(spelling, tia_node_operand(node, 0), part);
	} else if (node->type == N_typed_parameter || node->type == N_decorated_definition) {
		TIA_EACH_CHILD (child, node)
			spell(spelling, child, part);
	} else if (node->child) {
		g_string_append(g_string_append_c(out, '('), canonical_type(node));
		TIA_EACH_CHILD (child, node)
			spell(spelling, child, part);
		g_string_append_c(out, ')');
	} else if (node->type != N_TOKEN || !is_redundant_token(node)) {
		spell_text(out, node->text, node->length);
	}
}

/* Which branch of which compound statements a definition is in, and after how much else. */
static void spell_place(GString *out, const TiaNode *node)
{
	for (; node->parent && node->parent->parent; node = node->parent) {
		if (is_definition(node->parent))
			return;
		if (node->parent->type == N_block && is_definition(node->parent->parent))
			return;
		guint branch = 0;
		for (const TiaNode *before = node->parent->child; before != node;
		     before = before->next)
			branch += !is_definition(before);
		g_string_append_printf(out, "@%u", branch);
	}
}

void tia_fingerprint(const TiaNode *node, TiaShape *shape)
{
	Spelling spelling = {.root = node};
	for (int part = 0; part < TIA_N_PRINTS; part++)
		spelling.parts[part] = g_string_new(NULL);
	spell(&spelling, node, TIA_PRINT_HEAD);
	if (is_definition(node))
		spell_place(spelling.parts[TIA_PRINT_DECORATORS], node);
	for (int part = 0; part < TIA_N_PRINTS; part++) {
		g_autoptr(GString) text = spelling.parts[part];
		gboolean in_parent = shape->kind == TIA_UNIT_INNER && part != TIA_PRINT_BODY;
		shape->prints[part] =
			text->len && !in_parent ? tia_digest_bytes(text->str, text->len) : 0;
	}
}
