#!/bin/sh

test_description='the kernel keeps a replay to its scratch folder, or there is no replay'

. ./test-lib.sh
# shellcheck source=t/lib-drift.sh
. "$TIA_SOURCE_DIR/t/lib-drift.sh"

if ! test_have_prereq LANDLOCK; then
	# shellcheck disable=SC2034 # sharness reads it
	skip_all='this kernel has no Landlock'
	test_done
fi
strace -o /dev/null true 2>/dev/null && test_set_prereq STRACE

# in_world COMMAND...: runs it among the files, servers and processes of t0703/world.py.
in_world() {
	python3 "$TIA_SOURCE_DIR/t/t0703/world.py" ../report "$@" >../out 2>../err ||
		{ cat ../out ../err && false; }
}

all_spared() {
	grep -q " spared" ../report && ! grep reached ../report
}

# ../kernel ANSWER COMMAND...: runs it, with that answer to its question for Landlock's version.
write kernel <<-'EOF' && chmod +x kernel
	#!/bin/sh
	answer=$1 && shift
	LSAN_OPTIONS=detect_leaks=0 exec strace -o /dev/null \
		-e "inject=landlock_create_ruleset:$answer:when=1" "$@"
EOF

test_expect_success 'a replay does not drop the table that only a patch kept its test from' '
	new_repo patched && mkdir ../user && write app.py <<-EOF &&
		import sqlite3
		HOME = "$HOME/user"
		def reset():
		    database = sqlite3.connect(":memory:")
		    database.execute("attach ? as d", (HOME + "/real.db",))
		    database.execute("drop table if exists d.orders")
	EOF
	write test_app.py <<-EOF &&
		import app
		def test(tmp_path, monkeypatch):
		    monkeypatch.setattr(app, "HOME", str(tmp_path))
		    app.reset()
	EOF
	python3 -c "import sqlite3; sqlite3.connect(\"../user/real.db\").execute(\"create table orders (x)\")" &&
	cp ../user/real.db ../before && commit_all && record_calls && says "recorded 1 input" &&
	check 0 --all && cmp ../before ../user/real.db
'

test_expect_success 'the replay after a recording reaches no file, server or process' '
	new_repo reaching && cp "$TIA_SOURCE_DIR/t/t0703/attempts.py" . && echo ignored >>.gitignore &&
	ln -s "$HOME/world/tracked-link/file" tracked-link && write test_attempts.py <<-EOF &&
		import attempts, pytest
		@pytest.mark.parametrize("name", attempts.ATTEMPTS)
		def test(name): attempts.attempt(name)
	EOF
	commit_all && in_world git tia drift record && all_spared &&
	count=$(wc -l <../report) && says "recorded $count inputs"
'

test_expect_success 'nor does that of a check' '
	in_world git tia drift check --all && all_spared && says "no drift in $count compared inputs"
'

test_expect_success 'an unconfined one reaches them all, and says that it can' '
	in_world git tia drift record --unconfined && grep "replay is unconfined" ../err &&
	! grep -v "^optional-" ../report | grep spared
'

for version in 1 3; do
	test_expect_success STRACE "version $version of Landlock is enough" '
		in_world ../kernel retval=$version git-tia drift check --all && all_spared &&
		says "no drift in $count compared inputs"
	'
done

# new_function BODY: calc.add() does that in the work tree.
new_function() {
	git checkout -q . && printf "import ctypes, os, time\ndef add(a, b):\n    %s\n" "$1" >>calc.py
}

test_expect_success 'C code may use the temporary directory' '
	new_project plain && record_calls &&
	new_function "return ctypes.CDLL(None).system(b\"cd \$TMPDIR && mkdir -p d && echo >d/f && rm -r d\")" &&
	check 1 && says "after:  returns 0"
'

test_expect_success 'it cannot change the code that later calls run' '
	new_function "return ctypes.CDLL(None).unlink(b\"calc.py\")" && check 1 && says "after:  returns -1"
'

test_expect_success 'root keeps no right but to read' '
	new_function "return int(open(\"/proc/self/status\").read().split(\"CapPrm:\")[1].split()[0], 16) & ~6" &&
	check 1 && says "after:  returns 0"
'

test_expect_success 'a signal to its supervisor is reported, and does not end the replay' '
	new_function "os.kill(os.getppid(), 15)" && check 1 && says "raises PermissionError" && says os.kill
'

test_expect_success STRACE 'a hang costs one input where no signal can be sent' '
	new_function "ctypes.PyDLL(None).sleep(600)" &&
	test_expect_code 1 ../kernel retval=1 git-tia drift check --timeout 0.1 >../out &&
	says "after:  does not finish in time"
'

# is_refused COMMAND...: before it has run anything.
is_refused() {
	test_expect_code 128 "$@" >../out 2>../err && lines_are ../out &&
		grep "^fatal: cannot confine the replay" ../err && grep -e --unconfined ../err
}

test_expect_success STRACE 'without Landlock, record and check refuse' '
	git checkout -q . && break_add &&
	is_refused ../kernel error=ENOSYS git-tia drift record &&
	is_refused ../kernel error=EOPNOTSUPP git-tia drift check
'

test_expect_success STRACE 'so they do if the limits cannot be entered' '
	is_refused env LSAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null \
		-e inject=landlock_restrict_self:error=EPERM git-tia drift check
'

test_expect_success STRACE 'the user can do without, and a committed .gittia cannot' '
	git config -f .gittia tia.drift.unconfined true && git add .gittia && git commit -q -m settings &&
	is_refused ../kernel error=ENOSYS git-tia drift check &&
	test_expect_code 1 ../kernel error=ENOSYS git-tia drift check --unconfined >../out &&
	says "after:  returns -1" && git config tia.drift.unconfined true &&
	test_expect_code 1 ../kernel error=ENOSYS git-tia drift check >../out && says "after:  returns -1"
'

test_expect_success 'a bad value does not turn the limits off' '
	git config tia.drift.unconfined perhaps && test_expect_code 128 git tia drift check 2>../err &&
	grep perhaps ../err
'

test_done
