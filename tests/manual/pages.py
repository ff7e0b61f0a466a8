"""The manual's pages, parsed."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text())


def spans_of(page):
    """The links, images, code spans and text within its paragraphs and tables."""
    return [child for token in tokens_of(page) for child in token.children or []]
