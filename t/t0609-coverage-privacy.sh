#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='what the commit does not show stays out of coverage notes'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

login='test_calc.py::test_mul[hunter2-swordfish]'

# ran TEST FILE LINE,COUNT...
ran() {
	echo "TN:$1" && shift && record_of "$@"
}

# all_run REASON
all_run() {
	git tia select --format json >../out && json_is ../out 'it["run_all"]' True && grep -e "$1" ../out
}

do_private_work() {
	echo "PIN = 73915582" >>calc.py && sources merger_with_acme.py && echo 1 >salaries-draft.csv
}

test_expect_success 'a note has no private id, and no path of a report' '
	new_project ids && git config tia.key team-key && echo private-build >>.gitignore &&
	echo "# two, /srv/fixtures, /home, vault" >>test_calc.py && commit_all &&
	{
		ran "test_calc.py::test_add[two]" calc.py 2,1 && ran "test_calc.py::test_add[/srv/fixtures]" calc.py 2,1 &&
		ran "$login" calc.py 6,1 && ran "test_calc.py::test_mul[/home/vault]" calc.py 6,1
	} | write private-build/customer-contoso.info &&
	{
		ran test_calc.py::test_for_northwind calc.py 7,1 && ran /opt/fabrikam/test_x.py::test_x calc.py 8,1 &&
		ran nightly_tailspin calc.py 8,1
	} >../customer-litware.info &&
	git tia coverage add private-build/*.info ../customer-litware.info >../out && grep contoso ../out &&
	publish && lacks ../dump swordfish /home/vault northwind fabrikam tailspin private-build contoso litware &&
	grep -aqF "test_add[two]" ../dump && grep -aqF "test_add[/srv/fixtures]" ../dump
'

test_expect_success 'the clone that wrote it has them all' '
	git tia coverage status >../out && grep "private-build/customer-contoso.info, customer-litware.info" ../out &&
	swap calc.py "a * b" "b * a" && selects "$login" "test_calc.py::test_mul[/home/vault]" &&
	git checkout -q . && ls -l .git/tia/coverage-names | grep "^-rw------- "
'

test_expect_success 'in another, the function stands for a withheld id' '
	new_reader reader && totals_are 4/4 0/0 && swap calc.py "a * b" "b * a" && selects test_calc.py::test_mul &&
	git checkout -q .
'

test_expect_success 'a setting that may name a withheld test selects it' '
	edit_add && git config tia.always "$login" && all_run "withholds the name of an affected test" &&
	git checkout -q . && ran "$login" calc.py 6,1 >../report && ran test_calc.py::test_add calc.py 2,1 >>../report &&
	git tia coverage add --replace ../report && rm .git/tia/coverage-names && edit_add &&
	selects test_calc.py::test_mul test_calc.py::test_add &&
	git config tia.always test_calc.py::test_other && selects test_calc.py::test_add
'

test_expect_success 'a second add keeps what it cannot read, and counts no test twice' '
	git checkout -q . && git tia coverage add ../report >../out && grep "a map of 2 tests" ../out &&
	dump_notes . && lacks ../dump swordfish
'

test_expect_success 'a recorded map vouches for computed ids that hold nothing private' '
	new_project mapped && write test_calc.py <<-\EOF && write test_login.py <<-\END && commit_all &&
		import pytest
		@pytest.mark.parametrize("n", [1234 * 5678])
		def test_add(n): pass
	EOF
		import os, pytest
		@pytest.mark.parametrize("word", [os.environ["WORD"]])
		def test_login(word): pass
	END
	{ ran "test_calc.py::test_add[7006652]" calc.py 2,1 && ran "test_login.py::test_login[swordfish]" calc.py 6,1; } >../report &&
	git tia coverage add ../report && dump_notes . && lacks ../dump 7006652 swordfish &&
	WORD=swordfish git tia record && git tia coverage add --replace ../report &&
	git notes --ref tia-coverage/default show >../dump && grep -aq 7006652 ../dump && lacks ../dump swordfish
'

test_expect_success 'a note has no untracked name, and no id of uncommitted content' '
	new_project edits && git config tia.key team-key && do_private_work &&
	{ ran test_calc.py::test_add calc.py 2,1 7,1 && ran test_calc.py::test_mul calc.py 6,1 &&
		record_of merger_with_acme.py 1,1; } >results.info &&
	git tia coverage add results.info && publish &&
	lacks ../dump merger_with_acme salaries-draft results.info \
		$(git hash-object calc.py merger_with_acme.py salaries-draft.csv) &&
	edit_add && selects test_calc.py::test_add && git checkout -q . && do_private_work
'

test_expect_success 'without the key they are unknown: all tests run, and no gate passes' '
	new_reader stranger && all_run "withholds an untracked file.*GIT_TIA_KEY" &&
	do_private_work && all_run "withholds.*GIT_TIA_KEY" &&
	refused GIT_TIA_KEY git tia coverage check --fail-under 0 &&
	git tia coverage check --format json >../out &&
	json_is ../out "it[\"passed\"], it[\"outdated\"]" "None, [\"calc.py\", \"merger_with_acme.py\"]"
'

test_expect_success 'with it they are compared, in the work tree and once they are committed' '
	git config tia.key team-key && git tia coverage check --fail-under 100 >../out && grep "2 of 2" ../out &&
	commit_all && edit_add && commit_all && selects test_calc.py::test_add &&
	git tia coverage check --fail-under 100 HEAD^ >../out && grep "2 of 2" ../out &&
	refused "calc.py" git tia coverage check --fail-under 0 HEAD~2..HEAD
'

test_expect_success 'an edit of a tracked file alone is unknown too' '
	new_project tracked && edit_add && ran test_calc.py::test_add calc.py 2,1 >../report &&
	git tia coverage add ../report && publish && lacks ../dump "$(git hash-object calc.py)" &&
	new_reader other && edit_add && all_run "withholds the uncommitted text.*GIT_TIA_KEY"
'

test_expect_success 'jobs merge their reports in spite of stray files, but not of unknown code' '
	new_project jobs && echo 1 >junit-first.xml && record_of calc.py 2,1 6,0 >../report &&
	git tia coverage add ../report && publish && new_reader second &&
	record_of calc.py 2,0 6,1 >../report && git tia coverage add ../report && totals_are 2/2 0/0 &&
	sources patch.py && record_of calc.py 2,1 >../both && git tia coverage add ../both && publish && new_reader third &&
	git tia coverage add ../report 2>../err && grep "may have changed" ../err && totals_are 1/2 0/0
'

test_done
