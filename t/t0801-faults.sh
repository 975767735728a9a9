#!/bin/sh

test_description='full disks, damage, locks and rivals cost no map and hide no failure'

. ./test-lib.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

unshare -rm mount -t tmpfs none "$HOME" 2>/dev/null && test_set_prereq MOUNT

# with_mounts SCRIPT: runs it where it can mount what nobody else sees.
with_mounts() {
	unshare -rm sh -exc "$1"
}

# finds_the_break: a run fails in test_add, which stays selected.
finds_the_break() {
	test_expect_code 1 git tia run >../out 2>../err && grep "FAILED.*test_add" ../out &&
		git tia select --format list >../selected && grep test_add ../selected
}

# has_map_of REV: the note is whole, and vouches for the test that the break does not reach.
has_map_of() {
	git fsck --no-dangling && git tia select --map "$1" --format list >../selected &&
		lines_are ../selected test_calc.py::test_add
}

# Each round has a few more pages to spare, so that the disk fills at another write.
test_expect_success MOUNT 'a full disk under the repository' '
	recorded_project full && break_add && commit_all && mkdir ../disk &&
	for pages in 0 1 3 6 12; do
		with_mounts "
			mount -t tmpfs -o size=2m none ../disk && cp -a . ../disk/full && cd ../disk/full
			! cat /dev/zero >../filler && truncate -s -$((pages * 4))k ../filler
			git tia hook post-commit
			git tia run -- -p no:cacheprovider >~/out 2>~/err.$pages && exit 1
			rm ../filler && rm -rf ~/after && cp -a . ~/after" &&
		grep "FAILED.*test_add" ../out &&
		(cd ../after && selects test_calc.py::test_add && has_map_of HEAD^) || return 1
	done && grep "not as a note.*No space" ../err.0
'

test_expect_success MOUNT 'a full disk under the logs of the recorder' '
	test_must_fail git -c tia.command="sh -c \"wc -c <\$GIT_TIA_ENTRY/run >../size\"" tia run &&
	shared=$((($(cat ../size) + 4095) / 4096)) &&
	for pages in 0 1 $((shared + 2)) $((shared + 3)); do
		with_mounts "
			mount -t tmpfs -o size=4m none ../disk
			! cat /dev/zero >../disk/filler && truncate -s -$((pages * 4))k ../disk/filler
			! TMPDIR=\$PWD/../disk git tia run -- -s 2>~/err.$pages" &&
		git tia select --format list >../selected && grep test_add ../selected &&
		has_map_of HEAD^ || return 1
	done && grep "No space" ../err.0 && grep "No space" ../err.1 && grep "room in" ../err.$((shared + 2))
'

test_expect_success MOUNT 'a read-only git directory' '
	recorded_project readonly && break_add && commit_all &&
	for state in kept deleted; do
		with_mounts "
			mount -o bind,ro .git .git
			git tia hook post-commit
			! git tia run >../out 2>../err" &&
		grep "1 failed, 1 deselected" ../out && grep "not as a note" ../err &&
		has_map_of HEAD^ && rm -rf .git/tia || return 1
	done
'

test_expect_success 'a deleted SQLite file, also in the middle of a run' '
	new_project deleted && echo "def test_wipe(): __import__(\"os\").unlink(\".git/tia/state.sqlite\")" >test_wipe.py &&
	commit_all && git tia record && break_add && finds_the_break && has_map_of HEAD
'

test_expect_success 'each page of the SQLite file, cut off or overwritten' '
	recorded_project damaged && break_add && finds_the_break && cp .git/tia/state.sqlite ../whole &&
	for page in $(seq 0 $(($(wc -c <../whole) / 4096 - 1))); do
		head -c $((page * 4096 + 100)) ../whole >.git/tia/state.sqlite &&
		selects test_calc.py::test_add && cp ../whole .git/tia/state.sqlite &&
		yes | dd of=.git/tia/state.sqlite bs=2048 seek=$((2 * page + 1)) count=1 conv=notrunc &&
		selects test_calc.py::test_add || return 1
	done && finds_the_break
'

test_expect_success 'a cached outline with wrong fingerprints is parsed again' '
	recorded_project flipped && break_add && selects test_calc.py::test_add &&
	python3 - "$(git hash-object calc.py)" "$(git rev-parse HEAD:calc.py)" <<-\EOF &&
		import sqlite3, sys
		with sqlite3.connect(".git/tia/state.sqlite") as state:
		    query = "SELECT data FROM outlines WHERE blob = ?"
		    new, old = (state.execute(query, [blob]).fetchone()[0] for blob in sys.argv[1:])
		    # The fingerprints of the old body, in the outline of the new one.
		    mixed = old[:-4] + new[-4:]
		    assert mixed != new
		    state.execute("UPDATE outlines SET data = ? WHERE blob = ?", [mixed, sys.argv[1]])
	EOF
	selects test_calc.py::test_add
'

test_expect_success 'a stale lock of git is named, and the note is written once it is gone' '
	new_pushed_project locked && lock=.git/refs/notes/tia/default.lock && : >$lock &&
	edit_add && commit_all 2>../err && grep default.lock ../err &&
	git tia run 2>../err && grep default.lock ../err && ran test_add &&
	rm $lock && git push && ran && git notes --ref tia/default list HEAD &&
	: >$lock && swap calc.py "b + a" "a - b" && commit_all &&
	test_must_fail git push && ran test_add
'

test_expect_success 'a stale lock of the index, or of a background job, is in nobody'\''s way' '
	recorded_project stale && : >.git/index.lock && : >.git/tia/refresh.lock &&
	break_add && finds_the_break && git tia status >../out && ! grep running ../out
'

test_expect_success 'a SQLite file that a process keeps locked costs one wait' '
	python3 -c "
import sqlite3, subprocess
state = sqlite3.connect(\".git/tia/state.sqlite\")
state.execute(\"BEGIN EXCLUSIVE\")
assert subprocess.run([\"git\", \"tia\", \"run\"]).returncode == 1" >../out 2>../err &&
	grep "1 failed, 1 deselected" ../out && grep -c "database is locked" ../err >../count &&
	lines_are ../count 1
'

# While ~/room exists, neither of two runs stores its results before both have run their tests.
write ~/meet <<'EOF'
pytest "$@"
status=$?
mkdir ~/room/$$ 2>/dev/null && while [ "$(ls ~/room | wc -l)" -lt 2 ]; do sleep 0.01; done
exit $status
EOF

meeting_project() {
	new_project "$1" && git config tia.command "sh '$HOME/meet'" && git tia record
}

test_expect_success 'two runs at once in one repository keep the results of both' '
	meeting_project rivals && break_add && swap calc.py "a * b" "b * a" && commit_all &&
	mkdir ~/room && { git tia run -- -k add & } && git tia run -- -k mul && ! wait $! &&
	rm -r ~/room && selects test_calc.py::test_add && rm -r .git/tia && has_map_of HEAD
'

test_expect_success 'a pass in one work tree does not hide a failure in another' '
	meeting_project one && git worktree add -q ../two && break_add &&
	(cd ../two && edit_add && commit_all) && commit_all && mkdir ~/room &&
	{ git tia run & } && git -C ../two tia run && ! wait $! && rm -r ~/room &&
	selects test_calc.py::test_add && has_notes 3 && cd ../two && selects
'

# The last test does what the file ../deed says, once.
meddling_project() {
	new_project "$1" && write test_zz.py <<-'EOF' && commit_all
		import os


		def test_meddle():
		    if os.path.exists(os.path.expanduser("~/deed")):
		        os.system("sh ~/deed; rm ~/deed")
	EOF
}

test_expect_success 'a break that comes after its test has passed is not vouched for' '
	meddling_project late && echo "sed -i.old s/+/-/ calc.py; rm calc.py.old" >../deed &&
	git tia record && finds_the_break
'

test_expect_success 'nor is one that is committed meanwhile' '
	meddling_project committed && git tia record && git tia install && edit_add &&
	echo "# more" >>test_zz.py && echo "sed -i.old s/+/-/ calc.py; git commit -qam late" >../deed &&
	git tia audit && finds_the_break && rm -r .git/tia && finds_the_break
'

test_expect_success 'nor a break that was mended only while the tests ran' '
	new_project mended && break_add && write conftest.py <<-\EOF && commit_all && : >../mend &&
		import os

		if os.path.exists("../mend"):
		    os.system("sed -i.old s/-/+/ calc.py")


		def pytest_sessionfinish(session):
		    if os.path.exists("../mend"):
		        os.replace("calc.py.old", "calc.py")
		        if not session.config.option.collectonly:
		            os.remove("../mend")
	EOF
	git tia record && git diff --exit-code && finds_the_break && rm -r .git/tia && finds_the_break
'

test_expect_success 'nor a data file that changed after it was read' '
	meddling_project data && echo 1 >rate && echo "rate" >>.gitignore &&
	echo "def test_rate(): assert open(\"rate\").read() == \"1\\\\n\"" >test_rate.py && commit_all &&
	echo "echo 2 >rate" >../deed && git tia record && test_expect_code 1 git tia run
'

for file in calc.py test_calc.py; do
	test_expect_success "nor a break in $file that bytecode of the same second hides" '
		new_project stale-$file && touch -d 2020-01-01T00:00:00.1 $file &&
		PYTHONDONTWRITEBYTECODE= pytest && touch -d 2020-01-01T00:00:00.2 __pycache__/${file%.py}.* &&
		if test $file = calc.py; then break_add; else swap $file "== 5" "== 4"; fi &&
		touch -d 2020-01-01T00:00:00.3 $file && commit_all &&
		git tia record 2>../err && grep "earlier version of $file" ../err &&
		rm -r __pycache__ && finds_the_break
	'
done

test_expect_success 'what passed in a worker that crashed later stays selected' '
	new_project worker && echo "def test_crash(): __import__(\"os\").abort()" >>test_calc.py &&
	commit_all && test_expect_code 1 git tia record -- -p xdist -n 1 && break_add &&
	test_expect_code 1 git tia run -- -k "not crash" >../out && grep "FAILED.*test_add" ../out
'

test_expect_success 'a child of fork() counts for its test, however it ends' '
	new_project forks && write test_fork.py <<-\EOF &&
		import os, signal
		import calc


		def in_child(work, leave):
		    reader, writer = os.pipe()
		    if not os.fork():
		        os.write(writer, bytes([work() % 256]))
		        leave()
		    os.wait()
		    return os.read(reader, 1)[0]


		def test_exit(): assert in_child(lambda: calc.add(2, 3), lambda: os._exit(0)) == 5
		def test_exec(): assert in_child(lambda: calc.add(2, 3), lambda: os.execlp("true", "true")) == 5
		def test_kill(): assert in_child(lambda: calc.add(2, 3), lambda: signal.raise_signal(9)) == 5
		def test_other(): assert in_child(lambda: calc.mul(2, 3), lambda: os._exit(0)) == 6
	EOF
	commit_all && git tia record && break_add &&
	selects test_calc.py::test_add test_fork.py::test_exit test_fork.py::test_exec test_fork.py::test_kill
'

test_expect_success 'a child that goes on with the session does not vouch for its parent' '
	new_project twins && write conftest.py <<-\EOF && commit_all && git tia record && break_add &&
		import os


		def pytest_runtest_setup(item):
		    if item.name == "test_add":
		        if os.fork():
		            os.wait()
		        else:
		            item.obj = lambda: None
	EOF
	finds_the_break
'

test_done
