"""SQL's functions and procedures."""

from support.changes import changes
from support.fixtures import places, project
from support.frameworks import check_keys

PROJECT = """
    #- schema.sql
    CREATE OR REPLACE FUNCTION shop.net_price(gross numeric) RETURNS numeric AS $$
      SELECT gross / 1.23  -- net_price(1)
    $$ LANGUAGE sql;
    CREATE PROCEDURE [dbo].[CloseDay] AS
      SELECT NET_PRICE(1);  #=> ~net_price
    #- jobs.sql
    EXEC dbo.CloseDay;  #=> ~CloseDay
    DROP FUNCTION IF EXISTS net_price(numeric);  #=> nothing
    SELECT 'net_price(1)', count(1);  #=> nothing
    #- app.py
    QUERY = "SELECT net_price(%s)"  #=> ~net_price
"""


def test_calls_in_files_and_strings_are_inferred():
    check_keys(PROJECT)


def test_an_outline_lists_them():
    with project({"a.sql": "CREATE TABLE t (a INT);\nCREATE FUNCTION @s@.f() AS '';\n"}) as graph:
        assert [each.symbol for each in graph.outline("a.sql").symbols] == ["t", "t.a", "f"]
        assert "only tables, columns, views, routines" in graph.outline("a.sql").notes[0]
        assert [each.symbol for each in graph.find("t*").symbols] == ["t", "t.a"]
        assert graph.callers("f").mentions == []


def test_a_renamed_routine_is_no_finding_and_no_all_clear():
    files = {"a.sql": "CREATE FUNCTION net_price() AS '';\n", "b.sql": "SELECT net_price();\n"}
    with changes(files) as impact:
        found = impact("FUNCTION net_price => FUNCTION net")
    assert (found.breakages, places(found.unconfirmed)) == ([], ["b.sql:1"])
    assert "only likely to mean it" in found.unconfirmed[0].reason
    assert [each.path for each in found.unanalysed] == ["a.sql"]
