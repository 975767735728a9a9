#ifndef TIA_SELECT_NAMES_H
#define TIA_SELECT_NAMES_H

#include <glib.h>

/*
 * What the language and pytest define, and the names that are a reason to run more tests. A `name`
 * is a whole dotted one.
 */

/* Whether a name is one of `prefixes` or lies below one. */
gboolean tia_name_is_under(const char *name, const char *const *prefixes);

/* Whether a bare name is one of Python's own. */
gboolean tia_name_is_builtin(const char *name);

/* Of those, one that changes what is there, or runs code that no source shows. */
gboolean tia_builtin_acts(const char *name);
/* One that can give an object of any class. */
gboolean tia_builtin_finds(const char *name);

/* To call its result may be to call anything that it was given, as in `partial(cache, 3)(f)`. */
gboolean tia_name_may_return_callee(const char *name);
/* Code that so much as names it may keep results. */
gboolean tia_name_hints_at_a_cache(const char *name);

/* Of the standard library, it changes something in C code that no survey can read. */
gboolean tia_name_acts_unseen(const char *name);

/* The process, or a module or class that Python uses for code that names none. */
gboolean tia_name_serves_python(const char *name);

/* Python, its library or pytest may look up a member by this name on any object. */
gboolean tia_name_is_protocol(const char *member);

/* In a test module, pytest applies this name to all of its tests. */
gboolean tia_name_governs_tests(const char *global);
/* In a conftest or plugin, this name can change the whole session. */
gboolean tia_name_governs_session(const char *global);

/* It may be compiled into an extension module. */
gboolean tia_path_is_compiled_source(const char *path);
gboolean tia_path_is_extension(const char *path);

#endif
