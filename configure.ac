AC_INIT([git-tia], [0.1.0])
AC_CONFIG_SRCDIR([git-tia/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SEARCH_LIBS([log], [m])

PKG_CHECK_MODULES([DEPS],
	[gio-2.0 >= 2.74 libgit2 >= 1.5 sqlite3 jansson expat zlib tree-sitter])
dnl Debian 12 has the module under its older name.
PKG_CHECK_MODULES([MSGPACK], [msgpack-c], [], [PKG_CHECK_MODULES([MSGPACK], [msgpack])])

AC_ARG_WITH([tree-sitter-python],
	[AS_HELP_STRING([--with-tree-sitter-python=DIR],
		[build the Python grammar from DIR/src/parser.c, in place of an installed one])])
AS_IF([test -n "$with_tree_sitter_python"], [
	AS_IF([test -f "$with_tree_sitter_python/src/parser.c"], [],
		[AC_MSG_ERROR([no src/parser.c in $with_tree_sitter_python])])
	GRAMMAR_DIR=$(cd "$with_tree_sitter_python" && pwd)
], [
	PKG_CHECK_MODULES([GRAMMAR], [tree-sitter-python >= 0.23], [], [AC_MSG_ERROR(
[the Python grammar for tree-sitter is not installed.
Give its sources with --with-tree-sitter-python=DIR, or run ./bootstrap, which fetches them.])])
])
AC_SUBST([GRAMMAR_DIR])
AM_CONDITIONAL([BUILD_GRAMMAR], [test -n "$GRAMMAR_DIR"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
