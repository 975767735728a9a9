AC_INIT([git-tia], [0.1.0])
AC_CONFIG_SRCDIR([git-tia/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-pax -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
dnl The BSDs hide flock() from a program that asks for POSIX alone.
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_SEARCH_LIBS([log], [m])
AC_CHECK_MEMBER([struct stat.st_mtim], [], [
	AC_DEFINE([st_mtim], [st_mtimespec], [The name on macOS.])
	AC_DEFINE([st_ctim], [st_ctimespec], [The name on macOS.])
], [#include <sys/stat.h>])

PKG_CHECK_MODULES([DEPS],
	[gio-2.0 >= 2.74 libgit2 >= 1.5 sqlite3 jansson expat zlib tree-sitter])
dnl Debian 12 has the module under its older name.
PKG_CHECK_MODULES([MSGPACK], [msgpack-c], [], [PKG_CHECK_MODULES([MSGPACK], [msgpack])])

AC_ARG_WITH([tree-sitter-python],
	[AS_HELP_STRING([--with-tree-sitter-python=DIR],
		[build the Python grammar from DIR/src/parser.c, in place of an installed one])],
	[], [
	dnl A release's tarball carries the grammar.
	AS_IF([test -d "$srcdir/build-aux/tree-sitter-python"],
		[with_tree_sitter_python=$srcdir/build-aux/tree-sitter-python],
		[with_tree_sitter_python=no])
])
AS_IF([test "$with_tree_sitter_python" != no], [
	AS_IF([test -f "$with_tree_sitter_python/src/parser.c"], [],
		[AC_MSG_ERROR([no src/parser.c in $with_tree_sitter_python])])
	GRAMMAR_DIR=$with_tree_sitter_python
], [
	PKG_CHECK_MODULES([GRAMMAR], [tree-sitter-python >= 0.23], [], [AC_MSG_ERROR(
[the Python grammar for tree-sitter is not installed.
Give its sources with --with-tree-sitter-python=DIR, or run ./bootstrap, which fetches them.])])
])
AC_SUBST([GRAMMAR_DIR])
AM_CONDITIONAL([BUILD_GRAMMAR], [test -n "$GRAMMAR_DIR"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
