#include "drift/calls.h"

#include "base/error.h"

#include <string.h>

/* Offsets into a recording's data have 32 bits. */
#define MAX_DATA_BYTES (1U << 30)

typedef struct {
	GBytes *pickle;
	gboolean is_inner; /* the project made the call, and not a test */
	guint rank;	   /* how many came before it from the same test function */
	guint test;
} Call;

typedef struct {
	TiaDriftRecording *recording;
	GPtrArray *calls;	  /* for each function, a GArray of Call */
	json_t *function_numbers; /* both map a name to its index */
	json_t *test_numbers;
} Reader;

static void call_clear(gpointer call)
{
	g_bytes_unref(((Call *)call)->pickle);
}

/* The index of `value` in `array`, where it is added if `numbers` does not know its name. */
static guint number_of(json_t *numbers, const char *name, json_t *array, json_t *value)
{
	if (!json_object_get(numbers, name)) {
		json_object_set_new(numbers, name,
				    json_integer((json_int_t)json_array_size(array)));
		json_array_append(array, value);
	}
	return json_integer_value(json_object_get(numbers, name));
}

static gboolean read_function(Reader *reader, json_t *function, GBytes *pickles, gsize *offset)
{
	g_autoptr(json_t) inputs = json_incref(json_object_get(function, "inputs"));
	json_object_del(function, "inputs");
	g_autofree char *name = g_strjoin(" ", tia_drift_text(function, "module"),
					  tia_drift_text(function, "label"),
					  tia_drift_text(function, "accessor"), NULL);
	guint number =
		number_of(reader->function_numbers, name, reader->recording->functions, function);
	if (number == reader->calls->len) {
		g_ptr_array_add(reader->calls, g_array_new(FALSE, FALSE, sizeof(Call)));
		g_array_set_clear_func(reader->calls->pdata[number], call_clear);
	}
	for (gsize i = 0; i < json_array_size(inputs); i++) {
		const json_t *input = json_array_get(inputs, i);
		json_t *test = json_array_get(input, 3);
		gsize size = tia_drift_number(input, 0);
		if (!json_is_string(test) || size > g_bytes_get_size(pickles) - *offset)
			return FALSE;
		Call call = {g_bytes_new_from_bytes(pickles, *offset, size),
			     json_is_true(json_array_get(input, 1)), tia_drift_number(input, 2),
			     number_of(reader->test_numbers, json_string_value(test),
				       reader->recording->tests, test)};
		g_array_append_val(reader->calls->pdata[number], call);
		*offset += size;
	}
	return TRUE;
}

static gboolean read_process(Reader *reader, const char *index_file, GError **error)
{
	g_autofree char *pickle_file = g_strdup_printf(
		"%.*s.pickles", (int)(strlen(index_file) - strlen(".json")), index_file);
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(pickle_file, FALSE, error);
	if (!mapped)
		return FALSE;
	g_autoptr(GBytes) pickles = g_mapped_file_get_bytes(mapped);
	json_error_t problem;
	g_autoptr(json_t) index = json_load_file(index_file, 0, &problem);
	if (!index)
		return tia_fail(error, "cannot read the recorder's output: %s", problem.text);

	/* The process that starts xdist's workers knows less than they do. */
	const json_t *functions = json_object_get(index, "functions");
	json_t *python = json_object_get(index, "python");
	json_t *known = reader->recording->python;
	json_object_update(json_object_get(known, "modules"), json_object_get(python, "modules"));
	json_object_del(python, "modules");
	if (json_array_size(json_object_get(python, "path")) >
	    json_array_size(json_object_get(known, "path")))
		json_object_update(known, python);
	gsize offset = 0;
	for (gsize i = 0; i < json_array_size(functions); i++)
		if (!read_function(reader, json_array_get(functions, i), pickles, &offset))
			return tia_fail(error, "the recorder's output is cut short");
	return TRUE;
}

/* Calls from tests come first, and then each test function in turn. */
static int by_worth(gconstpointer a, gconstpointer b)
{
	const Call *first = a;
	const Call *second = b;
	return first->is_inner != second->is_inner ? first->is_inner - second->is_inner
						   : (int)first->rank - (int)second->rank;
}

static int by_function_and_size(gconstpointer a, gconstpointer b)
{
	const TiaDriftInput *first = a;
	const TiaDriftInput *second = b;
	return first->function != second->function ? (int)first->function - (int)second->function
						   : (int)first->size - (int)second->size;
}

static void keep_best(TiaDriftRecording *recording, guint function, GArray *calls, guint cap)
{
	g_autoptr(GHashTable) kept = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	g_array_sort(calls, by_worth);
	for (guint i = 0; i < calls->len && g_hash_table_size(kept) < cap; i++) {
		const Call *call = &g_array_index(calls, Call, i);
		if (!g_hash_table_add(kept, call->pickle))
			continue;
		TiaDriftInput input = {.function = function,
				       .test = call->test,
				       .offset = recording->data->len,
				       .size = g_bytes_get_size(call->pickle)};
		g_byte_array_append(recording->data, g_bytes_get_data(call->pickle, NULL),
				    input.size);
		g_array_append_val(recording->inputs, input);
	}
}

gboolean tia_drift_read_calls(TiaDriftRecording *recording, const char *directory, guint cap,
			      GError **error)
{
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(json_t) function_numbers = json_object();
	g_autoptr(json_t) test_numbers = json_object();
	Reader reader = {recording, calls, function_numbers, test_numbers};
	g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
	if (!listing)
		return FALSE;
	for (const char *name; (name = g_dir_read_name(listing));) {
		g_autofree char *file = g_build_filename(directory, name, NULL);
		if (g_str_has_suffix(name, ".json") && !read_process(&reader, file, error))
			return FALSE;
	}
	if (!json_object_get(recording->python, "executable"))
		return tia_fail(error, "the recorder did not run to the end of the suite\n"
				       "hint: tia.command has to hand its arguments on to pytest");
	for (guint i = 0; i < calls->len; i++) {
		keep_best(recording, i, calls->pdata[i], cap);
		if (recording->data->len > MAX_DATA_BYTES)
			return tia_fail(error, "the inputs take more than 1 GiB\n"
					       "hint: record less, with --cap or --package");
	}
	g_array_sort(recording->inputs, by_function_and_size);
	return TRUE;
}
