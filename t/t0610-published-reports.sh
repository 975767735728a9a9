#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='what the commit does not show stays out of the reports that CI publishes'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

WORD=hunter2-swordfish
export WORD
report=../customer-contoso.info

# is_private COMMAND...: what it prints, which goes to ../out, has none of the secrets.
is_private() {
	"$@" >../out && test -s ../out &&
		lacks ../out swordfish merger_with_acme contoso northwind tailspin for_litware
}

# on_terminal COMMAND...
on_terminal() {
	python3 -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)' "$@" </dev/null
}

write_report() {
	{
		echo "TN:test_login.py::test_login[$WORD]" && record_of calc.py 1,1 2,1 5,1 6,0 &&
			echo TN:nightly_tailspin && record_of calc.py 5,1 &&
			record_of merger_with_acme.py 1,1 $(seq -f %g,0 2 40)
	} >"$report"
}

test_expect_success 'set up' '
	new_project northwind && write test_login.py <<-\EOF && commit_all && git checkout -q -b topic &&
		import os, calc, pytest
		@pytest.mark.parametrize("word", [os.environ["WORD"]])
		def test_login(word): calc.add(1, 2), calc.mul(1, 2)
	EOF
	git tia record && publish && edit_add && swap calc.py "a * b" "b * a" && commit_all &&
	seq -f "x = %g" 40 >merger_with_acme.py && echo "int x;" >merger_with_acme.c && write_report
'

test_expect_success 'a gate in Markdown and as annotations keeps its figures and its verdict' '
	is_private git tia coverage check --report $report --format markdown &&
	grep "2 of 42 changed" ../out && grep -F "test_login.py::test_login[...]" ../out &&
	is_private test_expect_code 1 git tia coverage check --report $report --format github --fail-under 50 &&
	grep "^::warning file=calc.py,line=6" ../out
'

test_expect_success 'so it does where the tests to extend come from the recorded map' '
	record_of calc.py 2,0 >../plain && git tia coverage check --report ../plain >../out &&
	grep swordfish ../out && is_private git tia coverage check --report ../plain --format markdown &&
	grep -F "test_login.py::test_login[...]" ../out
'

test_expect_success 'text is whole, except in CI' '
	git tia coverage add $report >../out && grep contoso ../out &&
	for command in "check --report $report" "hotspots --report $report" "status -v" "add $report"; do
		git tia coverage $command >../out && grep -E "merger_with_acme|contoso" ../out &&
		is_private env CI=true git tia coverage $command || return 1
	done &&
	git update-ref -d refs/notes/tia-coverage/default
'

test_expect_success 'a review is whole only on a terminal, and as JSON' '
	is_private git tia report --report $report && grep -F "test_login.py::test_login[...]" ../out &&
	grep "test_calc.py::test_add" ../out && is_private git tia report --report $report --html - &&
	grep -F "test_login.py::test_login[...]" ../out &&
	is_private on_terminal env CI=true git tia report --report $report &&
	on_terminal git tia report --report $report >../out && grep tailspin ../out &&
	CI=true git tia report --report $report --html ../page.html --format json >../out &&
	grep tailspin ../out && grep merger_with_acme ../out && is_private cat ../page.html
'

test_expect_success 'a reason does not quote an edit that is not committed' '
	git tia record && printf "def for_litware(): pass\nLIMIT = for_litware()\n" >>calc.py &&
	echo "def test_for_litware(): pass" >test_for_litware.py &&
	git tia report --format json >../out && grep for_litware ../out &&
	is_private git tia report && is_private git tia report --html - &&
	git checkout -q . && rm test_for_litware.py
'

test_expect_success 'a pipeline comes from the commit alone' '
	mkdir merger_with_acme && echo "def test_x(): pass" >merger_with_acme/test_x.py &&
	printf "[project]\nname = \"merger_with_acme\"\n" >merger_with_acme/pyproject.toml &&
	echo merger_with_acme >>.git/info/exclude &&
	is_private git tia ci gitlab --since main && grep calc.py ../out &&
	is_private git tia ci github --all && rm -r merger_with_acme
'

test_expect_success 'with tokens in the map, a reader gets the functions of those tests' '
	new_reader reader && git config tia.key "$(cat ../northwind/.git/tia/key)" &&
	git tia report HEAD --format json >../out && grep -F "test_login[#tia" ../out &&
	for command in "report HEAD" "report HEAD --html -" "coverage check HEAD --report ../plain --format markdown"; do
		record_of calc.py 2,0 >../plain && is_private git tia $command &&
		grep -F "test_login.py::test_login[...]" ../out && lacks ../out "#tia" || return 1
	done
'

test_expect_success 'so does a plan from line coverage' '
	new_project lines && { echo "TN:test_calc.py::test_add[$WORD]" && record_of calc.py 2,1 &&
		echo TN:nightly_tailspin && record_of calc.py 2,1; } >$report &&
	git tia coverage add $report && edit_add && commit_all &&
	is_private git tia report HEAD && grep line-coverage ../out && grep -F "test_add[...]" ../out
'

test_expect_success 'time saved counts planning and recording, and may be negative' '
	new_project saved && git tia record && edit_add && git tia run && git tia report --html - >../out &&
	grep "Time saved, less planning and recording<b>-[0-9]" ../out
'

test_done
