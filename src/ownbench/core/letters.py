"""The letters that name choices."""

from string import ascii_uppercase

from ownbench.core.text import fold

LATIN = tuple(ascii_uppercase)
# In abjad order, as Arabic exams use them.
ARABIC = tuple("أ ب ج د هـ و ز ح ط ي ك ل م ن س ع ف ص ق ر ش ت ث خ ذ ض".split())
POSITIONS = {fold(letter): n for each in (LATIN, ARABIC) for n, letter in enumerate(each)}
"""Of each folded letter in its alphabet."""
