#ifndef TIA_PLAN_LORE_H
#define TIA_PLAN_LORE_H

#include <glib.h>

/* What is known about Python, pytest and common libraries. A `name` is a whole dotted one. */

/* Whether a name is one of `prefixes` or lies below one. */
gboolean tia_name_is_under(const char *name, const char *const *prefixes);

/* Whether a bare name is one of Python's own. */
gboolean tia_lore_is_builtin(const char *name);

/* A library itself, and none of its names. */
gboolean tia_lore_is_package(const char *name);
/* A container that belongs to the whole process. */
gboolean tia_lore_is_process_state(const char *name);
/* A call that gives something other than a plain container or function. */
gboolean tia_lore_makes_library_object(const char *name);
/* Inside a function, calling it only reports, waits or fills a namespace of its own. */
gboolean tia_lore_only_reports(const char *name);
/* It makes a value that no call changes. */
gboolean tia_lore_makes_immutable(const char *name);

/* It makes an object that reading changes, such as an iterator. */
gboolean tia_lore_changes_when_read(const char *name);

/* It makes a stand-in for the object of the task at hand, which keeps nothing for later tasks. */
gboolean tia_lore_makes_task_local(const char *name);
/* Likewise, or for that of the thread. There is none at import. */
gboolean tia_lore_makes_context_local(const char *name);
gboolean tia_lore_makes_type_variable(const char *name);

/* A package that is imported on behalf of pytest or coverage.py. */
gboolean tia_lore_serves_pytest(const char *package);

/* Its subclasses enter a registry. */
gboolean tia_lore_base_registers(const char *name);
/* It puts the docstrings of its subclasses into schemas or help. */
gboolean tia_lore_base_reads_metadata(const char *name);
/* As a base or a class decorator, it looks at no member but those that Python itself does. */
gboolean tia_lore_leaves_members_alone(const char *name);
/* Likewise for methods, unless they are abstract or named like _this_. */
gboolean tia_lore_leaves_methods_alone(const char *name);
/* As a base, it does nothing with a method whose name starts with "test" but run it as one. */
gboolean tia_lore_is_test_case(const char *name);
gboolean tia_lore_is_metaclass(const char *name);
/* As a decorator, it has readers get the value of a method, and not the function. */
gboolean tia_lore_makes_property(const char *name);
/* Python, its library or pytest may look up a member by this name on any object. */
gboolean tia_lore_is_protocol(const char *member);

/* As a decorator, it reads neither docstring nor annotations. */
gboolean tia_lore_ignores_metadata(const char *name);
/* These judge a name by its last component. */
gboolean tia_lore_reads_metadata(const char *word);
gboolean tia_lore_lists_members(const char *word);

/* In a test module, pytest applies this name to all of its tests. */
gboolean tia_lore_governs_tests(const char *global);
/* In a conftest or plugin, this name can change the whole session. */
gboolean tia_lore_governs_session(const char *global);

/* It may be compiled into an extension module. */
gboolean tia_lore_is_compiled_source(const char *path);
gboolean tia_lore_is_extension(const char *path);

#endif
