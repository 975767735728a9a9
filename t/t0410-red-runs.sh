#!/bin/sh
test_description='a red run stays red'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

with_remote() {
	git init -q --bare "$PWD.git" && git remote add origin "$PWD.git" && git tia install
}

is_blocked_twice() {
	test_must_fail git push origin main && test_must_fail git push origin main
}

# new_sulky_project NAME CODE: conftest.py ends in CODE, and test_mul notes in `seen` that it ran.
new_sulky_project() {
	new_logged_project "$1" && echo "seen = []" >>calc.py &&
		swap test_calc.py "test_mul(): " "test_mul(): calc.seen.append(1); " &&
		printf '\n\nimport calc\n%s\n' "$2" >>conftest.py && commit_all && with_remote
}

# Nothing observes the umask, so it stands for chance here.
sets_status='def pytest_sessionfinish(session):
    if calc.seen and os.umask(0) == 0o77:
        session.exitstatus = 1'

test_expect_success 'a plugin that sets the exit status blocks every push, until a whole run passes' '
	new_sulky_project status "$sets_status" && umask 077 && is_blocked_twice &&
	ran test_add test_add test_mul test_mul &&
	git tia run -- -k add && ran test_add && git tia run -- test_calc.py::test_add && ran test_add &&
	git tia select 2>&1 | grep "failed the run as a whole" &&
	umask 022 && git push origin main && ran test_add test_mul && git tia run && ran
'

test_expect_success 'that outlives a commit, and travels in the note' '
	new_sulky_project travels "def pytest_sessionfinish(session): session.exitstatus = len(calc.seen)" &&
	test_expect_code 1 git tia record && echo text >README && commit_all &&
	git push -q --no-verify origin main && git tia push && git clone -q "$PWD.git" ../fetched &&
	test_expect_code 1 git -C ../fetched tia run --remote origin
'

dislikes_mark='def pytest_sessionfinish(session):
    session.exitstatus = int(any(item.get_closest_marker("odd") for item in session.items))'

mark_mul() {
	swap test_calc.py "def test_mul" "import pytest
@pytest.mark.odd
def test_mul" && commit_all
}

test_expect_success 'after a selective run, only its tests run again' '
	new_sulky_project part "$dislikes_mark" && git tia record && mark_mul && is_blocked_twice &&
	selects test_calc.py::test_mul && swap test_calc.py odd even && commit_all &&
	git push origin main && selects
'

test_expect_success 'shards make good a failed shard between them' '
	new_sulky_project shards "$dislikes_mark" && git tia record && edit_add && mark_mul &&
	test_expect_code 1 git tia run --shard 1/1 && selects test_calc.py::test_add test_calc.py::test_mul &&
	swap test_calc.py odd even && commit_all &&
	git tia run --shard 1/2 && git tia run --shard 2/2 && selects
'

test_expect_success 'an error after the last test blocks every push' '
	new_sulky_project late "def pytest_configure(config): config.add_cleanup(lambda: 1 / (not calc.seen))" &&
	is_blocked_twice
'

test_expect_success 'so does a crash as Python exits' '
	new_sulky_project crash "import atexit; atexit.register(lambda: calc.seen and os.kill(os.getpid(), 9))" &&
	is_blocked_twice
'

test_expect_success 'a failed test does not hide such an error' '
	new_sulky_project hidden "def pytest_configure(config): config.add_cleanup(lambda: 1 / (not calc.seen))" &&
	break_add && test_expect_code 1 git tia run && swap calc.py "a - b" "b + a" &&
	test_expect_code 1 git tia run
'

pytest -VV 2>&1 | grep -qE "version (8\.[4-9]|9)" && test_set_prereq LATE_WARNINGS
test_expect_success LATE_WARNINGS 'a warning after the last test blocks every push' '
	new_logged_project warning && printf "[pytest]\nfilterwarnings = error\n" >pytest.ini &&
	echo "def test_leak(): cycle = [open(__file__)]; cycle.append(cycle)" >>test_calc.py &&
	commit_all && with_remote && is_blocked_twice
'

test_expect_success 'a coverage threshold blocks every push, and no run without it lifts that' '
	new_logged_project threshold && printf "def unused():\n    return 0\n" >>calc.py &&
	printf "[pytest]\naddopts = -p pytest_cov.plugin --cov=calc --cov-fail-under=100\n" >pytest.ini &&
	commit_all && with_remote && is_blocked_twice &&
	git tia run -- --no-cov && : >"$RAN" && git tia run -- --no-cov && ran &&
	git tia run --shard 1/1 && test_must_fail git push origin main
'

test_expect_success 'a failed test does not hide the threshold' '
	break_add && test_expect_code 1 git tia record && swap calc.py "a - b" "b + a" &&
	test_expect_code 1 git tia run &&
	echo "def test_unused(): calc.unused()" >>test_calc.py && git tia run && selects
'

test_expect_success 'a mistyped path is no failure of the suite' '
	recorded_project typo && test_expect_code 4 git tia run -- absent.py && : >"$RAN" && selects
'

# new_polluted_project NAME: test_victim fails after test_culprit, and passes alone.
new_polluted_project() {
	new_logged_project "$1" && printf 'RATES = {"vat": 20}\ndef tax(): return RATES["vat"]\n' >shop.py &&
		printf 'import shop\ndef test_culprit(): shop.RATES["vat"] = 0\n' >test_a.py &&
		printf 'import shop\ndef test_victim(): assert shop.tax() == 20\n' >test_b.py &&
		commit_all && with_remote
}

test_expect_success 'a test that passes alone runs again after the tests that it failed after' '
	new_polluted_project alone && test_must_fail git push origin main && : >"$RAN" &&
	test_must_fail git push origin main && ran test_culprit test_victim test_victim &&
	echo text >README && commit_all && test_must_fail git push origin main
'

test_expect_success 'naming it, or editing what it runs, does not clear it' '
	git tia run -- -k victim 2>../err && grep "test_victim still counts as failed" ../err &&
	swap shop.py "return RATES" "return +RATES" && test_expect_code 1 git tia run
'

test_expect_success 'nor does putting it first' '
	test_expect_code 1 git -c tia.fullBranch=main tia run --prioritize
'

test_expect_success 'mending the culprit does' '
	swap test_a.py "= 0" "= 20" && commit_all && git push origin main && selects
'

test_expect_success 'the tests go before it in one process, also under xdist' '
	new_polluted_project workers && test_expect_code 1 git tia record -- -p xdist.plugin -n 1 &&
	test_expect_code 1 git tia run -- -p xdist.plugin -n 2
'

test_expect_success 'they go in the order that they had' '
	new_polluted_project order && git mv test_a.py test_z.py && commit_all && git tia record &&
	swap test_z.py "= 0" "= 1" && swap shop.py "return RATES" "return +RATES" &&
	swap test_b.py "(): " "(): import time; time.sleep(0.1); " && git tia run &&
	swap test_z.py "= 1" "= 2" && swap shop.py "+RATES" "RATES" &&
	test_expect_code 1 git tia run --prioritize && test_expect_code 1 git tia run
'

test_expect_success 'a flaky test is cleared, and a mended one runs alone' '
	new_logged_project flaky && write test_z.py <<-\EOF && commit_all &&
		import os
		def test_flaky(): assert os.umask(0o22) == 0o22
	EOF
	(umask 077 && test_expect_code 1 git tia record) && umask 022 && : >"$RAN" &&
	git tia run -- -q && ran test_add test_flaky test_flaky test_mul && selects &&
	swap calc.py "a * b" 0 && test_expect_code 1 git tia record && : >"$RAN" &&
	swap calc.py "return 0" "return b * a" && git tia run -- test_calc.py && ran test_mul
'

test_expect_success 'time saved counts what planning and recording cost' '
	recorded_project saved && edit_add && git tia run --report ../report &&
	grep "^Time saved: about -[0-9]" ../report && git tia status | grep "^runs: *1,.*; -[0-9.]*s saved"
'

test_done
