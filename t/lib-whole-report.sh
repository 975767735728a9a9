# shellcheck shell=sh
# Compares the coverage of selective runs with that of full ones.

# has_coverage MAJOR MINOR: coverage.py is at least that new.
has_coverage() {
	python3 -c "import coverage; raise SystemExit(coverage.version_info < ($1, $2))"
}

# Each step starts pytest twice, so `make check` takes a sample, and `make check-coverage` all.
test "$TIA_TEST_MODE" = thorough && test_set_prereq THOROUGH
has_coverage 7 10 && test_set_prereq PATCHES &&
	python3 -c "import sys; sys.monitoring" 2>/dev/null && test_set_prereq SYSMON

# measured_files NAME: a repository in which three tests cover all of app.py.
measured_files() {
	new_repo "$1" && write app.py <<-'EOF' &&
		def a():
		    return 1
		def b(x):
		    """Of b."""
		    if x:
		        return x + 5
		    return 0
	EOF
		printf 'import app\ndef test_a(): assert app.a()\n' >test_a.py &&
		printf 'import app\ndef test_b(): app.b(1)\ndef test_zero(): app.b(0)\n' >test_b.py
}

# configure_cov OPTIONS: commits all, with these as pytest's own.
configure_cov() {
	printf '[pytest]\naddopts = -p pytest_cov.plugin %s\n' "$1" >pytest.ini && commit_all
}

# measured_project NAME [OPTION...]: measured_files, recorded with coverage.
measured_project() {
	measured_files "$1" && shift && configure_cov "--cov=app $*" && git tia record
}

# dump_data: prints each file of .coverage, and each line or arc with its context.
dump_data() {
	python3 -S -c '
import os, sqlite3
data = sqlite3.connect("file:.coverage?mode=ro", uri=True)
join = "JOIN file ON file.id = file_id JOIN context ON context.id = context_id"
rows = [*data.execute("SELECT path FROM file")]
rows += data.execute(f"SELECT path, fromno, tono, context FROM arc {join}")
for path, bits, context in data.execute(f"SELECT path, numbits, context FROM line_bits {join}"):
    rows += [(path, n, context) for n in range(8 * len(bits)) if bits[n // 8] >> n % 8 & 1]
print(*sorted(" ".join(map(str, (os.path.relpath(path), *rest))) for path, *rest in rows), sep="\n")'
}

# runs_whole COUNT [STATUS [ARGUMENT...]]: `git tia run` runs so many tests in the end, and gives the
# status and the data of plain pytest.
runs_whole() {
	wanted_count=$1 wanted_status=${2:-0}
	shift $(($# > 1 ? 2 : 1))
	rm -f .coverage &&
		test_expect_code "$wanted_status" git tia run -- --junit-xml=../junit "$@" >../out 2>../err &&
		cat ../err && dump_data >../selective && grep " tests=\"$wanted_count\"" ../junit >/dev/null &&
		test_expect_code "$wanted_status" pytest "$@" >../plain && dump_data >../full &&
		test_cmp ../full ../selective
}

# reports_of COMMAND...: prints the reports that it writes beside the repository, without their times.
reports_of() {
	rm -rf ../xml ../lcov ../html && "$@" >../reported && python3 -m coverage json -q -o ../json &&
		sed -n '/^Name/,/^TOTAL/p' ../reported && cat ../xml ../lcov ../json ../html/*.html |
		sed -E 's/timestamp(="|": ")[^"]*"//; /created at/d'
}
