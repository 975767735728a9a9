/* Searches libraries and data files for a name, to tell whether they could look it up. */

#include "world/observers.h"

#include <string.h>

/* Past this much text, searching costs more than it saves. */
#define MAX_BYTES (48U << 20)

typedef enum {
	PYTHON_SOURCE,
	ANY_TEXT,
} Syntax;

typedef struct {
	Syntax syntax;
	GBytes *content;
} Text;

struct TiaCorpus {
	GArray *texts; /* Text */
	gsize size;
	gboolean is_incomplete;
};

static void clear_text(gpointer text)
{
	g_bytes_unref(((Text *)text)->content);
}

void tia_corpus_free(TiaCorpus *corpus)
{
	g_array_unref(corpus->texts);
	g_free(corpus);
}

static void add_text(TiaCorpus *corpus, Syntax syntax, GBytes *content)
{
	Text text = {syntax, content};
	g_array_append_val(corpus->texts, text);
	corpus->size += g_bytes_get_size(content);
	corpus->is_incomplete |= corpus->size > MAX_BYTES;
}

/* Returns whether there was anything at that path. */
static gboolean add_installed(TiaCorpus *corpus, const char *path)
{
	gboolean is_source = g_str_has_suffix(path, ".py");
	if (is_source || g_str_has_suffix(path, ".so") || g_str_has_suffix(path, ".html")) {
		g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
		if (file)
			add_text(corpus, is_source ? PYTHON_SOURCE : ANY_TEXT,
				 g_mapped_file_get_bytes(file));
		return file != NULL;
	}
	g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
	for (const char *name;
	     listing && !corpus->is_incomplete && (name = g_dir_read_name(listing));) {
		g_autofree char *inner = g_build_filename(path, name, NULL);
		if (!g_str_equal(name, "__pycache__") && !g_str_equal(name, "tests"))
			add_installed(corpus, inner);
	}
	return listing != NULL;
}

static void add_package(TiaCorpus *corpus, const TiaInterpreter *interpreter, const char *name)
{
	gboolean is_found = FALSE;
	for (guint i = 0; i < interpreter->path->len && !strchr(name, '/'); i++) {
		g_autofree char *package =
			g_build_filename(interpreter->path->pdata[i], name, NULL);
		g_autofree char *module = g_strconcat(package, ".py", NULL);
		is_found |= add_installed(corpus, package) || add_installed(corpus, module);
	}
	/* A bare extension module, or one that a finder brings from elsewhere. */
	corpus->is_incomplete |= !is_found && *name != '_';
}

static TiaCorpus *gather(TiaLive *live, const TiaOutsiders *outsiders)
{
	TiaCorpus *corpus = g_new0(TiaCorpus, 1);
	corpus->texts = g_array_new(FALSE, FALSE, sizeof(Text));
	g_array_set_clear_func(corpus->texts, clear_text);
	/* This question is not worth starting Python for. */
	g_autoptr(TiaInterpreter) recalled =
		live->interpreter ? NULL : tia_interpreter_recall(live->project);
	const TiaInterpreter *interpreter = live->interpreter ? live->interpreter : recalled;
	corpus->is_incomplete = !interpreter;
	for (guint i = 0; !corpus->is_incomplete && i < outsiders->packages->len; i++)
		add_package(corpus, interpreter, outsiders->packages->pdata[i]);
	for (guint i = 0; !corpus->is_incomplete && i < outsiders->files->len; i++) {
		GBytes *content = tia_live_read(live, outsiders->files->pdata[i]);
		if (content)
			add_text(corpus, ANY_TEXT, content);
	}
	return corpus;
}

static gboolean is_name_character(char character)
{
	return g_ascii_isalnum(character) || character == '_';
}

static gboolean is_quote(char character)
{
	return character == '"' || character == '\'';
}

/* `self.name` is a library's own member, or that of a subclass, which is judged apart. */
static gboolean looks_up(const char *start, const char *at)
{
	const gssize self_length = strlen("self.");
	return is_quote(at[-1]) ||
	       (at[-1] == '.' &&
		(at - start < self_length || strncmp(at - self_length, "self.", self_length) != 0));
}

/* With `is_prefix`, the word has to start a string that goes on, as in "on_" + event. */
static gboolean has_word(const Text *text, const char *word, gboolean is_prefix)
{
	gsize size;
	const char *start = g_bytes_get_data(text->content, &size);
	gsize length = strlen(word);
	/* Underscores and capitals are rarer than a first letter. */
	gsize anchor = strcspn(word, "_") < length ? strcspn(word, "_") : 0;
	for (gsize offset = anchor; offset + length - anchor <= size; offset++) {
		const char *found = memchr(start + offset, word[anchor], size - offset);
		if (!found)
			break;
		offset = found - start;
		const char *at = found - anchor;
		if (offset - anchor + length > size || memcmp(at, word, length) != 0)
			continue;
		char before = at > start ? at[-1] : ' ';
		char after = at + length < start + size ? at[length] : ' ';
		if (is_prefix
			    ? is_quote(before) && (is_quote(after) || after == '{' || after == '%')
			    : !is_name_character(after) && !is_name_character(before) &&
				      (text->syntax == ANY_TEXT ||
				       (at > start && looks_up(start, at))))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_observe_spelling(TiaLive *live, const TiaOutsiders *outsiders, const char *name)
{
	if (!live->corpus)
		live->corpus = gather(live, outsiders);
	const GArray *texts = live->corpus->texts;
	gboolean is_spelled = live->corpus->is_incomplete;
	for (guint i = 0; !is_spelled && i < texts->len; i++)
		is_spelled = has_word(&g_array_index(texts, Text, i), name, FALSE);
	for (const char *end = name + strspn(name, "_"); !is_spelled && (end = strchr(end, '_'));) {
		g_autofree char *prefix = g_strndup(name, ++end - name);
		for (guint i = 0; !is_spelled && i < texts->len; i++)
			is_spelled = has_word(&g_array_index(texts, Text, i), prefix, TRUE);
	}
	return is_spelled;
}
