#include "source/imports.h"

#include <string.h>

gboolean tia_node_is_import(const TiaNode *node)
{
	return node->type == N_import_statement || node->type == N_import_from_statement ||
	       node->type == N_future_import_statement;
}

static void import_clear(gpointer data)
{
	TiaImport *import = data;
	g_free(import->loads);
	g_free(import->target);
	g_free(import->alias);
}

GArray *tia_imports_of(const TiaNode *statement)
{
	GArray *imports = g_array_new(FALSE, FALSE, sizeof(TiaImport));
	g_array_set_clear_func(imports, import_clear);
	g_autofree char *from = statement->type == N_future_import_statement
					? g_strdup("__future__")
					: tia_node_name(tia_node_field(statement, F_module_name));
	const char *dot = *from && !g_str_has_suffix(from, ".") ? "." : "";
	TIA_EACH_CHILD (item, statement) {
		if (item->field != F_name && item->type != N_wildcard_import)
			continue;
		const TiaNode *alias = tia_node_field(item, F_alias);
		g_autofree char *name = tia_node_name(alias ? tia_node_field(item, F_name) : item);
		TiaImport import = {
			.loads = item->type == N_wildcard_import
					 ? g_strconcat("@", from, NULL)
					 : g_strconcat("@", from, dot, name, NULL),
			.alias = alias ? tia_node_name(alias) : g_strndup(name, strcspn(name, ".")),
		};
		import.target = alias || *from ? g_strdup(import.loads)
					       : g_strconcat("@", import.alias, NULL);
		g_array_append_val(imports, import);
	}
	return imports;
}
