#!/bin/sh
test_description='git tia watch, on a terminal'
. ./test-lib.sh

# watch_with [PYTEST ARGUMENT...]: terminal.py says what its input means.
watch_with() {
	python3 "$TIA_SOURCE_DIR/t/t0350/terminal.py" git tia watch -- "$@"
}

test_expect_success 'each save runs what it affects, failures first, however the editor saves' '
	new_project saved && watch_with -v <<-\EOF
		await running all tests.*2 passed.*tia: passed; waiting
		idle
		do sed -i "s/a \* b/a * b + 1/" calc.py
		await saved: calc.py\s+tia: running 1 of 2.*1 failed.*tia: failed; waiting
		do mv calc.py calc.py~ && sed "s/a + b/b + a/" calc.py~ >calc.py && rm calc.py~
		await running 2 of 2.*test_mul FAILED.*test_add PASSED.*waiting
		do touch .calc.py.swp notes.log && ln -s gone .#calc.py && git status -s
		idle
		do rm .#calc.py && sed "s/ + 1//" calc.py >../fixed && cat ../fixed >calc.py
		await test_mul PASSED.*tia: passed; waiting
		do mkdir -p more/deep && echo "def test_new(): pass" >more/deep/test_new.py
		await test_new PASSED.*waiting
		do mv more moved
		await moved/deep/test_new.py::test_new PASSED.*waiting
		do echo "def test_new(): assert 0" >moved/deep/test_new.py
		await saved: moved/deep/test_new.py.*test_new FAILED.*waiting
		interrupt
	EOF
'

test_expect_success 'a switch of branch gives one run, also if it removes the current directory' '
	recorded_project switched && git checkout -q -b topic && break_add &&
	for n in $(seq 200); do echo "$n" | write "docs/$n/page" || return 1; done && commit_all &&
	cd docs && watch_with -q <<-EOF
		await 1 failed.*waiting
		do cd "$HOME/switched" && git checkout -q main
		await saved: calc.py and 200 more.*tia: passed; waiting
		idle
		do cd "$HOME/switched" && git checkout -q topic
		await test_add.*tia: failed; waiting
		idle
		interrupt
	EOF
'

test_expect_success 'a save during a run is not lost, and Ctrl-C during one ends it' '
	new_project busy && write test_slow.py <<-\EOF && commit_all &&
		import os, time, calc
		def test_slow():
		    calc.mul(1, 1)
		    print("at the gate", flush=True)
		    while not os.path.exists("../gate"): time.sleep(0.02)
		    os.remove("../gate")
	EOF
	watch_with -s <<-\EOF
		await at the gate
		do sed -i "s/a + b/a - b/" calc.py && : >../gate
		await 3 passed.*saved: calc.py.*at the gate
		do : >../gate
		await FAILED test_calc.py::test_add.*tia: failed; waiting
		do sed -i "s/a \* b/b * a/" calc.py
		await at the gate
		interrupt
	EOF
'

test_expect_success 'an ignored input counts, and what tests write starts no endless runs' '
	new_project noisy && echo local >>.gitignore && echo 1 | write local/rate && echo 0 >stamp &&
	write test_files.py <<-\EOF && commit_all &&
		import time
		def test_rate(): assert open("local/rate").read() == "1\n"
		def test_noise():
		    for name in "stamp", f"{time.time()}.log":
		        open(name, "w").write(str(time.time()))
		    assert 0
	EOF
	watch_with -q --junitxml=junit.xml <<-\EOF
		await saved: stamp.*stamp was written during this run too.*waiting
		idle
		do echo 2 >local/rate
		await saved: local/rate.*FAILED test_files.py::test_rate
		interrupt
	EOF
'

test_expect_success 'it outlasts a bad setting and code that does not compile' '
	recorded_project typos && watch_with -q <<-\EOF
		await nothing to run.*waiting
		do echo "[tia" >.gittia
		await fatal: .*tia: failed; waiting
		do rm .gittia && echo "def (" >>calc.py
		await SyntaxError.*tia: failed; waiting
		do git checkout -q calc.py
		await tia: passed; waiting
		interrupt
	EOF
'

test_done
