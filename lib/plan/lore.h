#ifndef TIA_PLAN_LORE_H
#define TIA_PLAN_LORE_H

#include <glib.h>

/* What is known about Python, pytest and common libraries. A `name` is a whole dotted one. */

/* Whether a name is one of `prefixes` or lies below one. */
gboolean tia_name_is_under(const char *name, const char *const *prefixes);

/* Whether a bare name is one of Python's own. */
gboolean tia_lore_is_builtin(const char *name);

/* Of the standard library, it changes something in C code that no survey can read. */
gboolean tia_lore_acts_unseen(const char *name);

/* A call that gives something other than a plain container or function. */
gboolean tia_lore_makes_library_object(const char *name);
/* It makes a value that no call changes. */
gboolean tia_lore_makes_immutable(const char *name);

/* It makes a stand-in for the object of the task at hand, which keeps nothing for later tasks. */
gboolean tia_lore_makes_task_local(const char *name);

/* The process, or a module or class that Python uses for code that names none. */
gboolean tia_lore_serves_python(const char *name);
/* A package that is imported on behalf of pytest or coverage.py. */
gboolean tia_lore_serves_pytest(const char *package);

/* Python, its library or pytest may look up a member by this name on any object. */
gboolean tia_lore_is_protocol(const char *member);

/* In a test module, pytest applies this name to all of its tests. */
gboolean tia_lore_governs_tests(const char *global);
/* In a conftest or plugin, this name can change the whole session. */
gboolean tia_lore_governs_session(const char *global);

/* It may be compiled into an extension module. */
gboolean tia_lore_is_compiled_source(const char *path);
gboolean tia_lore_is_extension(const char *path);

#endif
