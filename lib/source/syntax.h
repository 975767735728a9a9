#ifndef TIA_SOURCE_SYNTAX_H
#define TIA_SOURCE_SYNTAX_H

#include <glib.h>

/* The node types of the grammar that the outline treats specially. */
/* clang-format off */
#define TIA_NODE_TYPES(X) \
	X(aliased_import) X(argument_list) X(as_pattern) X(as_pattern_target) X(assignment) \
	X(attribute) X(augmented_assignment) X(await) X(binary_operator) X(block) \
	X(boolean_operator) X(call) X(case_pattern) X(class_definition) X(comparison_operator) \
	X(concatenated_string) X(conditional_expression) X(decorated_definition) X(decorator) \
	X(default_parameter) X(delete_statement) X(dictionary) X(dictionary_comprehension) \
	X(dictionary_splat) X(dictionary_splat_pattern) X(dotted_name) X(elif_clause) X(ellipsis) \
	X(else_clause) X(except_clause) X(expression_list) X(expression_statement) X(false) \
	X(float) X(for_in_clause) X(for_statement) X(function_definition) \
	X(future_import_statement) X(generator_expression) X(global_statement) X(identifier) \
	X(if_statement) X(import_from_statement) X(import_statement) X(integer) X(interpolation) \
	X(keyword_argument) X(keyword_pattern) \
	X(lambda) X(list) X(list_comprehension) X(list_pattern) X(list_splat) \
	X(list_splat_pattern) X(match_statement) X(member_type) X(named_expression) X(none) \
	X(nonlocal_statement) X(not_operator) X(parameters) X(parenthesized_expression) \
	X(pass_statement) X(pattern_list) X(return_statement) X(set) X(set_comprehension) \
	X(splat_pattern) X(string) X(string_content) X(subscript) X(true) X(try_statement) \
	X(tuple) X(tuple_pattern) X(type) X(type_alias_statement) X(typed_default_parameter) \
	X(typed_parameter) X(unary_operator) X(while_statement) X(wildcard_import) X(yield)

#define TIA_NODE_FIELDS(X) \
	X(alias) X(arguments) X(attribute) X(body) X(condition) X(consequence) X(definition) \
	X(function) X(left) X(module_name) X(name) X(object) X(parameters) X(return_type) X(right) \
	X(subscript) X(superclasses) X(type) X(type_parameters) X(value)

/* clang-format on */

#define TIA_AS_NODE(name) N_##name,
#define TIA_AS_FIELD(name) F_##name,

typedef enum {
	N_OTHER,
	N_TOKEN, /* a keyword or punctuation */
	TIA_NODE_TYPES(TIA_AS_NODE)
} TiaNodeType;

typedef enum {
	F_NONE,
	TIA_NODE_FIELDS(TIA_AS_FIELD)
} TiaNodeField;

typedef struct TiaMeanings TiaMeanings;

/* A syntax tree without its comments. tree-sitter's own takes linear time to reach a child. */
typedef struct TiaNode TiaNode;
struct TiaNode {
	const char *text;      /* where it starts in the source */
	const char *type_name; /* as in the grammar */
	guint length;
	guint first_line; /* from 1 */
	guint last_line;
	guint8 type;  /* TiaNodeType */
	guint8 field; /* TiaNodeField: its role in the parent */
	guint8 has_error;
	TiaNode *parent;
	TiaNode *child;		     /* the first */
	TiaNode *next;		     /* sibling */
	const TiaMeanings *meanings; /* in the module alone, once they are attached */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name to declare */
#define TIA_EACH_CHILD(each, node)                                                                 \
	for (const TiaNode *each = (node)->child; each; each = each->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Returns all nodes as one allocation for g_free(), the module first. They point into `source`.
 * NULL if the source is nested too deeply or takes too long.
 */
TiaNode *tia_syntax_parse(const char *source, gsize length);

/* These accept and may return NULL. */
const TiaNode *tia_node_field(const TiaNode *node, TiaNodeField field);
/* The child at `index`, not counting tokens. */
const TiaNode *tia_node_operand(const TiaNode *node, guint index);
const TiaNode *tia_node_unparenthesized(const TiaNode *node);
/* The last component of a name, an attribute, or a call of either. */
const TiaNode *tia_node_last_name(const TiaNode *node);
gboolean tia_node_is(const TiaNode *node, TiaNodeType type);
gboolean tia_node_says(const TiaNode *node, const char *text);
gboolean tia_node_says_any(const TiaNode *node, const char *const *texts);

guint tia_node_count_operands(const TiaNode *node);
/* Appends a name as Python reads it: without spaces, and NFKC-normalised. */
void tia_node_append_name(const TiaNode *node, GString *out);
char *tia_node_name(const TiaNode *node);

/* The string statement that opens a module or a block, or NULL. */
const TiaNode *tia_node_docstring(const TiaNode *block);
/* Whether an annotation is on a function's variable, and so is never evaluated. */
gboolean tia_node_is_local_annotation(const TiaNode *annotation);

#endif
