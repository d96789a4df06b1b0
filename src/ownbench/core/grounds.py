"""How far a scorer's grades can be relied on."""

from typing import Literal

Grounds = Literal["sure", "stand-in", "shared words"]
"""Code is `sure` of a label, a marked number, a schema or a test. On free text, a scorer is a
`stand-in` for a person. `shared words` cannot tell a true answer from a false one at all."""

GUESSED = "guessed"
"""The key in a judgment's values by which a sure scorer says that it had to guess which part of
this reply is the answer."""

STRAY = "stray"
"""The key by which a judgment says that the reply is a word or two that is no label."""
