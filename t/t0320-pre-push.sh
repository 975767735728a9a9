#!/bin/sh
test_description='pre-push gates what is pushed'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

test_expect_success 'a failure blocks the push, with the test and the ways on' '
	new_pushed_project gated && swap calc.py "a * b" 0 && commit_all &&
	git commit -q --allow-empty -m more &&
	test_must_fail git push 2>../err && ran test_mul &&
	grep "push blocked: 1 test failed at .* (main)" ../err &&
	grep -x "  test_calc.py::test_mul" ../err &&
	grep "hint: .*git tia run" ../err && grep "hint: .*--no-verify" ../err
'

test_expect_success 'pre-push tests the pushed commit, not the work tree' '
	swap calc.py "return 0" "return b * a" && test_must_fail git push && ran test_mul &&
	commit_all && swap calc.py "b * a" 1 && git push && ran test_mul &&
	grep "return 1" calc.py && git checkout -q calc.py
'

test_expect_success 'an untracked file does not stand in for a forgotten one' '
	git checkout -q -b forgot && echo "ONE = 1" >extra.py &&
	swap calc.py "return a + b" "import extra; return a + b" && git commit -q -a -m forgot &&
	git tia run && ran test_add && test_must_fail git push origin forgot && ran test_add &&
	rm extra.py && git checkout -q main
'

test_expect_success 'of several refs, one bad branch that is not checked out blocks all' '
	git commit -q --allow-empty -m fine &&
	test_must_fail git push origin main forgot 2>../err && ran test_add &&
	grep "failed at .* (forgot)" ../err && grep "git switch --detach" ../err &&
	test "$(git rev-parse main)" != "$(git -C ../gated.git rev-parse main)"
'

test_expect_success 'a new branch, a force push and an annotated tag are tested' '
	git checkout -q -b topic && swap calc.py "a + b" "b + a" && commit_all &&
	git push origin topic && ran test_add &&
	swap calc.py "b + a" "b - a" && git commit -q -a --amend -m worse &&
	test_must_fail git push -f origin topic && ran test_add &&
	git tag -a -m bad bad && test_must_fail git push origin bad && ran test_add
'

test_expect_success 'deletions, notes, old tags and a push of nothing pass untested' '
	git push origin :topic && git push origin "refs/notes/tia/*" &&
	git tag old main~2 && git tag tree main^{tree} && git push origin old tree &&
	git push origin origin/main:refs/heads/main && ran && git checkout -q main
'

test_expect_success 'a branch without tests passes' '
	pages=$(git commit-tree -m pages "$(git mktree </dev/null)") &&
	git push origin "$pages:refs/heads/pages" && ran
'

test_expect_success 'tia.fullBranch goes by the branch that is pushed to' '
	git -c tia.fullBranch="release/*" push origin main:release/1 && ran test_add test_mul
'

test_expect_success 'tia.autoPush sends the notes along, but not in a dry run' '
	git config tia.autoPush true && git commit -q --allow-empty -m noted &&
	git push --dry-run && test_must_fail git -C ../gated.git notes --ref tia/default list "$(git rev-parse HEAD)" &&
	git push && git -C ../gated.git notes --ref tia/default list main &&
	git commit -q --allow-empty -m again && git push origin main "refs/notes/tia/*"
'

test_expect_success 'the variables of a hook do not reach the tests' '
	git worktree add -q -b side ../linked && cd ../linked &&
	write test_git.py <<-\EOF && commit_all && head=$(git rev-parse HEAD) &&
		import os, subprocess
		def test_git(tmp_path):
		    assert not {"GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_CONFIG_PARAMETERS"} & set(os.environ)
		    subprocess.run("git init -q && git commit -q --allow-empty -m x", shell=True, cwd=tmp_path)
	EOF
	git -c user.name=x push origin side && ran test_git && test "$head" = "$(git rev-parse HEAD)"
'

test_expect_success 'a missing pytest blocks the push, and says how to get past' '
	test_must_fail git -c tia.command=absent-pytest push origin side:other 2>../err &&
	grep "cannot run .absent-pytest" ../err && grep -e --no-verify ../err
'

test_expect_success 'tia.coverage.failUnder gates the lines that a push brings' '
	new_pushed_project covered && git config tia.coverage.failUnder 90 &&
	printf "\n\ndef sub(a, b):\n    return a - b\n" >>calc.py && commit_all &&
	printf "SF:calc.py\nDA:9,1\nDA:10,0\nend_of_record\n" >../low.info &&
	git tia coverage add ../low.info &&
	test_must_fail git push 2>../err &&
	grep "blocked: .git tia coverage check $(git rev-parse HEAD^)\.\.$(git rev-parse HEAD) --fail-under 90" ../err &&
	test_must_fail git push origin main:new 2>../err &&
	grep "coverage check $(git rev-parse HEAD^)\.\." ../err &&
	git -c tia.coverage.failUnder=50 push
'

test_expect_success 'tia.drift.onPush checks the commits that claim to be refactorings' '
	new_pushed_project drifting && git config tia.drift.onPush true &&
	write test_label.py <<-\EOF && echo "def label(n): return str(n)" >label.py && commit_all &&
		import label
		def test_label(): assert label.label(1)
	EOF
	git tia drift record &&
	swap label.py "str(n)" "\"%d\" % n" && git commit -q -a -m same --trailer "Refactor: true" &&
	swap label.py "%d" "%d." && git commit -q -a -m differs && git push &&
	swap label.py "%d." "%d!" && git commit -q -a -m lies --trailer "Refactor: true" &&
	test_must_fail git push 2>../err &&
	grep "blocked: .git tia drift check $(git rev-parse HEAD)^ " ../err
'

test_done
