#!/bin/sh
test_description='a hook that install has kept runs once, whatever a manager of hooks does'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

command -v git-lfs >/dev/null && test_set_prereq LFS
command -v pre-commit >/dev/null && test_set_prereq PRE_COMMIT
released=$TIA_SOURCE_DIR/t/t0833/0.1.0/hooks

write_hook() {
	write "$1" && chmod +x "$1"
}

# new_bare_project NAME: recorded and pushed, with no hook.
new_bare_project() {
	cd "$HOME" && { test -d first || { new_pushed_project first && git tia uninstall && cd ..; }; } &&
		cp -R first "$1" && cp -R first.git "$1.git" && cd "$1" &&
		git remote set-url origin "file://$PWD.git" && : >../kept && : >"$RAN"
}

# write_earlier_hooks: each adds a line to ../kept.
write_earlier_hooks() {
	for hook in post-commit pre-push; do
		write_hook ".git/hooks/$hook" <<-'EOF' || return
			#!/bin/sh
			echo ${0##*/} $1 $(test -z "$1" || cut -d" " -f1) | sed s/.legacy// >>../kept
			test ! -e ../veto
		EOF
	done
}

new_kept_project() {
	new_bare_project "$1" && write_earlier_hooks && git tia install
}

# manage PLACE COMMAND: moves both hooks, and has a manager run COMMAND. HOOK stands for the name.
manage() {
	for hook in post-commit pre-push; do
		place=.git/hooks/$(echo "$1" | sed "s/HOOK/$hook/g")
		mkdir -p "${place%/*}" && mv ".git/hooks/$hook" "$place" &&
			printf '#!/bin/sh\n%s\n' "$2" | sed "s/HOOK/$hook/g" | write_hook ".git/hooks/$hook" || return
	done
}

# kept_run_once: for a commit and its push.
kept_run_once() {
	: >../kept && swap calc.py "a * b" "a * b * 1" && commit_all && git push -q 2>../err &&
		lines_are ../kept post-commit "pre-push origin refs/heads/main" && ! grep "hint" ../err
}

# all_run_once: so do git tia's.
all_run_once() {
	kept_run_once && ran test_mul && git notes --ref tia/default list HEAD
}

# is_uninstalled: and the earlier hooks run as if git tia had never been there.
is_uninstalled() {
	git tia uninstall && kept_run_once && ran && ! grep -r "git tia" .git/hooks &&
		test -z "$(find .git/hooks -name "*.before-tia")"
}

test_expect_success 'when the hook is renamed' '
	new_kept_project renamed && manage HOOK.legacy "exec \"\${0%/*}/HOOK.legacy\" \"\$@\"" &&
	all_run_once && git tia status | grep "^hooks: *post-commit, pre-push"
'

test_expect_success 'it can still refuse a push' '
	test_when_finished "rm ../veto" && touch ../veto && git commit -q --allow-empty -m next &&
	git notes --ref tia/default list HEAD && test_must_fail git push
'

test_expect_success 'install leaves the manager in place, and uninstall hands it the kept hook' '
	cp -R .git/hooks ../before && git tia install && diff -r ../before .git/hooks &&
	all_run_once && is_uninstalled
'

test_expect_success 'when the hook is moved to a directory, and the repository too' '
	new_bare_project nested && write_earlier_hooks && mv .git/hooks/pre-push .git/mine &&
	ln -s ../mine .git/hooks/pre-push && git tia install &&
	manage HOOK.d/HOOK "for it in .git/hooks/HOOK.d/*; do \$it \"\$@\" || exit; done" &&
	mv ../nested "../nested anew" && cd "../nested anew" && all_run_once &&
	git tia install && all_run_once && is_uninstalled
'

test_expect_success 'when a manager in another directory sources it' '
	new_kept_project sourced && manage ../ours/HOOK ". .git/ours/HOOK" &&
	mkdir .git/managed && mv .git/hooks/post-commit .git/hooks/pre-push .git/managed &&
	git config core.hooksPath .git/managed && all_run_once
'

test_expect_success 'a kept hook that calls that of git tia makes no loop' '
	new_bare_project looped && write_earlier_hooks &&
	for hook in post-commit pre-push; do
		sed -i "\$s|.*|test \$(wc -l <../kept) -gt 9 \|\| .git/hooks/$hook \"\$@\" <../$hook|
			2s|cut|tee ../$hook \| cut|" .git/hooks/$hook && : >../$hook || return 1
	done && git tia install && all_run_once
'

test_expect_success 'a push that the kept hook makes gets its own run of it' '
	new_bare_project mirrored && git init -q --bare ../mirror.git &&
	write_hook .git/hooks/pre-push <<-\EOF && git tia install &&
		#!/bin/sh
		echo "$1" >>../kept
		test "$1" != origin || git push -q ../mirror.git main
	EOF
	git commit -q --allow-empty -m next && git push -q && lines_are ../kept origin ../mirror.git
'

test_expect_success 'a manager that installs itself again does not run twice' '
	new_bare_project again && write_hook ../manager <<-\EOF &&
		#!/bin/sh
		echo manager >>../kept
		test ! -e .git/hooks/pre-push.old || .git/hooks/pre-push.old "$@"
	EOF
	cp ../manager .git/hooks/pre-push && git tia install &&
	mv .git/hooks/pre-push .git/hooks/pre-push.old && cp ../manager .git/hooks/pre-push &&
	edit_add && commit_all && git push -q && lines_are ../kept manager && ran test_add &&
	git tia uninstall && test "$(echo .git/hooks/pre-push*)" = ".git/hooks/pre-push .git/hooks/pre-push.sample"
'

test_expect_success 'a kept hook that is gone is warned of, until install forgets it' '
	new_kept_project gone && rm .git/hooks/post-commit.before-tia &&
	git commit -q --allow-empty -m one 2>../err && grep "post-commit.before-tia. is gone" ../err &&
	git tia install && git commit -q --allow-empty -m two 2>../err && lines_are ../err
'

test_expect_success 'so is one that nothing runs any more' '
	printf "#!/bin/sh\nexec git tia hook pre-push \"\$@\"\n" >.git/hooks/pre-push &&
	git push -q 2>../err && grep "no longer runs your hook .*pre-push.before-tia" ../err
'

test_expect_success 'a renamed hook of 0.1.0 is mended, and the push that missed the kept one refused' '
	new_kept_project released && install "$released/post-commit" "$released/pre-push" .git/hooks &&
	all_run_once && manage HOOK.legacy "exec \"\${0%/*}/HOOK.legacy\" \"\$@\"" &&
	git commit -q --allow-empty -m next 2>../err && grep "post-commit.before-tia. has not run" ../err &&
	git notes --ref tia/default list HEAD &&
	test_must_fail git push 2>../err && grep "pre-push.before-tia. has not run" ../err &&
	all_run_once
'

test_expect_success 'install mends it beforehand' '
	for hook in post-commit pre-push; do
		install "$released/$hook" .git/hooks/$hook.legacy || return 1
	done && git tia install && all_run_once && is_uninstalled
'

# Its one hook adds a line to ../managed.
install_pre_commit() {
	write .pre-commit-config.yaml <<-'EOF' && git add . &&
		repos:
		- repo: local
		  hooks:
		  - {id: log, name: log, language: system, always_run: true, entry: sh -c "echo ran >>../managed"}
	EOF
		pre-commit install -t pre-push -t post-commit "$@" && : >../managed
}

test_expect_success PRE_COMMIT 'under pre-commit, installed after git tia' '
	new_kept_project after && install_pre_commit && all_run_once && lines_are ../managed ran ran &&
	git tia install && all_run_once && is_uninstalled
'

test_expect_success PRE_COMMIT 'under pre-commit, installed before git tia and again after it' '
	new_bare_project around && write_earlier_hooks && install_pre_commit && git tia install &&
	all_run_once && install_pre_commit && all_run_once && lines_are ../managed ran ran &&
	pre-commit uninstall -t pre-push -t post-commit && all_run_once && is_uninstalled
'

test_expect_success PRE_COMMIT 'pre-commit runs once if it is the kept hook too' '
	new_bare_project twice && install_pre_commit && git tia install &&
	install_pre_commit --allow-missing-config && edit_add && commit_all && git push -q &&
	ran test_add && lines_are ../managed ran ran && git tia uninstall &&
	git commit -q --allow-empty -m next && git push -q && lines_are ../managed ran ran ran ran
'

test_expect_success PRE_COMMIT,LFS 'Git LFS uploads its objects under pre-commit' '
	new_bare_project lfs && git lfs install --local && git tia install && install_pre_commit &&
	git lfs track "*.bin" && echo large >data.bin && edit_add && commit_all && git push &&
	grep -x test_add "$RAN" && test -n "$(find ../lfs.git/lfs/objects -type f)"
'

test_done
