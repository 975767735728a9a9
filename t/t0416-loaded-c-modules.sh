#!/bin/sh
test_description='the variables that a C module reads as it is loaded count for the tests that use it'
. ./test-lib.sh

if ! python3 -c 'import readline; assert "GNU" in readline.__doc__' 2>/dev/null; then
	skip_all='needs GNU readline'
	test_done
fi

echo 'set history-size 1' >inputrc
unset INPUTRC

# new_suite NAME: records test_a.py, in which standard input comes between a doctest and test_last.
new_suite() {
	new_repo "$1" && {
		printf '%s\n' 'import doctest, importlib, sys' 'def test_first(): pass' \
			'def test_doctest(): doctest.run_docstring_examples(">>> 1\n1", {})' \
			'def test_plain(): [getattr(each, "__file__", 0) for each in list(sys.modules.values())]'
		cat
		echo 'def test_last(): pass'
	} >test_a.py && commit_all && git tia record
}

# Newer releases of pytest load readline themselves, before any doctest can.
with_inputrc_selects() {
	INPUTRC=$HOME/inputrc git tia select --format list >../out &&
		sed -e /doctest/d -e "s/.*::test_//" ../out >../names && lines_are ../names "$@"
}

test_expect_success 'a doctest does not make other tests depend on the terminal or the home' '
	new_suite unused </dev/null &&
	(export COLUMNS=77 HOME="$PWD/../elsewhere" TERM=vt52 && with_inputrc_selects)
'

test_expect_success 'a test that then uses readline does, and so do those that it may hand it to' '
	new_suite used <<-\EOF && with_inputrc_selects history last &&
		def test_history():
		    readline = sys.modules["readline"]
		    readline.clear_history(), readline.add_history("a"), readline.add_history("b")
		    assert readline.get_current_history_length() == 2
	EOF
	test_expect_code 1 env INPUTRC="$HOME/inputrc" git tia run
'

test_expect_success 'so does one that imports it, by a statement or by its name' '
	echo "def test_statement(): import readline" | new_suite statement && cd ../statement &&
	with_inputrc_selects statement last &&
	new_suite name <<-\EOF && with_inputrc_selects name last
		def test_name():
		    for _ in range(100): pass  # In code that is hot, Python looks names up by a shortcut.
		    importlib.import_module("readline").clear_history()
	EOF
'

test_expect_success 'if a module imports it, all tests may use it' '
	echo "import rlcompleter" | new_suite module && cd ../module && with_inputrc_selects first plain last
'

test_done
