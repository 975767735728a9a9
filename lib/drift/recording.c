/* On disk, a recording is one line of JSON, then the array of inputs, then the data. */

#include "drift/recording.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

#define FORMAT_VERSION 1
#define RECORD_HINT "\nhint: run 'git tia drift record'"

static char *file_of(const TiaProject *project)
{
	return g_build_filename(tia_database_dir(project->database), "drift-recording", NULL);
}

/* Takes `index`. */
static TiaDriftRecording *recording_of(json_t *index)
{
	TiaDriftRecording *recording = g_new0(TiaDriftRecording, 1);
	recording->index = index;
	recording->python = json_object_get(index, "python");
	recording->functions = json_object_get(index, "functions");
	recording->tests = json_object_get(index, "tests");
	recording->places = json_object_get(index, "places");
	recording->reaches = json_object_get(index, "reaches");
	recording->kept = json_object_get(index, "kept");
	recording->sources = json_object_get(index, "sources");
	recording->inputs = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	recording->data = g_byte_array_new();
	recording->packages = g_ptr_array_new();
	const json_t *packages = json_object_get(index, "packages");
	for (gsize i = 0; i < json_array_size(packages); i++)
		g_ptr_array_add(recording->packages,
				(char *)json_string_value(json_array_get(packages, i)));
	g_ptr_array_add(recording->packages, NULL);
	recording->scope = (TiaDriftScope){(const char *const *)recording->packages->pdata,
					   tia_drift_text(index, "subdir")};
	return recording;
}

TiaDriftRecording *tia_drift_recording_new(const TiaDriftScope *scope)
{
	json_t *packages = json_array();
	for (const char *const *package = scope->packages; *package; package++)
		json_array_append_new(packages, json_string(*package));
	return recording_of(json_pack("{si so so? s{s{}} s[] s[] s[] s[] s[] s{}}", "version",
				      FORMAT_VERSION, "packages", packages, "subdir",
				      json_string(scope->subdir), "python", "modules", "functions",
				      "tests", "places", "reaches", "kept", "sources"));
}

void tia_drift_recording_free(TiaDriftRecording *recording)
{
	json_decref(recording->index);
	g_array_unref(recording->inputs);
	g_byte_array_unref(recording->data);
	g_ptr_array_unref(recording->packages);
	g_free(recording);
}

/* The rest is trusted, as its pickles have to be, if the checksum before it is right. */
static const char *verified_content(const char *file, gsize length)
{
	if (length <= TIA_DIGEST_BYTES)
		return NULL;
	const char *content = file + TIA_DIGEST_BYTES;
	guint8 checksum[TIA_DIGEST_BYTES];
	tia_digest_store(tia_digest_bytes(content, length - TIA_DIGEST_BYTES), checksum);
	return memcmp(checksum, file, TIA_DIGEST_BYTES) == 0 ? content : NULL;
}

static TiaDriftRecording *decode(const char *file, gsize length)
{
	const char *content = verified_content(file, length);
	const char *end = file + length;
	const char *newline = content ? memchr(content, '\n', end - content) : NULL;
	g_autoptr(json_t) index = newline ? json_loadb(content, newline - content, 0, NULL) : NULL;
	gsize count = json_integer_value(json_object_get(index, "inputs"));
	if (!newline || json_integer_value(json_object_get(index, "version")) != FORMAT_VERSION ||
	    count > (end - newline - 1) / sizeof(TiaDriftInput))
		return NULL;
	TiaDriftRecording *recording = recording_of(g_steal_pointer(&index));
	g_array_append_vals(recording->inputs, newline + 1, count);
	const char *data = newline + 1 + count * sizeof(TiaDriftInput);
	g_byte_array_append(recording->data, (const guint8 *)data, end - data);
	return recording;
}

TiaDriftRecording *tia_drift_recording_load(const TiaProject *project, GError **error)
{
	g_autofree char *path = file_of(project);
	g_autofree char *file = NULL;
	gsize length;
	if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
		tia_fail(error, "no calls have been recorded" RECORD_HINT " first");
		return NULL;
	}
	if (!g_file_get_contents(path, &file, &length, error))
		return NULL;
	TiaDriftRecording *recording = decode(file, length);
	if (!recording)
		tia_fail(error, "'%s' is damaged, or from another release" RECORD_HINT " again",
			 path);
	return recording;
}

gboolean tia_drift_recording_save(const TiaDriftRecording *recording, const TiaProject *project,
				  GError **error)
{
	json_object_set_new(recording->index, "inputs", json_integer(recording->inputs->len));
	g_autofree char *index = json_dumps(recording->index, JSON_COMPACT);
	g_autoptr(GString) file = g_string_set_size(g_string_new(NULL), TIA_DIGEST_BYTES);
	g_string_append_c(g_string_append(file, index), '\n');
	g_string_append_len(file, recording->inputs->data,
			    (gssize)(recording->inputs->len * sizeof(TiaDriftInput)));
	g_string_append_len(file, (const char *)recording->data->data, recording->data->len);
	tia_digest_store(
		tia_digest_bytes(file->str + TIA_DIGEST_BYTES, file->len - TIA_DIGEST_BYTES),
		(guint8 *)file->str);

	g_autofree char *path = file_of(project);
	if (g_mkdir_with_parents(tia_database_dir(project->database), 0777) != 0)
		return tia_fail(error, "cannot write '%s': %s", path, g_strerror(errno));
	return g_file_set_contents_full(path, file->str, (gssize)file->len,
					G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

const char *tia_drift_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

guint tia_drift_number(const json_t *array, gsize index)
{
	return json_integer_value(json_array_get(array, index));
}

char *tia_drift_place(const char *path, const char *label)
{
	return g_strconcat(path, ":", label, NULL);
}

char *tia_drift_place_of(const TiaDriftRecording *recording, guint function)
{
	const json_t *about = json_array_get(recording->functions, function);
	return tia_drift_place(tia_drift_text(about, "path"), tia_drift_text(about, "label"));
}

const char *tia_drift_module_of(const TiaDriftRecording *recording, const char *path)
{
	const char *name;
	json_t *file;
	json_object_foreach (json_object_get(recording->python, "modules"), name, file)
		if (g_strcmp0(json_string_value(file), path) == 0)
			return name;
	return NULL;
}

GBytes *tia_drift_source(const TiaDriftRecording *recording, const char *path, TiaDigest *digest)
{
	const json_t *source = json_object_get(recording->sources, path);
	*digest = json_integer_value(json_array_get(source, 0));
	return source ? g_bytes_new(recording->data->data + tia_drift_number(source, 1),
				    tia_drift_number(source, 2))
		      : NULL;
}
