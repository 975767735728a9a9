#!/bin/sh

test_description='replayed code is kept from the world, and cannot end the run'

. ./test-lib.sh
# shellcheck source=t/lib-drift.sh
. "$TIA_SOURCE_DIR/t/lib-drift.sh"

test_expect_success 'the replay after a recording repeats none of its effects' '
	new_repo effects && mkdir ../world &&
	write effects.py <<-EOF &&
		import os, pathlib, socket, subprocess, tempfile

		def log(world):
		    with open(world + "/log", "a") as file:
		        file.write("line\n")
		    return pathlib.Path(world + "/log").read_text().count("line")

		def swap_in(world):
		    with tempfile.NamedTemporaryFile("w", dir=world, delete=False) as file:
		        file.write("draft")
		    os.replace(file.name, world + "/final")

		def tidy(world): pathlib.Path(world, "litter").unlink(missing_ok=True)
		def spawn(world): subprocess.run(["mktemp", world + "/spawned.XXXX"])
		def listen(world): socket.socket(socket.AF_UNIX).bind(os.path.relpath(world + "/plug"))
		def risky(n): return n
	EOF
	write test_effects.py <<-EOF &&
		import os
		from effects import *

		def test_effects():
		    for function in log, swap_in, tidy, spawn, listen:
		        function(os.path.abspath("../world"))
		    for n in range(9): risky(n)
	EOF
	commit_all && record_calls &&
	lines_are ../world/log line &&
	test "$(find ../world -name "spawned.*" | wc -l)" = 1
'

test_expect_success LANDLOCK 'the same attempts are no drift' '
	rm ../world/* && echo kept >../world/litter &&
	check 0 --all && says "no drift in 14 compared inputs (14 recorded)"
'

test_expect_success LANDLOCK 'other attempts are drift, and neither the world nor the work tree is touched' '
	test_when_finished "git checkout -q ." &&
	swap effects.py "\"line\\n\"" "\"line!\\n\"" &&
	swap effects.py draft fair &&
	swap effects.py "unlink(missing_ok=True)" "rename(\"here\")" &&
	swap effects.py "\"mktemp\"" "\"touch\"" &&
	swap effects.py plug jack &&
	find . ../world -name .git -prune -o -printf "%p %T@\n" >../before &&
	check 1 --json &&
	holds "len(differing) == 5" &&
	holds "all(d[\"outcome\"][0][\"part\"] == \"attempts\" for d in differences)" &&
	find . ../world -name .git -prune -o -printf "%p %T@\n" | diff ../before -
'

test_expect_success 'threads and finalizers that outlive a call are kept from the world too' '
	test_when_finished "git checkout -q ." &&
	cat >>effects.py <<-EOF &&
		import threading
		class Leftover:
		    def __del__(self): os.system("touch $PWD/../world/late")
		def risky(n):
		    threading.Timer(0.001, Leftover).start()
		    return Leftover()
	EOF
	check 1 && test ! -e ../world/late
'

test_expect_success 'a hang, an exit and a crash cost one input each' '
	test_when_finished "git checkout -q ." &&
	cat >>effects.py <<-EOF &&
		def risky(n):
		    while n == 1: pass
		    if n in (2, 3): os._exit(0)
		    if n == 4: os.abort()
		    return n
	EOF
	check 1 --timeout 0.5 &&
	says "risky: 4 of 9 inputs differ" &&
	says "after:  does not finish in time"
'

test_expect_success 'an import that kills the interpreter is drift, and leaves no scratch files' '
	test_when_finished "git checkout -q ." &&
	echo "os._exit(3)" >>effects.py && mkdir ../tmp &&
	(TMPDIR=$PWD/../tmp && export TMPDIR && check 1) &&
	says "effects exits with status 3" &&
	rmdir ../tmp
'

test_expect_success 'both versions get an ignored module that a build has generated' '
	new_repo generated &&
	echo _version.py >>.gitignore &&
	echo "VERSION = 3" | write pkg/_version.py &&
	printf "from pkg._version import VERSION\ndef version(): return VERSION\n" >pkg/__init__.py &&
	printf "import pkg\ndef test(): pkg.version()\n" >test_pkg.py &&
	commit_all && record_calls &&
	swap pkg/__init__.py "return VERSION" "return -VERSION" &&
	check 1 && says "after:  returns -3"
'

test_done
