import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownbench.core.likeness import canonical
from ownbench.core.personal import mask


def kinds(text):
    return re.sub(r"_[0-9a-f]{4}\]", "]", mask(text))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to a.b+c@mail.example.com.", "Write to [EMAIL]."),
        ("بريدي هوname@example.org شكرا", "بريدي هو[EMAIL] شكرا"),
        ("+971 50 123 4567 or (202) 555-0143", "[PHONE] or [PHONE]"),
        ("رقمي ٠٥٠١٢٣٤٥٦٧ للتواصل", "رقمي [PHONE] للتواصل"),
        ("جوالي ٥٥١٢٣٤٥٦", "جوالي [PHONE]"),
        ("use 966501234567", "use [PHONE]"),
        ("06.12.34.56.78", "[PHONE]"),
        ("card 4111 1111 1111 1111 12 28", "card [CARD] 12 28"),
        ("378282246310005, thanks", "[CARD], thanks"),
        ("٤١١١-١١١١-١١١١-١١١١", "[CARD]"),
        ("to GB82 WEST 1234 5698 7654 32 today", "to [IBAN] today"),
        ("SA٠٣٨٠٠٠٠٠٠٠٦٠٨٠١٠١٦٧٥١٩", "[IBAN]"),
        ("key sk-proj-abcdefghijklmnop1234 fails", "key [KEY] fails"),
        ("password: hunter2hunter.", "password: [KEY]."),
    ],
)
def test_masked(text, masked):
    assert kinds(text) == masked
    assert canonical(mask(text)) == canonical(text)


@pytest.mark.parametrize(
    "text",
    [
        "order 123456 on 01-02-2026 at 10:30",
        "2026-01-02 10 items",
        "I paid 1,250,000.50 for order 88231974",
        "0.123456789",
        "my key is broken and the token expired",
        "meet @ 5",
    ],
)
def test_left_alone(text):
    assert mask(text) == text


def test_placeholders_are_stable_and_counted():
    found = Counter()
    same = {mask(text, found) for text in ("+971501234567", "050 123 4567", "٠٥٠١٢٣٤٥٦٧")}
    assert (len(same), found) == (1, {"PHONE": 3})
    assert mask("a@example.com") == mask("A@Example.com") != mask("b@example.com")


@given(
    st.lists(
        st.sampled_from([*"0159٥ +-(@.x", "a@example.com", "0501234567", "call ", "key="]),
        max_size=14,
    ).map("".join)
)
def test_a_request_is_known_before_and_after_masking(text):
    assert canonical(mask(text)) == canonical(text)
