# shellcheck shell=sh
# For the tests of what notes give away. All secrets in them are made up.

unset GIT_TIA_KEY

# inflate FILE: appends what the deflated blocks in it hold.
inflate() {
	python3 -c '
import contextlib, re, sys, zlib
data = open(sys.argv[1], "rb").read()
with open(sys.argv[1], "ab") as file:
    for start in re.finditer(rb"x\x01", data):
        with contextlib.suppress(zlib.error):
            file.write(zlib.decompressobj().decompress(data[start.start():]))' "$1"
}

# dump_notes REPOSITORY: all that its refs of notes reach, history included, goes to ../dump.
dump_notes() {
	git -C "$1" rev-list --objects --no-object-names --glob=refs/notes >../objects &&
		test -s ../objects && git -C "$1" cat-file --batch <../objects >../dump &&
		inflate ../dump
}

# publish: pushes the notes to a store beside the repository, and dumps that.
publish() {
	git tia push "$PWD.git" && dump_notes "$PWD.git"
}

# lacks FILE TEXT...
lacks() {
	haystack=$1
	shift
	for text; do
		test_expect_code 1 grep -aoF -e "$text" "$haystack" || return 1
	done
}

# has_digest_of FILE (variable | file) TEXT: it has the plain digest of such a value.
has_digest_of() {
	python3 -c '
import hashlib, sys
text = sys.argv[3].encode()
hashes = {"variable": hashlib.md5(text), "file": hashlib.sha1(b"blob %d\0%s\n" % (len(text) + 1, text))}
sys.exit(hashes[sys.argv[2]].digest()[:6] not in open(sys.argv[1], "rb").read())' "$@"
}

lacks_digest_of() {
	test_expect_code 1 has_digest_of "$@"
}

# new_reader NAME: a clone that has fetched the published notes. Enters it.
new_reader() {
	git clone -q . "../$1" && git -C "../$1" tia fetch "$PWD.git" && cd "../$1" || return
}

# selects_names [NAME...]: as selects, without the file and "test_".
selects_names() {
	git tia select --format list | sed "s/.*::test_//" >../names && lines_are ../names "$@"
}

# new_old_clone NAME BUNDLE: its origin NAME.git has the notes that 0.1.0 pushed.
new_old_clone() {
	cd "$SHARNESS_TRASH_DIRECTORY" && git clone -q --mirror "$2" "$1.git" &&
		git clone -q -b main "$1.git" "$1" && cd "$1" || return
}
