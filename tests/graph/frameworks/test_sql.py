"""Tables and columns, from DDL to the queries in strings and files."""

from support.frameworks import check_changes, check_keys

PROJECT = """
    #- migrations/1_init.sql
    CREATE TABLE members (id INT, email TEXT, born DATE);
    CREATE TABLE visits (member_id INT, day DATE);
    -- +goose Down
    DROP TABLE members;
    #- migrations/2_fill.sql
    UPDATE members SET email = '';
    #- queries.sql
    SELECT born FROM members;  #=> members | members.born
    #- app.go
    package app
    var recent = `SELECT m.email
        FROM members m JOIN visits ON true
        WHERE day > $1 ` + more()  //=> visits.day
"""


def test_queries_use_columns():
    check_keys(PROJECT)


def test_a_migration_takes_a_column_away():
    def migration(text):
        return {"migrations/10_next.sql": text}

    rebuild = "CREATE TABLE m (%s); DROP TABLE members; ALTER TABLE m RENAME TO members"
    check_changes(
        PROJECT,
        (migration("ALTER TABLE members RENAME COLUMN email TO mail"), "removed app.go:2"),
        (migration("ALTER TABLE members DROP born"), "removed queries.sql:1"),
        (migration(rebuild % "id INT, EMAIL TEXT, born DATE"), ""),
        (
            migration("ALTER TABLE visits DROP day; ALTER TABLE members ADD day DATE"),
            "[other-provider] app.go:4",
        ),
        ("day DATE) => day DATE) WITH ? !", "[other-provider] app.go:3 app.go:4"),
    )


def test_a_table_that_code_creates():
    check_changes(
        """
        #- db.py
        import sqlite3
        def start(db):
            db.execute("CREATE TABLE notes (body TEXT)")
            db.execute("INSERT INTO notes (body) " "VALUES (%s)")
        def rebuild(db, ddl):
            db.execute(ddl.replace("create table users", "create table copy"))
            db.execute("SELECT * FROM users")
        """,
        ("(body TEXT) => (text TEXT)", "removed db.py:4"),
        ('"create table users" => pattern', ""),
    )


def test_a_query_may_expect_its_table_to_be_missing():
    check_changes(
        """
        #- migrations/1_init.sql
        CREATE TABLE account (id INT);
        #- probe.js
        try { db.query(`
          SELECT id FROM account`) } catch (e) { /* It is gone, as it should be. */ }
        try { db.query("SELECT id FROM account") } catch (e) { report(e) }
        #- probe.py
        try: db.execute("SELECT id FROM account")
        except OperationalError: log("gone")
        try: db.execute("SELECT id FROM account")
        except KeyError: pass
        try: pass
        except Exception: found = None
        finally: db.execute("SELECT id FROM account")
        #- probe.rb
        def old?
          db.execute("SELECT id FROM account")
        rescue
          false
        end
        #- Probe.java
        class Probe { boolean old() {
          try { db.execute("SELECT id FROM account"); } catch (SQLException e) { return false; }
        } }
        """,
        (
            {"migrations/2_drop.sql": "DROP TABLE account"},
            "removed probe.js:3 probe.py:3 probe.py:7; "
            "[caught-error] Probe.java:2 probe.js:2 probe.py:1 probe.rb:2",
        ),
    )


def test_a_possible_use_counts_beside_an_exact_one_on_its_line():
    check_changes(
        """
        #- schema.sql
        CREATE TABLE members (id INT, email TEXT);
        #- app.py
        def find(db, other):
            db.execute(f"SELECT email FROM members JOIN {other} ON true")
        """,
        ("email TEXT => mail TEXT", "[computed-key] app.py:2"),
    )
