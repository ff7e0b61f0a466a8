"""The TOML that the manual shows is valid, also where it names files that only its reader has."""

import json
import tomllib

import jsonschema
import pytest

from manual.pages import PAGES, tokens_of

BLOCKS = {
    f"{page}:{token.map[0] + 1}": token.content
    for page in PAGES
    for token in tokens_of(page)
    if token.info.startswith("toml")
}


@pytest.mark.parametrize("place", BLOCKS)
def test_a_block_parses_and_a_whole_case_fits_its_schema(vivace, place):
    table = tomllib.loads(BLOCKS[place])
    assert table
    if "model" in table:
        jsonschema.validate(table, json.loads(vivace("schema", table["model"]).out))
