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
        ("0551234567,0559876543/0501112222", "[PHONE],[PHONE]/[PHONE]"),
        ("4111111111111111,5500005555555559", "[CARD],[CARD]"),
        ("card4111111111111111 tel0551234567", "card[CARD] tel[PHONE]"),
        ("IBANSA0380000000608010167519", "IBAN[IBAN]"),
        ("josé@münchen.example أحمد@مثال.اختبار", "[EMAIL] [EMAIL]"),
        ("api key 9f8e7d6c5b4a3928, my password is hunter2", "api key [KEY], my password is [KEY]"),
        ("كلمة السر: Abc12345x", "كلمة السر: [KEY]"),
        ("55123456 هذا رقمي", "[PHONE] هذا رقمي"),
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
        "the hotel charged 1500000 IDR, tell me why 1000000 was taken",
        "I called about order 12345678 and invoice 00012345",
        "balance +1 250 000.00 on 01 02 2024 10",
        "years 2021 2022 2023 2024, amounts 100 200 3000",
        "monkey 123456 and code AB0123456789",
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
