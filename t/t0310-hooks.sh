#!/bin/sh
test_description='install, uninstall and post-commit'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

command -v git-lfs >/dev/null && test_set_prereq LFS
# Before 3.2, it has another name for the stage pre-push.
command -v pre-commit >/dev/null && pre-commit run -h | grep -q pre-rebase &&
	test_set_prereq PRE_COMMIT

wait_for_refresh() {
	for _ in $(seq 600); do
		git tia status >../status || return
		grep -q "^refresh: *running" ../status || return 0
		sleep 0.1
	done
	return 1
}

test_expect_success 'install is idempotent, and uninstall leaves no trace' '
	new_project plain && git remote add origin ../nowhere &&
	ls .git/hooks >../before && cp .git/config ../config &&
	git tia status | grep "^hooks: *none" &&
	git tia install --fetch origin && cp .git/config ../once &&
	git tia install --fetch origin && test_cmp ../once .git/config &&
	git tia status | grep "^hooks: *post-commit, pre-push" &&
	git tia uninstall && git tia uninstall &&
	ls .git/hooks | test_cmp ../before - && test_cmp ../config .git/config
'

test_expect_success 'an existing hook keeps its name, arguments, input and verdict' '
	new_pushed_project chained && git tia uninstall &&
	write .git/hooks/pre-push <<-\EOF && chmod +x .git/hooks/pre-push &&
		#!/bin/sh
		{ echo "${0##*/} $1"; cut -d" " -f1; } >../seen
		test ! -e ../veto
	EOF
	printf "#!/usr/bin/env python3\nopen(\"../committed\", \"w\")\n" >.git/hooks/post-commit &&
	chmod +x .git/hooks/post-commit && cp .git/hooks/pre-push ../original &&
	git tia install && git tia install &&
	swap calc.py "a * b" "b * a" && commit_all && test -e ../committed &&
	touch ../veto && test_must_fail git push && rm ../veto &&
	git push && lines_are ../seen "pre-push origin" refs/heads/main && ran test_mul &&
	git tia uninstall && test_cmp ../original .git/hooks/pre-push
'

test_expect_success 'install refuses to overwrite a hook that it has kept' '
	git tia install && echo "#!/bin/sh" >.git/hooks/pre-push &&
	test_expect_code 128 git tia install 2>../err && grep "pre-push.before-tia" ../err &&
	test_cmp ../original .git/hooks/pre-push.before-tia
'

test_expect_success LFS 'Git LFS still uploads its objects' '
	new_pushed_project lfs && git tia uninstall && git lfs install --local && git tia install &&
	git remote set-url origin "file://$PWD.git" && git lfs track "*.bin" &&
	echo large >data.bin && commit_all && git push &&
	test -n "$(find ../lfs.git/lfs/objects -type f)"
'

test_expect_success 'hooks follow core.hooksPath, and spare other repositories that share it' '
	new_pushed_project pathed && git tia uninstall &&
	git config core.hooksPath "$HOME/shared hooks" && git tia install &&
	git commit -q --allow-empty -m next && has_notes 2 &&
	new_logged_project bystander && git config core.hooksPath "$HOME/shared hooks" &&
	swap calc.py "a * b" 0 && commit_all && git push ../pathed.git main:other && ran
'

test_expect_success 'post-commit carries the map forward, and runs no test' '
	new_pushed_project carried && swap calc.py "a * b" "b * a" && commit_all && ran &&
	git tia status --all | grep "^$(git rev-parse --short HEAD) *1 passed, 0 failed, 1 pending"
'

test_expect_success 'a pass before the commit is in its note, unless only a part is committed' '
	git tia run && ran test_mul && swap calc.py "a + b" "b + a" && git add calc.py &&
	swap calc.py "b + a" "b + a + 0" && git tia run && ran test_add &&
	git commit -q -m part && git tia status --all | grep "^$(git rev-parse --short=7 HEAD) .*1 pending" &&
	commit_all && git tia status --all | grep "^$(git rev-parse --short=7 HEAD) .*2 passed"
'

test_expect_success 'the hooks work in a linked work tree' '
	git worktree add -q -b side ../linked && cd ../linked &&
	swap calc.py "b * a" "b * a * 1" && commit_all && git notes --ref tia/default list HEAD &&
	git push origin side && ran test_mul && cd ../carried
'

test_expect_success 'amend, cherry-pick, rebase and squash keep the evidence usable' '
	git commit -q --amend -m reworded && git push -q origin +main && ran &&
	git checkout -q -b picked && git cherry-pick side && git push -q origin picked && ran &&
	git checkout -q main && echo words >README && commit_all &&
	notes=$(git rev-parse refs/notes/tia/default) &&
	git rebase -q main picked && test "$notes" = "$(git rev-parse refs/notes/tia/default)" &&
	git push -q origin +picked && ran && git notes --ref tia/default list HEAD &&
	git checkout -q main && git merge -q --squash picked && git commit -q -m squashed &&
	git push -q origin main && ran
'

test_expect_success 'a bad setting does not fail a commit' '
	git -c tia.refresh=sometimes commit -q --allow-empty -m bad 2>../err &&
	grep "bad value .sometimes. for tia.refresh" ../err
'

test_expect_success 'a background refresh runs the pending tests, and status says how that went' '
	new_pushed_project background && git config tia.refresh background &&
	swap calc.py "a * b" 0 && commit_all && wait_for_refresh &&
	grep "^refresh: .*1 of 1 test failed, first test_calc.py::test_mul" ../status && ran test_mul
'

test_expect_success 'background jobs take turns, and leave nothing to do for the push' '
	swap calc.py "return 0" "return b * a" && commit_all &&
	git commit -q --allow-empty -m two && git commit -q --allow-empty -m three &&
	wait_for_refresh && ran test_mul && git push -q && ran
'

test_expect_success PRE_COMMIT 'the hooks work under pre-commit' '
	new_repo manifest && cp "$TIA_SOURCE_DIR/.pre-commit-hooks.yaml" . && commit_all &&
	manifest=$PWD && revision=$(git rev-parse HEAD) &&
	new_pushed_project managed && git tia uninstall &&
	write .pre-commit-config.yaml <<-EOF &&
		repos:
		- repo: $manifest
		  rev: $revision
		  hooks: [{id: tia-pre-push}, {id: tia-post-commit}]
	EOF
	pre-commit install -t pre-push -t post-commit &&
	swap calc.py "a * b" 0 && commit_all && git notes --ref tia/default list HEAD &&
	test_must_fail git push >../out && grep "push blocked" ../out && ran test_mul
'

test_done
