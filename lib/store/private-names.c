#include "store/private-names.h"

#include "inputs/packages.h"
#include "source/modules.h"
#include "store/private-edits.h"
#include "store/sealed.h"

#include <string.h>

/* Between the names in a key. Only that of a table's entry has the last two. */
#define SEPARATORS ".:, "

/* The project's modules. */
typedef struct {
	const TiaMap *map;
	const TiaTree *commit;
	GHashTable *tracked, *untracked; /* name -> path */
} Modules;

static Modules modules_of(const TiaMap *map, const TiaTree *commit)
{
	Modules modules = {map, commit, g_hash_table_new(g_str_hash, g_str_equal),
			   g_hash_table_new(g_str_hash, g_str_equal)};
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (*file->module)
			g_hash_table_insert(tia_tree_find(commit, file->path) ? modules.tracked
									      : modules.untracked,
					    (char *)file->module, (char *)file->path);
	}
	return modules;
}

static void modules_clear(Modules *modules)
{
	g_hash_table_unref(modules->tracked);
	g_hash_table_unref(modules->untracked);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Modules, modules_clear)

/* A fact's key, taken apart. */
typedef struct {
	char *path;	  /* of the project's module that it starts with, or NULL */
	const char *rest; /* what follows that module, or else all */
	gboolean is_untracked;
	gboolean is_ambiguous; /* a tracked module has the same name, as with two conftest.py */
} Name;

static void name_clear(Name *name)
{
	g_free(name->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, name_clear)

static Name parse(const Modules *modules, const TiaFact *fact)
{
	const char *key = fact->key;
	for (const char *colon = key; (colon = strchr(colon, ':')); colon++) {
		g_autofree char *path = g_strndup(key, colon - key);
		gboolean is_untracked = !tia_tree_find(modules->commit, path);
		if (!is_untracked || g_str_has_suffix(path, ".py") ||
		    tia_map_find_file(modules->map, path) != TIA_NO_FILE)
			if (fact->kind != TIA_FACT_NAMED || colon[1])
				return (Name){g_steal_pointer(&path), colon + 1, is_untracked,
					      FALSE};
	}
	g_autofree char *start = g_strndup(key, strcspn(key, ":"));
	/* In the name of a class or function, the last component is no module. */
	gboolean is_module = fact->kind != TIA_FACT_CLASS && fact->kind != TIA_FACT_LOOKUP;
	for (char *end = is_module ? strchr(start, '\0') : strrchr(start, '.'); end;
	     end = strrchr(start, '.')) {
		*end = '\0';
		const char *tracked = g_hash_table_lookup(modules->tracked, start);
		const char *untracked = g_hash_table_lookup(modules->untracked, start);
		if (tracked || untracked)
			return (Name){g_strdup(tracked ? tracked : untracked), key + (end - start),
				      !tracked, tracked && untracked};
	}
	return (Name){NULL, key, FALSE, FALSE};
}

TiaText *tia_names_shown(const TiaMap *map, const TiaTree *commit)
{
	TiaText *names = tia_text_new();
	for (guint i = 0; i < commit->entries->len; i++)
		tia_text_add(names, tia_tree_at(commit, i)->path);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		for (guint unit = 0; unit < file->n_units && tia_tree_find(commit, file->path);
		     unit++)
			tia_text_add(names, tia_map_unit(map, file->first_unit + unit)->shape.name);
	}
	return names;
}

typedef struct {
	const TiaMap *map;
	const TiaPrivateInputs *inputs;
	const TiaText *folders; /* the words of private paths, which are in many an ordinary name */
	TiaText *shown;		/* with those; made on first use */
	gboolean has_untracked;
	TiaEditedText *edited; /* NULL if there is no edit */
	GHashTable *withheld;  /* the top-level names of private modules from outside */
	GHashTable *sources;   /* of libraries: a module's name -> its text, or NULL */
} Screen;

static gboolean is_special(const char *name)
{
	return g_str_has_prefix(name, "__") && g_str_has_suffix(name, "__");
}

static const TiaText *shown_words(Screen *screen)
{
	if (!screen->shown) {
		screen->shown = tia_names_shown(screen->map, screen->inputs->commit);
		tia_text_add_paths(screen->shown, screen->inputs->text);
	}
	return screen->shown;
}

static gboolean is_from_input(Screen *screen, const char *name)
{
	const TiaText *text = screen->inputs->text;
	if (is_special(name))
		return FALSE;
	return tia_text_is_value(text, name) || (strlen(name) > 3 && tia_text_has(text, name)) ||
	       (tia_text_occurs_in(text, name, screen->folders) &&
		tia_text_occurs_in(text, name, shown_words(screen)));
}

static char *read_module(const GPtrArray *dirs, const char *module)
{
	g_autofree char *stem = tia_module_stem_of_name(module);
	for (guint i = 0; i < 2 * dirs->len; i++) {
		g_autofree char *file = g_strconcat(dirs->pdata[i / 2], "/", stem,
						    i % 2 ? ".py" : "/__init__.py", NULL);
		char *text;
		if (g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
		    g_file_get_contents(file, &text, NULL, NULL))
			return text;
	}
	return NULL;
}

/* Of the innermost module in a dotted name, or NULL. Sets *rest to what follows its name. */
static const char *library_source(const Screen *screen, const char *key, const char **rest)
{
	g_autofree char *module = g_strndup(key, strcspn(key, ":"));
	for (char *dot; (dot = strrchr(module, '.'));) {
		*dot = '\0';
		if (!g_hash_table_contains(screen->sources, module))
			g_hash_table_insert(
				screen->sources, g_strdup(module),
				read_module(screen->inputs->snapshot->interpreter->path, module));
		const char *source = g_hash_table_lookup(screen->sources, module);
		*rest = key + (dot - module);
		if (source)
			return source;
	}
	return NULL;
}

static void add_name(GString *names, const char *name)
{
	g_string_append_printf(names, "%s%s", names->len ? "\n" : "", name);
}

/* A library can make a class by a name that it is given. One that it spells is its own. */
static void screen_library_class(Screen *screen, const char *key, GString *names)
{
	g_auto(GStrv) parts = g_strsplit_set(key, ".:", -1);
	gsize next = 0;
	for (char **part = parts; *part; part++) {
		const char *at = key + next;
		next += strlen(*part) + 1;
		if (part == parts || !is_from_input(screen, *part))
			continue;
		const char *rest = key, *source = library_source(screen, key, &rest);
		/* Between the source and the class, there may be a module in C. */
		gboolean is_own = source && (at < rest || strstr(source, *part));
		gboolean is_direct = source && at == rest + 1 && !strchr(at, '.');
		if (!is_own && (is_direct || tia_text_is_value(screen->inputs->text, *part)))
			add_name(names, *part);
	}
}

/* A module that a distribution provides is private only if an input gave all of its name. */
static void screen_library_module(const Screen *screen, const char *key, GString *names)
{
	g_autofree char *module = g_strdup(key);
	for (char *dot; (dot = strrchr(module, '.')); *dot = '\0')
		if (tia_text_is_value(screen->inputs->text, module))
			add_name(names, dot + 1);
}

static void screen_own(Screen *screen, const TiaFact *fact, const Name *name, GString *names)
{
	g_auto(GStrv) parts = g_strsplit_set(name->rest, SEPARATORS, -1);
	/* A value can have dots of its own, with little between them. */
	const char *start = name->rest + (*name->rest == '.' || *name->rest == ':');
	g_autofree char *whole =
		g_strndup(start, strlen(start) - g_str_has_suffix(start, TIA_KEPT_BY_LIBRARY));
	gboolean is_value = tia_text_is_value(screen->inputs->text, whole);
	/* The name may stand only in an untracked test file, whose text is not among the inputs. */
	gboolean is_unsure =
		name->is_ambiguous || (fact->kind == TIA_FACT_NAMED && screen->has_untracked);
	for (char **part = parts; *part; part++)
		if (**part && !is_special(*part) &&
		    (is_value || is_unsure || is_from_input(screen, *part) ||
		     (screen->edited && fact->kind != TIA_FACT_TOUCHES &&
		      tia_edited_text_occurs_in(screen->edited, *part))))
			add_name(names, *part);
}

static void screen_fact(Screen *screen, TiaFact *fact, const Name *name, GString *names)
{
	g_autofree char *top = g_strndup(fact->key, strcspn(fact->key, ".:"));
	gboolean is_class = fact->kind == TIA_FACT_CLASS || fact->kind == TIA_FACT_LOOKUP;
	if (name->path || fact->kind == TIA_FACT_ENTRY ||
	    (fact->kind == TIA_FACT_LOOKUP && *fact->key == ':'))
		screen_own(screen, fact, name, names);
	else if (fact->kind == TIA_FACT_TOUCHES)
		return;
	else if (g_hash_table_contains(screen->withheld, top))
		fact->flags |= TIA_FACT_PRIVATE_KEY;
	else if (is_class)
		screen_library_class(screen, fact->key, names);
	else
		screen_library_module(screen, fact->key, names);
	/* Code can give a class any module, and ask for one that is not there. */
	const TiaSnapshot *snapshot = screen->inputs->snapshot;
	if (!name->path && *top && fact->kind != TIA_FACT_LATE &&
	    tia_text_has_value(screen->inputs->text, top) &&
	    !tia_packages_digest(snapshot->interpreter->packages, top) &&
	    !g_ptr_array_find_with_equal_func(screen->map->imported, top, g_str_equal, NULL))
		add_name(names, top);
}

static GHashTable *withheld_modules(const TiaMap *map)
{
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->flags & TIA_FACT_PRIVATE_KEY &&
		    (fact->kind == TIA_FACT_PACKAGE || fact->kind == TIA_FACT_SITE))
			g_hash_table_add(names, g_strndup(fact->key, strcspn(fact->key, "./")));
		if (fact->flags & TIA_FACT_PRIVATE_KEY && fact->kind == TIA_FACT_MODULE)
			g_hash_table_add(names, g_strdup(tia_path_name(fact->key)));
	}
	return names;
}

GHashTable *tia_names_in_doubt(TiaMap *map, const TiaPrivateInputs *inputs)
{
	GHashTable *in_doubt = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_auto(Modules) modules = modules_of(map, inputs->commit);
	g_autoptr(TiaEditedText) edited =
		tia_edited_text_new(inputs->snapshot->project->repo, inputs->commit);
	g_autoptr(GHashTable) withheld = withheld_modules(map);
	g_autoptr(GHashTable) sources =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(TiaText) folders = tia_text_new();
	tia_text_add_paths(folders, inputs->text);
	Screen screen = {.map = map,
			 .inputs = inputs,
			 .folders = folders,
			 .has_untracked = g_hash_table_size(modules.untracked) > 0,
			 .edited = tia_edited_text_add_modules(edited, map) ? edited : NULL,
			 .withheld = withheld,
			 .sources = sources};
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		if (!tia_fact_names_state(fact) && fact->kind != TIA_FACT_TOUCHES)
			continue;
		g_auto(Name) name = parse(&modules, fact);
		g_autoptr(GString) names = g_string_new(NULL);
		if (!name.is_untracked)
			screen_fact(&screen, fact, &name, names);
		if (names->len)
			g_hash_table_insert(in_doubt, fact, g_strdup(names->str));
	}
	g_clear_pointer(&screen.shown, tia_text_free);
	return in_doubt;
}

static gboolean is_in_name(char c)
{
	return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static gboolean is_word_of(gpointer name, gpointer unused G_GNUC_UNUSED, gpointer text)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
			return TRUE;
	return FALSE;
}

static gboolean is_flagged(const TiaFact *fact)
{
	return tia_fact_names_state(fact) && fact->flags & TIA_FACT_PRIVATE_KEY &&
	       !tia_token_find(fact->key);
}

/* The names in flagged facts that no module of the commit spells. An edit may be committed now. */
static GHashTable *unspelled_names(const Modules *modules, TiaRepo *repo)
{
	const TiaMap *map = modules->map;
	GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < map->facts->len; i++) {
		if (!is_flagged(tia_map_fact(map, i)))
			continue;
		g_auto(Name) name = parse(modules, tia_map_fact(map, i));
		g_auto(GStrv) parts = g_strsplit_set(name.rest, SEPARATORS, -1);
		for (char **part = parts; *part; part++)
			if (**part && !is_special(*part))
				g_hash_table_add(names, g_strdup(*part));
	}
	/* Most are found among the units, which spares reading the files. */
	for (guint i = 0; g_hash_table_size(names) && i < map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(map, i);
		if (g_hash_table_contains(names, unit->shape.name) &&
		    tia_tree_find(modules->commit, tia_map_file(map, unit->file)->path))
			g_hash_table_remove(names, unit->shape.name);
	}
	for (guint i = 0; g_hash_table_size(names) && i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		const TiaTreeEntry *entry =
			file->n_units ? tia_tree_find(modules->commit, file->path) : NULL;
		g_autofree char *source = entry ? tia_committed_text(repo, entry) : NULL;
		if (source)
			g_hash_table_foreach_remove(names, is_word_of, source);
	}
	return names;
}

static gboolean has_any(GHashTable *names, const char *text)
{
	g_auto(GStrv) parts = g_strsplit_set(text, SEPARATORS, -1);
	for (char **part = parts; *part; part++)
		if (g_hash_table_contains(names, *part))
			return TRUE;
	return FALSE;
}

void tia_names_hide(TiaMap *draft, TiaSnapshot *commit)
{
	TiaRepo *repo = commit->project->repo;
	g_auto(Modules) modules = modules_of(draft, commit->tree);
	g_autoptr(GHashTable) unspelled = unspelled_names(&modules, repo);
	for (guint i = 0; i < draft->facts->len; i++) {
		TiaFact *fact = tia_map_fact(draft, i);
		/* The path of a request can hold anything, such as a token. */
		if (fact->kind == TIA_FACT_QUESTION &&
		    !g_str_has_prefix(fact->key, TIA_TOKEN_MARK)) {
			g_autofree char *token =
				tia_key_encrypt_text(tia_repo_key(repo), fact->key);
			fact->key = tia_map_keep(draft, token);
		}
		if (!tia_fact_names_state(fact) || tia_token_find(fact->key))
			continue;
		g_auto(Name) name = parse(&modules, fact);
		gboolean is_private = is_flagged(fact) && has_any(unspelled, name.rest);
		if (!is_private)
			fact->flags &= ~TIA_FACT_PRIVATE_KEY;
		if (name.is_untracked) {
			*fact = (TiaFact){.kind = TIA_FACT_HOLDS,
					  .key = fact->kind == TIA_FACT_LATE
							 ? NULL
							 : tia_map_keep(draft, name.path)};
		} else if (is_private && fact->kind == TIA_FACT_NAMED &&
			   !g_hash_table_size(modules.untracked)) {
			/*
			 * No code of the project spells it any more. If a library's did, leaving it
			 * out only selects more.
			 */
			*fact = (TiaFact){.kind = TIA_FACT_NAMED};
		} else if (is_private) {
			/*
			 * It is encrypted, since whoever uses the note would have no names to try a
			 * hash against.
			 */
			g_autofree char *token =
				tia_key_encrypt_text(tia_repo_key(repo), fact->key);
			fact->key = tia_map_keep(draft, token);
		}
	}
}

gboolean tia_names_reveal(TiaMap *map, const TiaKey *key)
{
	gboolean has_changed = FALSE;
	for (guint i = 0; i < map->facts->len; i++) {
		TiaFact *fact = tia_map_fact(map, i);
		gboolean is_question = fact->kind == TIA_FACT_QUESTION;
		if (!(tia_fact_names_state(fact) || is_question) || !tia_token_find(fact->key))
			continue;
		g_autofree char *plain = tia_key_decrypt_text(key, fact->key);
		/*
		 * This may stay encrypted: either only a sealed module spells it, or not knowing it
		 * selects more.
		 */
		if (!plain && (fact->kind == TIA_FACT_NAMED || is_question))
			continue;
		if (plain)
			fact->key = tia_map_keep(map, plain);
		/* The slots are sealed too, so no survey is compared with them. */
		else if (fact->kind == TIA_FACT_LATE)
			fact->key = NULL;
		else
			*fact = (TiaFact){.kind = TIA_FACT_OPAQUE, .key = TIA_WITHHELD_CODE};
		has_changed = TRUE;
	}
	return has_changed;
}
