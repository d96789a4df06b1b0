"""The quick ways to a request's key give what the general one does."""

from hypothesis import example, given
from hypothesis import strategies as st

from ownbench.core import likeness
from ownbench.core.masking.context import is_reference
from ownbench.core.masking.personal import anonymous

WORDS = """
    Where is my card? I'll sooo III it. Hi, thanks! please basic QWxhZGRpbjpvcGVuU2VzYW1l security
    answer Rexford pin four eight two one 0501234567 5 mW C++ بطاقة أين؟ شكرا ـ ـ? رمز واحد خمسة
""".split()


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
@example("my pin is four eight two one")
@example("my security answer is Rexford")
@example("Hi, where is my card? thanks!")
@example("call 0501234567 sooo")
def test_a_key_made_word_by_word_is_that_of_the_whole_text(text):
    assert likeness.request_key([("user", text)]) == likeness._text_key(anonymous(text))


def test_a_lone_system_message_is_no_part_of_a_key():
    assert likeness.request_key([("system", "Be brief")]) == ""


def test_an_order_is_known_in_any_case():
    assert all(
        map(is_reference, ["ORDER No. ", "Sipariş İnvoice #", "\u0131nvoice ", "رقم الطلب "])
    )
