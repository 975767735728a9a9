#!/bin/sh

test_description='a database that Django sets up; t/judge/library-cases has the rules'

. ./test-lib.sh

if ! python3 -c 'import pytest_django' 2>/dev/null; then
	skip_all='needs pytest-django'
	test_done
fi

migration=shop/migrations/0001_initial.py

test_expect_success 'the tests cannot tell that their database is read' '
	new_repo shop &&
	printf "[pytest]\npythonpath = .\naddopts = -p pytest_django.plugin -W error\n" >pytest.ini &&
	echo "DJANGO_SETTINGS_MODULE = settings" >>pytest.ini &&
	write settings.py <<-\EOF &&
		INSTALLED_APPS = ["shop"]
		DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
	EOF
	write shop/migrations/__init__.py </dev/null &&
	write shop/models.py </dev/null &&
	write $migration <<-\EOF &&
		import os
		from django.db import migrations
		class Migration(migrations.Migration):
		    operations = [migrations.RunSQL([
		        "create table notes (a)", "create table rates (a)", "insert into rates values (19)",
		        "create table %s (a)" % os.environ.get("TENANT", "tenant")])]
	EOF
	write test_shop.py <<-\EOF &&
		import os, sqlite3
		from django.db import connection
		def rows(table): return connection.cursor().execute("select * from " + table).fetchall()
		def test_notes(db): assert not rows("notes")
		def test_rates(db): assert rows("rates") == [(19,)]
		def test_tenant(db): assert not rows(os.environ.get("TENANT", "tenant"))
		heard = []
		def test_listens(transactional_db):
		    connection.cursor().execute("insert into notes values (1)")
		    connection.connection.set_trace_callback(heard.append)
		def test_heard_nothing():
		    assert not [text for text in heard if "quote(" in text]
		    assert str(sqlite3.Cursor.execute).startswith("<method")
	EOF
	commit_all && git tia record && selects
'

test_expect_success 'select names each user of a set-up that has changed' '
	sed -i "/^heard/,\$d" test_shop.py && commit_all && git tia record &&
	swap $migration 19 20 &&
	selects test_shop.py::test_notes test_shop.py::test_rates test_shop.py::test_tenant &&
	git tia explain test_shop.py::test_tenant >../out && grep "database may differ" ../out
'

test_expect_success 'a commit keeps the doubt, and pre-push runs the users of the table' '
	git init -q --bare ../remote && git remote add origin ../remote && git tia install &&
	commit_all &&
	selects test_shop.py::test_notes test_shop.py::test_rates test_shop.py::test_tenant &&
	test_must_fail git push origin HEAD >../out 2>&1 &&
	grep "the database differs; running again" ../out &&
	grep "1  more, such as test_shop.py::test_rates: $migration" ../out &&
	grep "1 failed, 1 passed, 1 deselected" ../out
'

test_expect_success 'a set-up that makes the same tables costs one test, once' '
	swap $migration "values (20)" "values (19 + 0)" && git tia run &&
	swap $migration "19 + 0" "18 + 1" && git tia run >../out 2>&1 &&
	grep "1 passed, 2 deselected" ../out && ! grep "running again" ../out && selects
'

test_expect_success 'a note does not show a table that a private input has named' '
	commit_all && TENANT=acme_secret && export TENANT && git tia record &&
	git notes --ref tia/default list HEAD >../blob && git cat-file blob "$(cat ../blob)" >../note &&
	grep -aq 0001_initial ../note && ! grep -a cme_secret ../note &&
	swap $migration "18 + 1" "17 + 2" && git tia run >../out 2>&1 &&
	grep "1 passed, 2 deselected" ../out && ! grep "running again" ../out
'

python3 -c 'import asyncpg, psycopg, psycopg2, sqlalchemy' 2>/dev/null &&
	ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 && test_set_prereq POSTGRES

test_expect_success POSTGRES 'each driver of PostgreSQL; `make check-postgres` has all cases' '
	"$TIA_SOURCE_DIR/t/with-postgres" "$TIA_SOURCE_DIR/t/judge/run-cases" \
		--cases "$TIA_SOURCE_DIR/t/judge/library-cases" \
		"models/(trigger|set-up-for-each-test|rows-that-a-test-newly-leaves)"
'

test_expect_success POSTGRES 'a database that was migrated before pytest is compared, and kept private' '
	new_repo migrated && write db.py <<-\EOF &&
		import os, psycopg
		def sql(text):
		    with psycopg.connect(host="127.0.0.1", port=os.environ["JUDGE_POSTGRES"], user="judge", dbname="postgres") as db:
		        db.execute(text)
	EOF
	write test_db.py <<-\EOF &&
		from db import sql
		def test_notes(): sql("select from notes")
		def test_again(): sql("select from notes")
		def test_books(): sql("select title from books")
	EOF
	commit_all && write ../script <<-\EOF &&
		migrate() { python3 -Bc "import db; db.sql(\"$1\")"; }
		migrate "create table notes (); create table books (title text); create table acme_secret ()"
		git tia record
		migrate "alter table books drop title" && echo dropped >migration.sql
		git tia run >../out 2>&1 || :
	EOF
	"$TIA_SOURCE_DIR/t/with-postgres" sh -e ../script &&
	grep "1 failed, 1 passed, 1 deselected" ../out &&
	git cat-file blob "$(git notes --ref tia/default list HEAD)" >../note &&
	grep -aq test_db.py ../note && ! grep -a cme_secret ../note
'

test_expect_success POSTGRES 'such a database is followed however it is used, and so is a second one' '
	new_repo found && write db.py <<-\EOF &&
		import os, psycopg
		def sql(text, name="postgres"):
		    port = os.environ["JUDGE_POSTGRES"]
		    with psycopg.connect(host="127.0.0.1", port=port, user="judge", dbname=name, autocommit=True) as db:
		        return db.execute(text).rowcount
	EOF
	write test_db.py <<-\EOF &&
		from db import sql
		def test_makes(): sql("create temp table scratch ()")
		def test_calls(): sql("select tax()")
		def test_lists(): assert sql("select from pg_proc where proname = $$tax$$")
		def test_second(): sql("select title from books", "second")
		def test_spared_empty(): sql("select 1", "template1")
	EOF
	commit_all && write ../script <<-\EOF &&
		migrate() { python3 -Bc "import db, sys; db.sql(*sys.argv[1:])" "$@"; }
		migrate "create function tax() returns int return 1"
		migrate "create database second"
		migrate "create table books (title text)" second
		git tia record
		migrate "drop function tax; create table notes ()"
		migrate "alter table books drop title" second && echo dropped >migration.sql
		git tia run >../out 2>&1 || :
	EOF
	"$TIA_SOURCE_DIR/t/with-postgres" sh -e ../script &&
	tail -n 3 ../out | grep "3 failed.* deselected"
'

test_done
