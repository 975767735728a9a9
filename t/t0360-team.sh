#!/bin/sh
test_description="a laptop that goes by the map of CI"
. ./test-lib.sh

LANG=C.UTF-8
export LANG
unset TZ LC_ALL

# distribution MACHINE NAME VERSION [ENTRY POINTS]: installs a library with one function.
distribution() {
	site=$SHARNESS_TRASH_DIRECTORY/$1-site && rm -rf "$site/$2"-*.dist-info &&
		echo "def release(): return '$3'" | write "$site/$2.py" &&
		printf 'Name: %s\nVersion: %s\n' "$2" "$3" | write "$site/$2-$3.dist-info/METADATA" &&
		echo "$2.py,," >"$site/$2-$3.dist-info/RECORD" &&
		printf %b "$4" >"$site/$2-$3.dist-info/entry_points.txt"
}

# differs [LINE...]: status says just these, each from its start.
differs() {
	git tia status >../out && cat ../out &&
		sed -n '/^differs:/,/^hooks:/ { /^hooks:/d; /hint: /d; s/^.\{10\}//p; }' ../out >../said &&
		lines_are ../said "$@"
}

test_expect_success 'a library that no test loads selects nothing' '
	new_project ci && printf "import money\ndef test_money(): assert money.release()\n" >test_money.py &&
	commit_all && distribution ci money 1 && distribution ci deploy 1 &&
	PYTHONPATH=$HOME/ci-site git tia record && git clone -q . ../laptop && cd ../laptop &&
	git tia fetch && distribution laptop money 1 && distribution laptop editor 1 "[console_scripts]\ne = editor:main\n" &&
	PYTHONPATH=$HOME/laptop-site && export PYTHONPATH && selects && differs
'

test_expect_success 'one that differs selects the tests that use it, and status names it' '
	distribution laptop money 2 && selects test_money.py::test_money &&
	differs "libraries: money (money-2 here)" && rm -r ../laptop-site/money* &&
	differs "libraries: money (missing here)" && distribution laptop money 1
'

test_expect_success 'status gives the locale and the time zone of both, and how to match them' '
	(LANG=de_DE.UTF-8 TZ=Europe/Berlin && export TZ &&
		differs "LANG: C.UTF-8 in the map, de_DE.UTF-8 here" "TZ: unset in the map, Europe/Berlin here" &&
		grep "pending: *all 3 tests" ../out && grep "env LANG=C.UTF-8" ../out && grep "env -u TZ" ../out &&
		LANG=C.UTF-8 && unset TZ && selects)
'

test_expect_success "it names a plugin that is only here, and Python's flags" '
	distribution laptop shuffle 1 "[pytest11]\nshuffle = shuffle\n" && git tia status >../out &&
	grep "plugins: shuffle is installed here" ../out && rm -r ../laptop-site/shuffle* &&
	(PYTHONDEVMODE=1 && export PYTHONDEVMODE && git tia status >../out) &&
	grep "flags: none in the map, some here" ../out
'

setarch linux32 true 2>/dev/null && test "$(uname -m)" = x86_64 && test_set_prereq SETARCH
test_expect_success SETARCH 'another kind of machine runs all tests, and status says which' '
	git -c tia.command="setarch linux32 pytest" tia status >../out &&
	grep "the system: linux on x86_64 in the map, linux on i686 here" ../out &&
	grep "pending: *all 3 tests" ../out && ! grep "Python:" ../out
'

# .ci/run makes this one.
other=${TIA_TEST_OTHER_PYTHON:-$TIA_SOURCE_DIR/.deps-cache/python}/bin
release='import platform; print(platform.python_version())'
test -x "$other/pytest" && test "$("$other/python3" -c "$release")" != "$(python3 -c "$release")" &&
	test_set_prereq OTHER_PYTHON
test_expect_success OTHER_PYTHON 'so does another Python' '
	there=$(python3 -c "$release") && PATH=$other:$PATH git tia status >../out &&
	grep -F "Python: cpython $there in the map, cpython $("$other/python3" -c "$release") here" ../out &&
	grep -F "$there in .python-version" ../out && grep "pending: *all 3 tests" ../out
'

test_done
