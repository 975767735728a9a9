#!/bin/sh

test_description='repositories as they come'

. ./test-lib.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

git init -q --ref-format=reftable probe 2>/dev/null && test_set_prereq REFTABLE

# new_remote: an empty origin beside the work tree.
new_remote() {
	git init -q --bare "$PWD.git" && { git remote remove origin 2>/dev/null || :; } &&
		git remote add origin "$PWD.git"
}

# does_its_job [PREFIX]: with a map at hand, only test_add runs for an edit, a harmless commit is
# pushed with its note, and a broken one is not.
does_its_job() {
	selects && git tia install && : >"$RAN" &&
		edit_add && selects "${1}test_calc.py::test_add" && git tia run && ran test_add &&
		git commit -q -a -m harmless 2>"$HOME/err" && lines_are "$HOME/err" &&
		git notes --ref tia/default list HEAD &&
		git push -q origin HEAD:refs/heads/pushed && ran && git tia push &&
		swap calc.py 'b + a' 'a - b' && git commit -q -a -m broken &&
		test_must_fail git push -q origin HEAD:refs/heads/pushed && ran test_add &&
		swap calc.py 'a - b' 'a + b' &&
		test_must_fail git push -q origin HEAD:refs/heads/pushed && ran test_add
}

records_and_does_its_job() {
	new_remote && git tia record && git notes --ref tia/default list HEAD && does_its_job "$@"
}

# new_upstream NAME: NAME.git has two commits, and the map of the second.
new_upstream() {
	new_pushed_project "$1" && git tia push && git -C "$PWD.git" config uploadpack.allowFilter true &&
		cd ..
}

test_expect_success 'a linked work tree, with settings of its own' '
	new_logged_project first && git config extensions.worktreeConfig true &&
	git worktree add -q ../linked && git config tia.command false && cd ../linked &&
	git config --worktree tia.command pytest && records_and_does_its_job
'

test_expect_success 'a work tree of a bare repository, and one with a separate git directory' '
	new_logged_project source && git clone -q --bare . ../bare && git -C ../bare worktree add -q ../of-bare &&
	git clone -q --separate-git-dir ../apart.store . ../apart &&
	cd ../of-bare && records_and_does_its_job && cd ../apart && records_and_does_its_job
'

test_expect_success 'inside a submodule' '
	new_repo outer && git -c protocol.file.allow=always submodule -q add ../source && commit_all &&
	cd source && records_and_does_its_job
'

test_expect_success 'a commit that moves a submodule is tested with that submodule' '
	new_project library && new_repo user && git -c protocol.file.allow=always submodule -q add ../library &&
	printf "[pytest]\ntestpaths = tests\npythonpath = library\n" >pytest.ini &&
	write tests/test_user.py <library/test_calc.py && commit_all && new_remote &&
	git tia record && git tia install && git push -q origin main && selects &&
	(cd library && break_add) && selects tests/test_user.py::test_add &&
	git -C library commit -q -a -m broken && git add library &&
	git -C library checkout -q HEAD^ && git commit -q -m moved &&
	git tia select --format list HEAD >../out && grep test_add ../out && git tia run &&
	test_must_fail git push origin main 2>../err && grep test_add ../err
'

test_expect_success 'a sparse checkout, whose map leaves the tests outside it pending' '
	new_logged_project sparse && echo "def test_far(): pass" | write far/test_far.py && commit_all &&
	git sparse-checkout set --sparse-index near && test ! -e far && git tia record && selects &&
	new_remote && git tia install && : >"$RAN" && git push -q origin main && ran test_far &&
	selects && break_add && selects test_calc.py::test_add && commit_all &&
	test_must_fail git push origin main 2>../err && grep "FAILED.*test_add" ../err
'

test_expect_success 'a failure outside a sparse checkout is found once it is there' '
	new_logged_project narrow && echo "def test_far(): assert 0" | write far/test_far.py && commit_all &&
	git sparse-checkout set near && git tia record && git sparse-checkout disable && rm -r .git/tia &&
	: >"$RAN" && test_expect_code 1 git tia run && ran test_far
'

for option in --depth=1 --filter=blob:none --filter=tree:0 --shared; do
	test_expect_success "a clone with $option" '
		name=clone$(echo $option | tr -cd a-z) && new_upstream $name-up &&
		git clone -q $option "$(test $option = --shared || echo file://)$PWD/$name-up.git" $name &&
		cd $name && git tia fetch && does_its_job
	'
done

test_expect_success 'core.autocrlf, with a map from a clone without it' '
	new_upstream unix && git clone -q -c core.autocrlf=true -c core.safecrlf=false unix.git dos &&
	cd dos && grep "$(printf "\r")" calc.py && git tia fetch && does_its_job
'

test_expect_success 'a filter, where the file that runs has other lines than its blob' '
	new_logged_project filtered && git tia record && git config filter.local.clean "grep -v local$" &&
	echo "calc.py filter=local" >.gitattributes && commit_all &&
	{ yes "# local" | head -n 4 && git show HEAD:calc.py; } >calc.py && git add calc.py &&
	git diff --exit-code HEAD && records_and_does_its_job
'

for setting in feature.manyFiles=true core.splitIndex=true core.fileMode=false color.ui=always; do
	test_expect_success "$setting" '
		new_logged_project $setting && git config ${setting%=*} ${setting#*=} &&
		rm .git/index && git reset -q && records_and_does_its_job
	'
done

test_expect_success 'an edit that git has been told to overlook' '
	recorded_project overlooked && break_add &&
	for flag in assume-unchanged skip-worktree; do
		git update-index --$flag calc.py && git diff --exit-code && selects test_calc.py::test_add &&
		git update-index --no-$flag calc.py || return 1
	done
'

test_expect_success 'packed objects and refs' '
	new_logged_project packed && new_remote && git tia record && git gc -q --prune=now &&
	git multi-pack-index write && rm -r .git/tia && does_its_job
'

test_expect_success REFTABLE 'reftable' '
	(export GIT_DEFAULT_REF_FORMAT=reftable && new_logged_project table && test -d .git/reftable &&
	records_and_does_its_job)
'

test_expect_success 'a detached HEAD' '
	new_logged_project detached && git checkout -q --detach && records_and_does_its_job
'

test_expect_success 'a merge in progress: conflicted, then resolved' '
	new_logged_project merging && git tia record && git checkout -q -b side && edit_add && commit_all &&
	git checkout -q main && swap calc.py "a + b" "a + b + 0" && commit_all && git tia run &&
	git rev-parse refs/notes/tia/default >../before && test_must_fail git merge side &&
	test_expect_code 2 git tia run && test_expect_code 128 git tia select --staged 2>../err &&
	grep unmerged ../err && git checkout -q --theirs calc.py && swap calc.py "b + a" "a - b" &&
	test_expect_code 1 git tia run && git rev-parse refs/notes/tia/default | cmp - ../before &&
	git add calc.py && selects test_calc.py::test_add && git checkout -q side -- calc.py &&
	git tia run && git tia install && git commit -q --no-edit && rm -r .git/tia && selects
'

test_expect_success 'no user.name' '
	new_upstream named && git clone -q -c user.useConfigOnly=true named.git nameless &&
	(cd named && note_empty_commit more && git tia push) && cd nameless && (
		unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL &&
		test_must_fail git commit --allow-empty -m refused &&
		git tia record && git tia push && git tia gc && git tia record --rev HEAD^
	) && has_notes 2 ../named.git && has_notes 3
'

test_expect_success 'a project in a subdirectory, with spaces and accents in every path' '
	new_logged_project "dépôt un" && mkdir "mon côté" && git mv *.py "mon côté" &&
	git config -f .gittia tia.directory "mon côté" && commit_all && new_remote && cd "mon côté" &&
	git tia record && does_its_job "mon côté/"
'

test_expect_success 'a source in Latin-1 with a coding line' '
	new_logged_project latin && { printf "# coding: latin-1\nCAF\311 = \"\351\"\n" && cat calc.py; } >../calc &&
	mv ../calc calc.py && echo "def test_name(): assert calc.CAFÉ == \"é\"" >>test_calc.py && commit_all &&
	git tia record && cp calc.py ../calc && edit_add && selects test_calc.py::test_add &&
	LC_ALL=C sed "s/$(printf "\351")/$(printf "\350")/" ../calc >calc.py &&
	selects test_calc.py::test_name && test_expect_code 1 git tia run
'

test_expect_success 'a coding line is no mere comment' '
	cp ../calc calc.py && git tia run && swap calc.py latin-1 cp1251 && ! git tia run &&
	swap calc.py cp1251 ISO_8859-15 && git tia run
'

test_expect_success 'a source with a BOM' '
	new_logged_project marked && { printf "\357\273\277" && cat calc.py; } >../calc && mv ../calc calc.py &&
	commit_all && records_and_does_its_job
'

test_expect_success 'valid syntax that the grammar lacks' '
	new_logged_project newer && printf "def pick(table):\n    return (table.\n  x + 1)\n" >>calc.py &&
	echo "def test_pick(): assert calc.pick(type(\"T\", (), {\"x\": 1})) == 2" >>test_calc.py &&
	commit_all && git tia record && swap calc.py "x + 1" "x + 2" && test_expect_code 1 git tia run &&
	git checkout -q . && break_add && test_expect_code 1 git tia run
'

test_expect_success 'SHA-256 says why it cannot select, and runs everything' '
	(export GIT_DEFAULT_HASH=sha256 && new_logged_project wide && new_remote) && cd ../wide &&
	git tia record 2>../err && grep SHA-256 ../err && : >"$RAN" && git tia install &&
	edit_add && git tia run 2>../err && grep "all tests.*SHA-256" ../err && ran test_add test_mul &&
	git tia select --format args >../out && lines_are ../out :all &&
	commit_all && git push -q origin main && ran test_add test_mul &&
	swap calc.py "b + a" "a - b" && commit_all && echo >untracked && test_must_fail git push origin main &&
	ran test_add test_mul && test_expect_code 128 git tia push 2>../err && grep SHA-256 ../err
'

test_done
