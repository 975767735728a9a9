#include "inputs/spelling.h"

#include "base/strings.h"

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

static gboolean is_code_or_template(const char *path)
{
	const char *suffix = strrchr(path, '.');
	return suffix && g_strv_contains(TIA_STRV(".htm", ".html", ".j2", ".jinja", ".jinja2",
						  ".mako", ".so", ".tmpl", ".tpl", ".txt", ".xml"),
					 suffix);
}

/* Returns whether there was anything at that path. */
static gboolean add_installed(TiaCorpus *corpus, const char *path)
{
	gboolean is_source = g_str_has_suffix(path, ".py");
	if (is_source || is_code_or_template(path)) {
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
		if (!g_str_equal(name, "__pycache__"))
			add_installed(corpus, inner);
	}
	return listing != NULL;
}

/* Its file is named like "name.cpython-313-x86_64-linux-gnu.so". */
static gboolean add_extension(TiaCorpus *corpus, const char *dir, const char *module)
{
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		if (!g_str_has_prefix(name, module) || name[strlen(module)] != '.' ||
		    !g_str_has_suffix(name, ".so"))
			continue;
		g_autofree char *path = g_build_filename(dir, name, NULL);
		return add_installed(corpus, path);
	}
	return FALSE;
}

static void add_package(TiaCorpus *corpus, const TiaInterpreter *interpreter, const char *name)
{
	gboolean is_found = FALSE;
	for (guint i = 0; i < interpreter->path->len && !strchr(name, '/'); i++) {
		g_autofree char *package =
			g_build_filename(interpreter->path->pdata[i], name, NULL);
		g_autofree char *module = g_strconcat(package, ".py", NULL);
		is_found |= add_installed(corpus, package) || add_installed(corpus, module) ||
			    add_extension(corpus, interpreter->path->pdata[i], name);
	}
	/* It is not on the import path, so an import hook brings it, and its text is unknown. */
	corpus->is_incomplete |= !is_found;
}

TiaCorpus *tia_corpus_new(TiaFiles *files, const TiaInterpreter *interpreter,
			  const TiaOutsiders *outsiders)
{
	TiaCorpus *corpus = g_new0(TiaCorpus, 1);
	corpus->texts = g_array_new(FALSE, FALSE, sizeof(Text));
	g_array_set_clear_func(corpus->texts, clear_text);
	corpus->is_incomplete = !interpreter;
	for (guint i = 0; !corpus->is_incomplete && i < outsiders->packages->len; i++)
		add_package(corpus, interpreter, outsiders->packages->pdata[i]);
	for (guint i = 0; !corpus->is_incomplete && i < outsiders->files->len; i++) {
		GBytes *content = tia_files_read(files, outsiders->files->pdata[i]);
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

static gboolean has_word(const Text *text, const char *word)
{
	gsize size;
	const char *start = g_bytes_get_data(text->content, &size);
	gsize length = strlen(word);
	for (gsize offset = 0; length && offset < size; offset++) {
		const char *at = memmem(start + offset, size - offset, word, length);
		if (!at)
			break;
		offset = at - start;
		char before = offset ? at[-1] : ' ';
		char after = offset + length < size ? at[length] : ' ';
		if (!is_name_character(after) && !is_name_character(before) &&
		    (text->syntax == ANY_TEXT || is_quote(before) || before == '.'))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_corpus_may_spell(const TiaCorpus *corpus, const char *name)
{
	gboolean is_spelled = corpus->is_incomplete;
	for (guint i = 0; !is_spelled && i < corpus->texts->len; i++)
		is_spelled = has_word(&g_array_index(corpus->texts, Text, i), name);
	return is_spelled;
}
