#!/bin/sh
test_description='any git remote stores the maps'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

export no_proxy=127.0.0.1

# story NAME URL: the bare repository NAME.git is at URL.
story() {
	new_logged_project "$1-a" && git init -q --bare "../$1.git" && git remote add origin "$2" &&
		git tia install && git tia record && ran test_add test_mul &&
		git push -u origin main && git tia push && ran &&
		git clone -q "$2" "../$1-b" && cd "../$1-b" && git tia install && git tia fetch &&
		swap calc.py "a * b" "a + b" && commit_all breaks &&
		test_must_fail git push 2>../err && grep test_calc.py::test_mul ../err && ran test_mul &&
		swap calc.py "def mul(a, b):
    return a + b" "def mul(a, b):
    return b * a" && git tia run && ran test_mul &&
		commit_all fixes && git push && git tia push && ran &&
		cd "../$1-a" && git pull -q && git tia run --remote origin && ran
}

test_expect_success 'two clones share their evidence through a path' '
	story path "$SHARNESS_TRASH_DIRECTORY/path.git"
'

test_expect_success 'two clones share their evidence over smart HTTP' '
	mkfifo ../port &&
	{ python3 "$TIA_SOURCE_DIR/t/t0330/serve.py" "$SHARNESS_TRASH_DIRECTORY" >../port & } &&
	test_when_finished "kill $!" && read -r port <../port &&
	story http "http://127.0.0.1:$port/http.git"
'

test_expect_success 'a directory becomes a store, from any subdirectory' '
	new_pushed_project team && mkdir sub && (cd sub && git tia push "../../stores/café maps") &&
	has_notes 1 "../stores/café maps" &&
	test "$(git -C "../stores/café maps" for-each-ref | wc -l)" = 1 &&
	git tia push "file://$PWD.git" && has_notes 1 ../team.git
'

test_expect_success 'a mistyped remote is named, and nothing is made of it' '
	test_expect_code 128 git tia push orign 2>../err && grep "no remote .orign" ../err &&
	test_expect_code 128 git tia fetch ../absent && test ! -e orign && test ! -e ../absent
'

test_expect_success 'a refusal of the remote is passed on' '
	git init -q --bare ../locked.git &&
	printf "#!/bin/sh\necho read-only >&2; exit 1\n" >../locked.git/hooks/pre-receive &&
	chmod +x ../locked.git/hooks/pre-receive && git tia fetch ../locked.git &&
	test_expect_code 128 git tia push ../locked.git 2>../err && grep read-only ../err
'

test_expect_success 'eight clones that push at once lose no note' '
	for n in 1 2 3 4 5 6 7 8; do
		git clone -q ../team.git "../clone$n" &&
		(cd "../clone$n" && git tia fetch -q && note_empty_commit "$n") || return 1
	done &&
	pids= &&
	for n in 1 2 3 4 5 6 7 8; do
		git -C "../clone$n" tia push &
		pids="$pids $!"
	done &&
	for pid in $pids; do wait "$pid" || return 1; done &&
	has_notes 9 ../team.git
'

test_expect_success 'install --fetch brings notes with git fetch, and keeps the local ones' '
	git tia install --fetch origin && note_empty_commit own && git fetch -q &&
	git tia status && has_notes 10 && git tia push && has_notes 10 ../team.git
'

test_expect_success 'coverage notes travel too, and a local one stays' '
	git notes --ref tia-coverage/default add -m theirs HEAD^ &&
	git notes --ref tia-coverage/default add -m also HEAD~2 && git tia push &&
	git -C ../clone1 notes --ref tia-coverage/default add -m mine HEAD^ &&
	git -C ../clone1 tia fetch &&
	git -C ../clone1 log -2 --skip 1 --notes=tia-coverage/default --format=%N | grep . >../out &&
	lines_are ../out mine also
'

test_expect_success 'gc bounds the notes, also after a fetch' '
	git tia gc -n --keep 3 2>../err && grep "would drop 7 notes" ../err && has_notes 10 &&
	git tia gc --keep 3 && has_notes 3 && git notes --ref tia/default list HEAD &&
	git tia fetch && git fetch -q && git tia run && ran && has_notes 3 &&
	test "$(git rev-list --count refs/notes/tia/default)" -le 2
'

test_expect_success 'a push takes the bound to the remote, and new notes still get there' '
	git tia push && has_notes 3 ../team.git &&
	(cd ../clone1 && note_empty_commit late && git tia push && has_notes 4) &&
	has_notes 4 ../team.git &&
	test "$(git -C ../team.git rev-list --count refs/notes/tia/default)" -le 3 &&
	test_expect_code 129 git tia gc --keep 0
'

test_expect_success 'export and import move a map through a file or a pipe' '
	git clone -q ../team.git ../importer && git tia export ../map &&
	git -C ../importer tia import ../map && git -C ../importer tia run && ran &&
	git clone -q ../team.git ../piped &&
	git tia export | gzip | gunzip | git -C ../piped tia import && has_notes 1 ../piped
'

test_expect_success 'import refuses what is not a whole map' '
	notes=$(git rev-parse refs/notes/tia/default) &&
	head -c 200 ../map | test_expect_code 128 git tia import 2>../err && grep "cut short" ../err &&
	test_expect_code 128 git tia import </dev/null 2>../err && grep "is empty" ../err &&
	test_expect_code 128 git tia import /dev/zero 2>../err && grep "does not start as a map" ../err &&
	test "$notes" = "$(git rev-parse refs/notes/tia/default)"
'

test_expect_success 'a shallow or blobless clone uses a map without its commit' '
	new_pushed_project slim && git tia push && git -C ../slim.git config uploadpack.allowFilter true &&
	swap calc.py "a * b" "b * a" && commit_all && git push -q --no-verify &&
	git clone -q --depth 1 "file://$PWD.git" ../shallow &&
	git -C ../shallow tia run --remote origin && ran test_mul &&
	git clone -q --filter=blob:none "file://$PWD.git" ../blobless &&
	git -C ../blobless tia run --remote origin && ran test_mul &&
	git -C ../shallow tia push && git -C ../blobless tia push && has_notes 2 ../slim.git
'

test_expect_success 'if the remote is down, run warns and goes by what it has' '
	git tia run --remote "file://$PWD/absent" 2>../err && grep "cannot fetch maps" ../err &&
	ran test_mul
'

test_done
