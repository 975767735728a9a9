#include "command.h"

#include "base/error.h"
#include "base/strings.h"
#include "report/coverage.h"

#include <stdlib.h>
#include <string.h>

#define HOTSPOTS_SHOWN 50
#define META_KEY(name) "io.modelcontextprotocol/" name
/* Tools and capabilities change only with the program. */
#define CACHE_MILLISECONDS 3600000
#define JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(10))

extern const Command cmd_report;

enum {
	PARSE_ERROR = -32700,
	INVALID_REQUEST = -32600,
	METHOD_NOT_FOUND = -32601,
	INVALID_PARAMS = -32602,
	UNSUPPORTED_VERSION = -32022,
};

/* The newest first. From 2026 on, each request names its own, and there is no handshake. */
static const char *const protocol_versions[] = {"2026-07-28", "2025-11-25", "2025-06-18",
						"2025-03-26", "2024-11-05", NULL};
static const char *const *const handshake_versions = protocol_versions + 1;

typedef enum {
	PARAMETER_TEXT,
	PARAMETER_PATHS,
	PARAMETER_NUMBER,
} ParameterKind;

typedef struct {
	const char *name;
	ParameterKind kind;
	const char *description;
} Parameter;

static const Parameter parameters[] = {
	{"files", PARAMETER_PATHS,
	 "Paths from the top of the repository. They need not have changed yet."},
	{"range", PARAMETER_TEXT,
	 "A commit, A..B or A...B. By default, all that has not been pushed, committed or not."},
	{"since", PARAMETER_TEXT,
	 "In place of range: the work tree, from where it forked off this commit."},
	{"reports", PARAMETER_PATHS,
	 "Coverage reports. By default, the stored one or those at the usual paths."},
	{"fail_under", PARAMETER_NUMBER, "The percentage that passes."},
	{"days", PARAMETER_NUMBER, "How much history counts as recent."},
};

typedef struct {
	const char *name;
	const char *description;
	const char *const *parameters;
	json_t *(*call)(TiaProject *project, const TiaTopic *topic, const json_t *arguments,
			GError **error);
} Tool;

static json_t *test_impact(TiaProject *project, const TiaTopic *topic,
			   const json_t *arguments G_GNUC_UNUSED, GError **error)
{
	g_autoptr(TiaReview) review = tia_review_new(project, topic, error);
	return review ? tia_review_json(review) : NULL;
}

static char *number_at(const json_t *arguments, const char *name)
{
	const json_t *value = json_object_get(arguments, name);
	return json_is_number(value) ? g_strdup_printf("%.10g", json_number_value(value)) : NULL;
}

static json_t *patch_coverage(TiaProject *project, const TiaTopic *topic, const json_t *arguments,
			      GError **error)
{
	g_autofree char *threshold = number_at(arguments, "fail_under");
	g_autoptr(TiaReview) review = tia_review_gate(project, topic, NULL, threshold, error);
	return review ? tia_gate_json(review->gate) : NULL;
}

static json_t *untested_hotspots(TiaProject *project, const TiaTopic *topic,
				 const json_t *arguments, GError **error)
{
	g_autofree char *days = number_at(arguments, "days");
	g_autoptr(TiaReview) review = tia_review_begin(project, topic, NULL, error);
	g_autoptr(TiaHotspots) hotspots =
		review ? tia_hotspots_new(project, review, days, error) : NULL;
	return hotspots ? tia_hotspots_json(hotspots, HOTSPOTS_SHOWN) : NULL;
}

static const Tool tools[] = {
	{"test_impact",
	 "For some files or a revision range: the tests to run with their basis and reasons, test "
	 "files that probably need an update, untested changes, covered changes whose tests were "
	 "not "
	 "touched, and patch coverage. If run_all is true, run the whole suite. Runs no test.",
	 TIA_STRV("files", "range", "since", "reports"), test_impact},
	{"patch_coverage",
	 "The share of changed executable lines that a coverage report saw run, and for each "
	 "uncovered range the tests to extend.",
	 TIA_STRV("files", "range", "since", "reports", "fail_under"), patch_coverage},
	{"untested_hotspots",
	 "Files that change often, have many dependents and lack tests, and files with large "
	 "coverage gaps, the most urgent first.",
	 TIA_STRV("reports", "days"), untested_hotspots},
};

static json_t *schema_of(const Parameter *parameter)
{
	if (parameter->kind == PARAMETER_PATHS)
		return json_pack("{ss s{ss} ss}", "type", "array", "items", "type", "string",
				 "description", parameter->description);
	return json_pack("{ss ss}", "type", parameter->kind == PARAMETER_TEXT ? "string" : "number",
			 "description", parameter->description);
}

static json_t *list_tools(void)
{
	json_t *list = json_array();
	for (const Tool *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++) {
		json_t *properties = json_object();
		for (gsize i = 0; i < G_N_ELEMENTS(parameters); i++)
			if (g_strv_contains(tool->parameters, parameters[i].name))
				json_object_set_new(properties, parameters[i].name,
						    schema_of(&parameters[i]));
		json_t *schema = json_pack("{ss so sb}", "type", "object", "properties", properties,
					   "additionalProperties", FALSE);
		json_array_append_new(list,
				      json_pack("{ss ss so s{sb}}", "name", tool->name,
						"description", tool->description, "inputSchema",
						schema, "annotations", "readOnlyHint", TRUE));
	}
	return json_pack("{so}", "tools", list);
}

static gboolean is_of_kind(const json_t *value, ParameterKind kind)
{
	if (kind != PARAMETER_PATHS)
		return kind == PARAMETER_TEXT ? json_is_string(value) : json_is_number(value);
	for (gsize i = 0; i < json_array_size(value); i++)
		if (!json_is_string(json_array_get(value, i)))
			return FALSE;
	return json_is_array(value);
}

static gboolean check_arguments(const Tool *tool, json_t *arguments, GError **error)
{
	static const char *const kinds[] = {"a string", "an array of strings", "a number"};
	for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at))
		if (!g_strv_contains(tool->parameters, json_object_iter_key(at)))
			return tia_fail(error, "%s has no argument '%s'", tool->name,
					json_object_iter_key(at));
	for (gsize i = 0; i < G_N_ELEMENTS(parameters); i++) {
		const json_t *value = json_object_get(arguments, parameters[i].name);
		if (value && !json_is_null(value) && !is_of_kind(value, parameters[i].kind))
			return tia_fail(error, "'%s' has to be %s", parameters[i].name,
					kinds[parameters[i].kind]);
	}
	return !arguments || json_is_object(arguments) ||
	       tia_fail(error, "the arguments have to be an object");
}

/* Absolute paths, or NULL for none. */
static GStrv paths_at(const json_t *arguments, const char *name, const char *root)
{
	const json_t *list = json_object_get(arguments, name);
	if (!json_array_size(list))
		return NULL;
	GStrv paths = g_new0(char *, json_array_size(list) + 1);
	for (gsize i = 0; i < json_array_size(list); i++)
		paths[i] =
			g_canonicalize_filename(json_string_value(json_array_get(list, i)), root);
	return paths;
}

static const char *text_at(const json_t *arguments, const char *name)
{
	const char *text = tia_json_text(json_object_get(arguments, name));
	return *text ? text : NULL;
}

/* The project is opened anew for each call, since files and settings change between them. */
static json_t *run_tool(const Tool *tool, json_t *arguments, GError **error)
{
	g_autoptr(TiaProject) project =
		check_arguments(tool, arguments, error) ? tia_project_open(error) : NULL;
	if (!project)
		return NULL;
	g_auto(GStrv) files = paths_at(arguments, "files", project->repo->root);
	g_auto(GStrv) reports = paths_at(arguments, "reports", project->repo->root);
	const TiaTopic topic = {text_at(arguments, "range"), text_at(arguments, "since"),
				(const char *const *)files, (const char *const *)reports};
	return tool->call(project, &topic, arguments, error);
}

static json_t *call_tool(const Tool *tool, json_t *arguments)
{
	g_autoptr(GError) problem = NULL;
	json_t *answer = run_tool(tool, json_is_null(arguments) ? NULL : arguments, &problem);
	g_autofree char *text =
		answer ? json_dumps(answer, JSON_FLAGS) : g_strdup(problem->message);
	return json_pack("{s[{ss so}] so* sb}", "content", "type", "text", "text",
			 tia_json_string(text), "structuredContent", answer, "isError", !answer);
}

static json_t *server_info(void)
{
	return json_pack("{ss ss}", "name", "git-tia", "version", PACKAGE_VERSION);
}

static json_t *supported_versions(void)
{
	json_t *versions = json_array();
	for (const char *const *version = protocol_versions; *version; version++)
		json_array_append_new(versions, json_string(*version));
	return versions;
}

static json_t *initialize(const json_t *params)
{
	const char *wanted = tia_json_text(json_object_get(params, "protocolVersion"));
	return json_pack("{ss s{s{}} so}", "protocolVersion",
			 g_strv_contains(handshake_versions, wanted) ? wanted : *handshake_versions,
			 "capabilities", "tools", "serverInfo", server_info());
}

static json_t *success(json_t *id, json_t *result)
{
	return json_pack("{ss sO so}", "jsonrpc", "2.0", "id", id, "result", result);
}

static json_t *failure(json_t *id, int code, const char *complaint, const char *subject)
{
	g_autofree char *message = g_strconcat(complaint, subject, NULL);
	return json_pack("{ss sO? s{si so}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
			 "message", tia_json_string(message));
}

static json_t *use_tools(json_t *id, const char *method, const json_t *params)
{
	if (g_str_equal(method, "tools/list"))
		return success(id, list_tools());
	if (!g_str_equal(method, "tools/call"))
		return failure(id, METHOD_NOT_FOUND, "unknown method: ", method);
	const char *name = tia_json_text(json_object_get(params, "name"));
	for (const Tool *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++)
		if (g_str_equal(name, tool->name))
			return success(id, call_tool(tool, json_object_get(params, "arguments")));
	return failure(id, INVALID_PARAMS, "unknown tool: ", name);
}

/* The error for a request that does not say what it has to, or NULL. */
static json_t *check_meta(json_t *id, const json_t *meta)
{
	const char *version = json_string_value(json_object_get(meta, META_KEY("protocolVersion")));
	if (!version)
		return failure(id, INVALID_PARAMS, "_meta lacks ", META_KEY("protocolVersion"));
	if (!g_strv_contains(protocol_versions, version)) {
		json_t *response =
			failure(id, UNSUPPORTED_VERSION, "unsupported protocol version: ", version);
		json_object_set_new(json_object_get(response, "error"), "data",
				    json_pack("{so ss}", "supported", supported_versions(),
					      "requested", version));
		return response;
	}
	return json_is_object(json_object_get(meta, META_KEY("clientCapabilities")))
		       ? NULL
		       : failure(id, INVALID_PARAMS, "_meta lacks ",
				 META_KEY("clientCapabilities"));
}

static json_t *answer_without_handshake(json_t *id, const char *method, const json_t *params)
{
	json_t *response = check_meta(id, json_object_get(params, "_meta"));
	if (response)
		return response;
	response = g_str_equal(method, "server/discover")
			   ? success(id, json_pack("{so s{s{}}}", "supportedVersions",
						   supported_versions(), "capabilities", "tools"))
			   : use_tools(id, method, params);
	json_t *result = json_object_get(response, "result");
	if (result)
		json_object_update_new(result,
				       json_pack("{ss s{so}}", "resultType", "complete", "_meta",
						 META_KEY("serverInfo"), server_info()));
	if (result && !g_str_equal(method, "tools/call"))
		json_object_update_new(result, json_pack("{si ss}", "ttlMs", CACHE_MILLISECONDS,
							 "cacheScope", "public"));
	return response;
}

/* NULL for a notification or a response. */
static json_t *answer(const json_t *request)
{
	json_t *id = json_object_get(request, "id");
	const char *method = text_at(request, "method");
	const json_t *params = json_object_get(request, "params");
	const json_t *meta = json_object_get(params, "_meta");
	if (!method && !json_object_get(request, "result") && !json_object_get(request, "error"))
		return failure(id, INVALID_REQUEST, "a request is an object with a method", "");
	if (!method || !id)
		return NULL;
	if (g_str_equal(method, "initialize"))
		return success(id, initialize(params));
	if (g_str_equal(method, "server/discover") ||
	    json_object_get(meta, META_KEY("protocolVersion")) ||
	    json_object_get(meta, META_KEY("clientCapabilities")))
		return answer_without_handshake(id, method, params);
	return g_str_equal(method, "ping") ? success(id, json_object())
					   : use_tools(id, method, params);
}

static void serve(void)
{
	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, stdin) > 0) {
		if (!*g_strstrip(line))
			continue;
		json_error_t problem;
		g_autoptr(json_t) request = json_loads(line, JSON_DECODE_ANY, &problem);
		g_autoptr(json_t) response =
			request ? answer(request)
				: failure(NULL, PARSE_ERROR, "bad JSON: ", problem.text);
		if (response && (json_dumpf(response, stdout, JSON_FLAGS) < 0 || puts("") < 0 ||
				 fflush(stdout) < 0))
			break;
	}
	free(line);
}

static int run(char **argv, GError **error)
{
	g_autofree char *format = NULL;
	const GOptionEntry options[] = {
		{"format", 0, 0, G_OPTION_ARG_FILENAME, &format,
		 "print the answer of test_impact, and do not serve", "json"},
		G_OPTION_ENTRY_NULL,
	};
	const Syntax syntax = {.usage = "mcp [--format json [<range>] [-- <file>...]]",
			       .options = options,
			       .max_operands = 1,
			       .passes_arguments = TRUE};
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	if (g_strcmp0(format, "json") == 0)
		return cmd_report.run(argv, error);
	if (format || *arguments.operands || *arguments.passed)
		return usage_error(
			error,
			"the server takes no arguments\nhint: for one answer, use --format json");
	serve();
	return TIA_EXIT_OK;
}

const Command cmd_mcp = {"answer coding agents over the Model Context Protocol", run};
