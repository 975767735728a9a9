#include "recorder/callers.h"

#include "recorder/places.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <fcntl.h>
#include <stdio.h>

#define MAX_NAME 128

typedef struct {
	const char *source; /* the project's path for it, or NULL */
	TiaKnownModule known;
	bool is_ready;
} File;

static TiaTable files;
static const char *standard = "", *packages = "";
static bool is_nested, is_reporting;

void tia_callers_start(const char *standard_folder, const char *packages_folder)
{
	standard = tia_keep(standard_folder);
	packages = tia_keep(packages_folder);
	files = (TiaTable){0};
}

void tia_callers_set_nested(bool value)
{
	is_nested = value;
}

void tia_callers_set_reporting(void)
{
	is_reporting = true;
}

static const char *below_packages(const char *file)
{
	const char *below = NULL;
	for (const char *found = file; (found = strchr(found, '/')); found++) {
		const char *rest = tia_after(found, "/site-packages/");
		rest = rest ? rest : tia_after(found, "/dist-packages/");
		below = rest ? rest : below;
	}
	return below;
}

static const char *find_source(const char *file)
{
	static char absolute[PATH_MAX], real[PATH_MAX];
	if (!tia_ends_with(file, ".py") || !tia_place_absolute(absolute, AT_FDCWD, file) ||
	    (tia_place_below(standard, absolute) && !below_packages(absolute)))
		return NULL;
	tia_place_resolve_module(real, absolute);
	const char *inside = tia_ends_with(real, ".py") ? tia_place_in_project(real) : NULL;
	return inside ? tia_keep(inside) : NULL;
}

/* "<frozen importlib.util>" stands for importlib/util.py. */
static TiaKnownModule know_frozen(const char *name)
{
	char path[MAX_NAME];
	int length = snprintf(path, sizeof path, "%.*s.py", (int)strcspn(name, ">"), name);
	for (int i = 0; i < length - (int)strlen(".py") && i < MAX_NAME; i++)
		if (path[i] == '.')
			path[i] = '/';
	return tia_know_standard(path);
}

static TiaKnownModule know(const char *file)
{
	const char *below = below_packages(file);
	if (tia_after(file, "<frozen "))
		return know_frozen(tia_after(file, "<frozen "));
	if (tia_equal(file, "<shim>"))
		return (TiaKnownModule){.owner = TIA_BY_STANDARD};
	if (*file != '/')
		return (TiaKnownModule){.owner = TIA_BY_PROJECT};
	if (tia_place_below(tia_self.run->home, file))
		return (TiaKnownModule){.owner = TIA_BY_TOOL};
	if (!below && tia_place_below(standard, file))
		return tia_know_standard(tia_place_below(standard, file));
	below = below ? below : tia_place_below(packages, file);
	return tia_know_library(below ? below : "");
}

static const File *file_named(const char *name)
{
	static File unknown;
	File *file = tia_table_get(&files, name, sizeof *file);
	/* What a relative name means changes with the working directory. */
	if (file && (!file->is_ready || (*name != '/' && *name != '<'))) {
		file->source = find_source(name);
		file->known = file->source ? (TiaKnownModule){.owner = TIA_BY_PROJECT} : know(name);
		file->is_ready = true;
	}
	return file ? file : &unknown;
}

TiaOwner tia_owner_of(const char *file)
{
	return file_named(file)->known.owner;
}

const char *tia_source_of(const char *file)
{
	return file_named(file)->source;
}

static const char *file_name_of(const TiaCall *call)
{
	static char buffer[PATH_MAX];
	return tia_code_file(tia_call_code(call), buffer, sizeof buffer);
}

static unsigned marks_of(const TiaCall *call, const File *file)
{
	char buffer[MAX_NAME];
	const char *name = tia_code_name(tia_call_code(call), buffer, sizeof buffer);
	/* `python -m pytest` and the like are no import. */
	bool is_import = *name == '<' && tia_equal(name, "<module>") &&
			 !tia_ends_with(file_name_of(call), "/__main__.py");
	return tia_known_marks(&file->known, name) | (is_import ? TIA_MARK_IMPORTING : 0);
}

/* A library can be at work for its own import, or for its own housekeeping. */
static TiaCaller look_behind_library(TiaCaller caller)
{
	for (const TiaCall *call = caller.call; call; call = tia_call_outer(call)) {
		const File *file = file_named(file_name_of(call));
		TiaOwner owner = file->known.owner;
		if (owner != TIA_BY_LIBRARY && owner != TIA_BY_STANDARD)
			break;
		unsigned marks = marks_of(call, file);
		if (owner == TIA_BY_LIBRARY && marks & TIA_MARK_HOUSEKEEPING)
			caller.owner = TIA_BY_TOOL;
		caller.marks |= marks & TIA_MARK_IMPORTING;
	}
	return caller;
}

static TiaCaller settle(TiaCaller caller, const File *file, bool is_served)
{
	TiaOwner owner = file->known.owner;
	caller.marks |= marks_of(caller.call, file) & ~TIA_MARK_IMPORTING;
	caller.keeps = caller.marks & TIA_MARK_KEEPS_NOTHING ? TIA_REACH_OWN : file->known.keeps;
	if (owner == TIA_BY_RUNNER)
		caller.owner = is_nested || tia_is_child() ? TIA_BY_AGENT : TIA_BY_TOOL;
	else if (owner == TIA_BY_LIBRARY && is_reporting)
		caller.owner = TIA_BY_TOOL;
	else
		caller.owner = owner == TIA_BY_PROJECT && is_served ? TIA_BY_AGENT : owner;
	return caller.owner == TIA_BY_LIBRARY ? look_behind_library(caller) : caller;
}

TiaCaller tia_caller(int skipped)
{
	TiaCaller caller = {.owner = TIA_BY_PROJECT};
	const TiaCall *call = tia_self.is_own_python ? tia_stack_top() : NULL;
	for (; call && skipped; call = tia_call_outer(call))
		skipped -= !tia_equal(file_name_of(call), "<shim>");
	bool is_served = false;
	for (int depth = 0; call; call = tia_call_outer(call), depth++) {
		const File *file = file_named(file_name_of(call));
		TiaOwner owner = file->known.owner;
		if (owner != TIA_BY_STANDARD && owner != TIA_BY_SERVANT) {
			caller.call = call;
			return settle(caller, file, is_served);
		}
		is_served |= owner == TIA_BY_SERVANT;
		unsigned marks = marks_of(call, file);
		/* These hold only for what the function itself does. */
		caller.marks |= marks & ~(depth ? TIA_MARK_LOADS : 0) &
				~(depth > 1 ? TIA_MARK_PARENT_IMPORT : 0);
		if (marks & TIA_MARK_HOUSEKEEPING) {
			caller.owner = TIA_BY_TOOL;
			break;
		}
	}
	return caller;
}

/* pytest reads them for its reports. What it has as a tool, such as ExceptionInfo, tests use too.
 */
bool tia_caller_shows_lines(bool only_directly)
{
	for (const TiaCall *call = tia_stack_top(); call; call = tia_call_outer(call)) {
		const File *file = file_named(file_name_of(call));
		if (file->source)
			return true;
		if (only_directly ||
		    (file->known.owner == TIA_BY_RUNNER && !is_nested && !tia_is_child()) ||
		    (file->known.owner == TIA_BY_LIBRARY &&
		     marks_of(call, file) & TIA_MARK_HOUSEKEEPING))
			return false;
	}
	return !is_reporting;
}

bool tia_early_caller(bool *is_project)
{
	const TiaCall *top = tia_stack_top();
	*is_project = false;
	for (const TiaCall *call = top; call; call = tia_call_outer(call)) {
		/* It is not yet known which folders hold the environment. */
		const char *name = file_name_of(call);
		File file = {.known = know(name)};
		if (file.known.owner == TIA_BY_TOOL || file.known.owner == TIA_BY_RUNNER ||
		    (call == top &&
		     marks_of(call, &file) & (TIA_MARK_HOUSEKEEPING | TIA_MARK_LOADS)) ||
		    (call == top && tia_after(name, "<frozen importlib.")))
			return true;
		*is_project |= !below_packages(name) && tia_ends_with(name, ".py") &&
			       (*name != '/' || tia_place_below_root(name));
	}
	return !top;
}
