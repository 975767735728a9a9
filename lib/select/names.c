#include "select/names.h"

#include "base/strings.h"
#include "source/words.h"

#include <string.h>

gboolean tia_name_is_under(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (**prefixes != *name)
			continue;
		gsize length = strlen(*prefixes);
		if (strncmp(name, *prefixes, length) == 0 && (!name[length] || name[length] == '.'))
			return TRUE;
	}
	return FALSE;
}

static gboolean has_prefix(const char *word, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(word, *prefixes))
			return TRUE;
	return FALSE;
}

static gboolean has_suffix(const char *word, const char *const *suffixes)
{
	for (; *suffixes; suffixes++)
		if (g_str_has_suffix(word, *suffixes))
			return TRUE;
	return FALSE;
}

gboolean tia_name_is_builtin(const char *name)
{
	return g_strv_contains(
		TIA_STRV("ArithmeticError", "AssertionError", "AttributeError", "BaseException",
			 "BaseExceptionGroup", "BlockingIOError", "BrokenPipeError", "BufferError",
			 "BytesWarning", "ChildProcessError", "ConnectionAbortedError",
			 "ConnectionError", "ConnectionRefusedError", "ConnectionResetError",
			 "DeprecationWarning", "EOFError", "Ellipsis", "EncodingWarning",
			 "EnvironmentError", "Exception", "ExceptionGroup", "False",
			 "FileExistsError", "FileNotFoundError", "FloatingPointError",
			 "FutureWarning", "GeneratorExit", "IOError", "ImportError",
			 "ImportWarning", "IndentationError", "IndexError", "InterruptedError",
			 "IsADirectoryError", "KeyError", "KeyboardInterrupt", "LookupError",
			 "MemoryError", "ModuleNotFoundError", "NameError", "None",
			 "NotADirectoryError", "NotImplemented", "NotImplementedError", "OSError",
			 "OverflowError", "PendingDeprecationWarning", "PermissionError",
			 "ProcessLookupError", "PythonFinalizationError", "RecursionError",
			 "ReferenceError", "ResourceWarning", "RuntimeError", "RuntimeWarning",
			 "StopAsyncIteration", "StopIteration", "SyntaxError", "SyntaxWarning",
			 "SystemError", "SystemExit", "TabError", "TimeoutError", "True",
			 "TypeError", "UnboundLocalError", "UnicodeDecodeError",
			 "UnicodeEncodeError", "UnicodeError", "UnicodeTranslateError",
			 "UnicodeWarning", "UserWarning", "ValueError", "Warning",
			 "ZeroDivisionError", "_IncompleteInputError", "__build_class__",
			 "__builtins__", "__debug__", "__doc__", "__file__", "__import__",
			 "__loader__", "__name__", "__package__", "__path__", "__spec__", "abs",
			 "aiter", "all", "anext", "any", "ascii", "bin", "bool", "breakpoint",
			 "bytearray", "bytes", "callable", "chr", "classmethod", "compile",
			 "complex", "copyright", "credits", "delattr", "dict", "dir", "divmod",
			 "enumerate", "eval", "exec", "exit", "filter", "float", "format",
			 "frozenset", "getattr", "globals", "hasattr", "hash", "help", "hex", "id",
			 "input", "int", "isinstance", "issubclass", "iter", "len", "license",
			 "list", "locals", "map", "max", "memoryview", "min", "next", "object",
			 "oct", "open", "ord", "pow", "print", "property", "quit", "range", "repr",
			 "reversed", "round", "set", "setattr", "slice", "sorted", "staticmethod",
			 "str", "sum", "super", "tuple", "type", "vars", "zip"),
		name);
}

gboolean tia_builtin_acts(const char *name)
{
	return g_strv_contains(TIA_STRV("__import__", "anext", "breakpoint", "delattr", "eval",
					"exec", "exit", "help", "input", "next", "print", "quit",
					"setattr"),
			       name);
}

gboolean tia_builtin_finds(const char *name)
{
	return g_strv_contains(TIA_STRV("__import__", "eval", "getattr", "next", "open"), name);
}

gboolean tia_name_may_return_callee(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("builtins", "functools.partial", "typing.cast"));
}

gboolean tia_name_hints_at_a_cache(const char *name)
{
	return tia_word_hints_at_a_cache(name) ||
	       tia_name_is_under(name, TIA_STRV("django.template.Library.tag", "numba"));
}

gboolean tia_name_acts_unseen(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("codecs.register", "codecs.register_error", "ctypes",
					  "os.putenv", "os.register_at_fork", "resource",
					  "sys.addaudithook", "sys.setprofile", "sys.settrace"));
}

gboolean tia_name_serves_python(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("_frozen_importlib", "_frozen_importlib_external", "_io",
					  "_py_warnings", "builtins", "codecs", "encodings",
					  "importlib", "io", "sys", "the process", "warnings"));
}

gboolean tia_name_is_protocol(const char *member)
{
	static const char *const protocols[] = {
		"args", "buffer", "close", "closed", "encoding", "errors", "fileno", "filter",
		"flush", "get", "handle", "isatty", "items", "keys", "level", "mode", "name",
		"pytestmark", "read", "read1", "readable", "readinto", "readline", "readlines",
		"seek", "seekable", "send", "tell", "throw", "truncate", "values", "writable",
		"write", "writelines",
		/* Importers, pickles and locks. */
		"acquire", "create_module", "exec_module", "find_spec", "release", "_asdict",
		"_fields", NULL};
	return (g_str_has_prefix(member, "__") && g_str_has_suffix(member, "__")) ||
	       g_strv_contains(protocols, member) ||
	       has_prefix(member, TIA_STRV("pytest_", "setUp", "setup", "tearDown", "teardown"));
}

gboolean tia_name_governs_tests(const char *global)
{
	return has_prefix(global, TIA_STRV("pytest", "__test__", "load_tests")) ||
	       g_strv_contains(TIA_STRV("*", "setup", "setUpModule", "setup_function",
					"setup_module", "teardown", "tearDownModule",
					"teardown_function", "teardown_module"),
			       global);
}

gboolean tia_name_governs_session(const char *global)
{
	return has_prefix(global, TIA_STRV("*", "collect_ignore", "pytest_")) &&
	       !g_str_equal(global, "pytest_asyncio");
}

gboolean tia_path_is_compiled_source(const char *path)
{
	return has_suffix(path, TIA_STRV(".c", ".cc", ".cpp", ".cu", ".cxx", ".f", ".f90", ".h",
					 ".hpp", ".pxd", ".pxi", ".pyx", ".rs"));
}

gboolean tia_path_is_extension(const char *path)
{
	return has_suffix(path, TIA_STRV(".so", ".dylib", ".pyd"));
}
