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

dnl The native recorder takes the place of functions of the GNU C library.
AC_CHECK_HEADER([gnu/libc-version.h], [has_recorder=1], [has_recorder=0
	AC_MSG_WARN([the recorder needs the GNU C library; without it, git tia skips no recorded test])])
AC_DEFINE_UNQUOTED([HAVE_RECORDER], [$has_recorder], [Whether the native recorder is built.])
AM_CONDITIONAL([HAVE_RECORDER], [test $has_recorder = 1])
dnl Before 2.34, these were not in libc.so itself.
other_libs=$LIBS LIBS=
AC_SEARCH_LIBS([dladdr], [dl])
AC_SEARCH_LIBS([pthread_atfork], [pthread])
AC_SUBST([RECORDER_LIBS], [$LIBS])
LIBS=$other_libs
AC_ARG_VAR([RECORDER_CHECKS], [flags for the recorder, such as sanitizers that need no runtime])

PKG_CHECK_MODULES([DEPS],
	[glib-2.0 >= 2.74 libgit2 >= 1.5 sqlite3 jansson expat zlib tree-sitter])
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
