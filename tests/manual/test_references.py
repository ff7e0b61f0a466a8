"""What the manual points to is there."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from manual.pages import PAGES, ROOT, spans_of, tokens_of


def links_of(page):
    """The file and the anchor of each relative link and image."""
    addresses = [urlsplit(span.attrs[key]) for span in spans_of(page) for key in ("href", "src") if key in span.attrs]
    here = ROOT / page
    return [
        ((here.parent / unquote(address.path)).resolve() if address.path else here.resolve(), unquote(address.fragment))
        for address in addresses
        if not address.scheme
    ]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = [text for opening, text in pairwise(tokens_of(page)) if opening.type == "heading_open"]
    texts = ["".join(span.content for span in heading.children) for heading in headings]
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links_of("README.md")}
    assert [page for page in PAGES[1:] if (ROOT / page).resolve() not in listed] == []


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in links_of(page)}
    assert [picture.name for picture in ROOT.glob("docs/images/*") if picture.resolve() not in shown] == []


def test_the_page_of_verification_names_real_tests():
    sources = "".join(
        file.read_text() for kind in ("*_test.cpp", "test_*.py") for file in ROOT.glob(f"tests/**/{kind}")
    )
    real = {".".join(name) for name in re.findall(r"TEST(?:_[FP])?\((\w+), (\w+)\)", sources)}
    real |= set(re.findall(r"def (test_\w+)", sources))
    code = [span.content for span in spans_of("docs/verification.md") if span.type == "code_inline"]
    named = {name for name in code if re.fullmatch(r"[A-Z]\w+\.[A-Z]\w+|test_\w+", name)}
    assert named and named - real == set()
