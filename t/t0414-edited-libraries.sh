#!/bin/sh
test_description='files of installed distributions that are edited in place'
. ./test-lib.sh

site=$SHARNESS_TRASH_DIRECTORY/site
PYTHONPATH=$site
export PYTHONPATH

# install_library (checksums | names | nothing): what its RECORD has.
install_library() {
	rm -rf "$site" && echo "V = 1" | write "$site/dep/__init__.py" &&
		echo one | write "$site/dep/data/a,b.txt" && echo "V = 1" >"$site/unused.py" &&
		printf 'Name: dep\nVersion: 1\n' | write "$site/dep-1.dist-info/METADATA" &&
		python3 -c '
import base64, csv, hashlib, pathlib, sys
site = pathlib.Path(sys.argv[1])
rows = []
for name in "dep/__init__.py", "dep/data/a,b.txt", "unused.py":
    data = (site / name).read_bytes()
    checksum = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    rows.append([name, "sha256=" + checksum, len(data)] if sys.argv[2] == "checksums" else [name, "", ""])
if sys.argv[2] != "nothing":
    with open(site / "dep-1.dist-info/RECORD", "w", newline="") as file:
        csv.writer(file).writerows(rows)' "$site" "$1"
}

# edit_unnoticeably FILE OLD NEW: its size and its time of modification stay.
edit_unnoticeably() {
	cp -p "$site/$1" ../before && swap "$site/$1" "$2" "$3" && touch -r ../before "$site/$1"
}

selects_for_dep() {
	git tia select 2>&1 | grep "the installed dep changed"
}

for listed in checksums names nothing; do
	test_expect_success "with a RECORD of $listed, an edit counts until it is undone" '
		new_repo "$listed" && printf "import dep\ndef test_a(): assert dep.V == 1\n" >test_a.py &&
		install_library "$listed" && commit_all && git tia record && selects &&
		edit_unnoticeably dep/__init__.py 1 2 && test_expect_code 1 git tia run &&
		edit_unnoticeably dep/__init__.py 2 1 && git tia record &&
		edit_unnoticeably dep/data/a,b.txt one two && selects_for_dep &&
		rm "$site/dep/data/a,b.txt" && selects_for_dep && install_library "$listed" && selects
	'

	test_expect_success "with a RECORD of $listed, bytecode and unused modules do not count" '
		touch "$site/dep/__init__.py" && echo x | write "$site/dep/__pycache__/a.pyc" &&
		edit_unnoticeably unused.py 1 2 && selects
	'
done

test_done
