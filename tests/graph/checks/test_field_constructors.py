"""Calls of the constructors that are written from a class's fields."""

from support.changes import check_table


def test_dataclasses_take_the_fields_of_their_bases():
    check_table(
        """
        #- lib.py
        from dataclasses import KW_ONLY, dataclass, field
        from typing import NamedTuple
        @dataclass
        class Base:
            key: int
            cache: dict = field(init=False)
        @dataclass(kw_only=True)
        class Item(Base):
            tags: list = field(default_factory=list)
            size: int = 0
        class Pair(NamedTuple):
            left: int
        #- run.py
        from lib import Item, Pair
        Item(key=1, size=2)
        Pair(left=1)
        """,
        ("key: int => code: int", "signature run.py:2"),
        ("field(default_factory=list) => field(repr=False)", "signature run.py:2"),
        ("key: int => key: int\n    _: KW_ONLY\n    more: int = 0", ""),
        ("cache: dict => memo: dict", ""),
        ("left: int => left: int\n    right: int", "signature run.py:3"),
    )


def test_a_pydantic_model_needs_its_required_fields():
    check_table(
        """
        #- lib.py
        from typing import Annotated
        from pydantic import BaseModel, ConfigDict, Field, model_validator
        class Base(BaseModel):
            name: str
        class Contact(Base):
            phone: str = Field(..., min_length=1)
        #- run.py
        import pytest
        from lib import Contact
        Contact(name="a", phone="1")
        with pytest.raises(ValueError):
            Contact(name="a", phone="")
        """,
        ("name: str => name: str\n    age: int", "signature run.py:3; [expected-failure] run.py:5"),
        ("name: str => name: str\n    age: Annotated[int, Field(default=1)]", ""),
        ("phone: str = Field(..., => mobile: str = Field(alias='phone',", ""),
        (
            "name: str => name: str = Field(alias='n')\n"
            "    model_config = ConfigDict(populate_by_name=True)",
            "",
        ),
        (
            "name: str => name: str\n    age: int\n"
            "    @model_validator(mode='before')\n    def fill(cls, data): ...",
            "",
        ),
    )
