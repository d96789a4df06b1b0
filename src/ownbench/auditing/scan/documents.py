"""What a corpus is made of."""

from typing import NamedTuple


class Document(NamedTuple):
    """A record, a page or a stretch of a text file.

    `source` is the file as the user named it, and `place` is where in it: 'line 12', 'page 3'.
    """

    source: str
    place: str
    text: str
