# shellcheck shell=sh
# What every test script starts with: sharness, the built program on PATH, and a clean environment.

TIA_SOURCE_DIR=$(cd .. && pwd)
# shellcheck source=lib-environment.sh
. "$TIA_SOURCE_DIR/t/lib-environment.sh"
: "${TIA_BUILD_DIR:=$TIA_SOURCE_DIR/_build}"
: "${SHARNESS_TEST_SRCDIR:=/usr/share/sharness}"

# The tests use the system's Python, whichever is active. TIA_TEST_PYTHON names another prefix.
python_bin=${TIA_TEST_PYTHON:-/usr}/bin
if test -x "$python_bin/pytest"; then
	test "$(command -v pytest) $(command -v python3)" = "$python_bin/pytest $python_bin/python3" ||
		PATH=$python_bin:$PATH
	unset CONDA_PREFIX PYTHONHOME PYTHONUSERBASE VIRTUAL_ENV
elif test -n "$TIA_TEST_PYTHON"; then
	echo "fatal: TIA_TEST_PYTHON is set, and there is no $python_bin/pytest" >&2
	exit 1
fi

PATH=$TIA_BUILD_DIR/git-tia:$PATH
GIT_TIA_DATADIR=$TIA_SOURCE_DIR/lib/python
GIT_CONFIG_NOSYSTEM=1
GIT_AUTHOR_NAME=Tester GIT_AUTHOR_EMAIL=tester@example.com
GIT_COMMITTER_NAME=Tester GIT_COMMITTER_EMAIL=tester@example.com
# Python takes a source for unchanged if its size and its second of modification are.
PYTHONDONTWRITEBYTECODE=1
# Else each new repository would compile the recorder again.
GIT_TIA_BYTECODE=$TIA_BUILD_DIR/bytecode
# All clones of a test belong to one team.
GIT_TIA_KEY="the key of the tests"
# Plugins can change what a test sees, and take a third of pytest's start. See load_plugins.
PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
export GIT_TIA_KEY PYTEST_DISABLE_PLUGIN_AUTOLOAD
export PATH GIT_TIA_BYTECODE GIT_TIA_DATADIR GIT_CONFIG_NOSYSTEM PYTHONDONTWRITEBYTECODE SHARNESS_TEST_SRCDIR
export GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
unset CI GITHUB_STEP_SUMMARY PYTEST_ADDOPTS PYTEST_PLUGINS PYTHONPATH XDG_CONFIG_HOME

# Outside the source tree, neither git nor pytest finds this project's files above a test's.
scratch=$(mktemp -d "${TMPDIR:-/tmp}/git-tia-test.XXXXXX")
root=$scratch
# shellcheck source=/dev/null
. "$SHARNESS_TEST_SRCDIR/sharness.sh"
cleanup "rm -rf '$scratch'"
git config --global init.defaultBranch main
# This system call gives Landlock's version.
if test "$(uname)" = Linux && perl -e 'exit(syscall(444, 0, 0, 1) < 1)'; then
	test_set_prereq LANDLOCK
else
	git config --global tia.drift.unconfined true
fi

# load_plugins: from here on, pytest loads the plugins that are installed, such as xdist.
load_plugins() {
	unset PYTEST_DISABLE_PLUGIN_AUTOLOAD
}

# write FILE: stores standard input, making the directories on the way.
write() {
	mkdir -p "$(dirname "$1")" && cat >"$1"
}

# swap FILE OLD NEW: replaces text, and fails if the file lacks it.
swap() {
	perl -C0 -0777 -e '
		my ($name, $old, $new) = @ARGV;
		open(my $in, "<", $name) or die "$name: $!\n";
		my $text = <$in>;
		$text =~ s/\Q$old\E/$new/g or die "$name lacks $old\n";
		open(my $out, ">", $name) or die "$name: $!\n";
		print $out $text' -- "$@"
}

commit_all() {
	git add -A && git commit -q -m "${1:-change}"
}

# new_repo NAME: makes an empty repository and enters it. Keep output in ../out, outside it.
new_repo() {
	cd "$SHARNESS_TRASH_DIRECTORY" && git init -q "$1" && cd "$1" &&
		printf '%s\n' __pycache__ .pytest_cache '.coverage*' >.gitignore
}

# new_project NAME: a repository with one commit, in which test_add and test_mul test calc.py.
new_project() {
	new_repo "$1" &&
		printf 'def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a * b\n' >calc.py &&
		write test_calc.py <<-'EOF' &&
			import calc


			def test_add(): assert calc.add(2, 3) == 5
			def test_mul(): assert calc.mul(2, 3) == 6
		EOF
		commit_all first
}

# lines_are FILE [LINE...]: the file holds exactly these lines.
lines_are() {
	actual_file=$1
	shift
	for line; do printf '%s\n' "$line"; done | diff -u - "$actual_file"
}

# selects [ID...]: exactly these are selected now.
selects() {
	git tia select --format list >"$SHARNESS_TRASH_DIRECTORY/selected" &&
		lines_are "$SHARNESS_TRASH_DIRECTORY/selected" "$@"
}

# edit_add, break_add: change the add() of new_project, harmlessly or not.
edit_add() {
	swap calc.py 'a + b' 'b + a'
}

break_add() {
	swap calc.py 'a + b' 'a - b'
}

# recorded_project NAME: new_project, with its map.
recorded_project() {
	new_project "$1" && git tia record -- -q
}
