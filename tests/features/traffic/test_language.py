"""Run with `pytest -s` to print the figures in docs/sampling.md."""

import json
import subprocess
import sys
import time
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownbench.features.traffic.language import detect


@pytest.mark.parametrize(
    ("text", "language", "script"),
    [
        ("Why was my card declined?", "English", "Latin"),
        ("I can’t pay at the café 😀", "English", "Latin"),
        ("My 2FA code for the mp3 shop came on the 3rd at 5pm, ref a3f9c", "English", "Latin"),
        ("Send it to Ana in Las Vegas please", "English", "Latin"),
        ("What is the value of π in this formula?", "English", "Latin"),
        ("Bonjour, je n'ai pas reçu ma carte", "French", "Latin"),
        ("Hola, necesito ayuda con mi tarjeta", "Spanish", "Latin"),
        ("Não consigo acessar a minha conta", "Portuguese", "Latin"),
        ("Meine Karte wurde gesperrt, was kann ich tun?", "German", "Latin"),
        ("Ik wil mijn wachtwoord wijzigen, hoe doe ik dat?", "Dutch", "Latin"),
        ("Kartım çalışmıyor, ne yapmalıyım?", "Turkish", "Latin"),
        ("Nie mogę zalogować się do mojego konta", "Polish", "Latin"),
        ("Nataka kujua salio la akaunti yangu ya benki", "Swahili", "Latin"),
        ("أين بطاقتي؟", "Arabic", "Arabic"),
        ("عايز اعرف الفلوس راحت فين", "Arabic", "Arabic"),
        ("شلون اگدر احول فلوس؟ چان عندي رصيد", "Arabic", "Arabic"),
        ("ﺃﻳﻦ ﺑﻄﺎﻗﺘﻲ", "Arabic", "Arabic"),
        ("بطاقتی لا تعمل فی ماکینة الصراف", "Arabic", "Arabic"),
        ("mera card kaam nahi kar raha hai", "Hindi", "Latin"),
        ("کارت من کار نمی‌کند، لطفا کمک کنید", "Persian", "Arabic"),
        ("میرا کارڈ کام نہیں کر رہا ہے", "Urdu", "Arabic"),
        ("ana 3ayez a3raf el feloos fein", "Arabizi", "Latin"),
        ("shu 3am bisir bi 7sebe", "Arabizi", "Latin"),
        ("Почему моя карта не работает?", "Russian", "Cyrillic"),
        ("मेरा कार्ड काम नहीं कर रहा है", "Hindi", "Devanagari"),
        ("我的Visa卡为什么不能用？", "Chinese", "Han"),
        ("カードが使えません", "Japanese", "Japanese"),
        ("카드가 작동하지 않아요", "Korean", "Hangul"),
        ("Visa", "unknown", "Latin"),
        ("ok", "unknown", "Latin"),
        ("asdf qwer zxcv", "unknown", "Latin"),
        ("", "unknown", "none"),
        ("١٢٣ 456 ؟! 👍", "unknown", "none"),
        ("https://example.com/help [EMAIL_ab12]", "unknown", "none"),
    ],
)
def test_one_language(text, language, script):
    assert detect(text) == (language, script, "no")


@pytest.mark.parametrize(
    "insert",
    [
        "Visa",
        "PIN",
        "Apple Pay",
        "google pay",
        "Western Union",
        "iPhone 15",
        "https://example.com/how-to/pay?with=card",
        "example.com/my/card",
        "first.last@example.com",
        "[EMAIL_ab12] [PHONE_0f3c]",
        "1,250.00 USD",
        "`card not found`",
    ],
)
def test_what_is_not_a_second_language(insert):
    assert detect(f"عندي مشكلة مع {insert} من أمس") == ("Arabic", "Arabic", "no")


@pytest.mark.parametrize(
    ("text", "language", "script"),
    [
        ("حاولت أدفع بالبطاقة وطلع لي payment was declined", "Arabic", "mixed"),
        ("عايز اعمل cancel للـorder بتاعي", "Arabic", "mixed"),
        ("I tried to pay but it failed, ممكن تساعدني", "English", "mixed"),
        ("salam khoya, 3andi mochkil avec la carte", "Arabizi", "Latin"),
        ("ana mesh 3aref why the transfer failed", "Arabizi", "Latin"),
        ("Hola, necesito ayuda, my card is not working", "English", "Latin"),
    ],
)
def test_code_switching(text, language, script):
    assert detect(text) == (language, script, "yes")


@given(st.text(st.characters(), max_size=80))
def test_any_text_gets_an_answer(text):
    found = detect(text)
    assert found.language
    assert found.script
    assert found.code_switched in ("yes", "no")


@pytest.mark.parametrize("unit", ["a", "a3", "a.", "<a", "[A", "`", "_", "ب", "\ud800"])
def test_only_the_start_of_a_long_text_is_read(unit):
    start = "/" + unit * 1000
    assert detect(start + " где мой заказ" * 100_000) == detect(start)


def test_plain_requests_do_not_load_the_model():
    code = (
        "import sys; from ownbench.features.traffic.language import detect;"
        "detect('Where is my card?'); detect('\\u0623\\u064a\\u0646');"
        "assert 'py3langid' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def measure(name, texts):
    detect("load the model: zażółć gęślą jaźń")
    start = time.process_time()
    found = [detect(text) for text in texts]
    each = (time.process_time() - start) / len(texts) * 1e6
    counts = Counter(one.language for one in found)
    shares = Counter({language: number / len(found) for language, number in counts.items()})
    switched = sum(one.code_switched == "yes" for one in found) / len(found)
    top = ", ".join(f"{language} {share:.2%}" for language, share in shares.most_common(4))
    print(f"\n{name}: {len(found)} rows, {top}; switched {switched:.2%}; {each:.0f} µs each")
    return shares, switched


@pytest.mark.parametrize(
    ("path", "language", "least"),
    [
        ("traffic/banking77/train.csv", "English", 0.99),
        ("traffic/clinc150/queries.csv.gz", "English", 0.97),
        ("traffic/arbanking77/test.csv.gz", "Arabic", 0.99),
        ("arabic/sib200_arabic.csv.gz", "Arabic", 0.99),
        ("arabic/tatoeba_egyptian_msa.csv", "Arabic", 0.99),
    ],
)
def test_public_data_in_one_language(shared_data, path, language, least):
    shares, switched = measure(path, pl.read_csv(shared_data / path)["text"].to_list())
    assert shares[language] >= least
    assert shares[language] + shares["unknown"] >= 0.995
    assert switched < 0.01


def test_algerian_arabizi(shared_data):
    lines = (shared_data / "arabic/narabizi_code_switched.jsonl").read_text("utf-8").splitlines()
    texts = {True: [], False: []}
    for row in map(json.loads, lines):
        languages = set(row["token_languages"])
        if languages & {"ar_dz", "ar_msa", "msa"}:
            texts[bool(languages & {"fr", "en"})].append(row["text"])
    mixed, caught = measure("Arabizi with French or English", texts[True])
    alone, false_alarms = measure("Arabizi alone", texts[False])
    assert min(mixed["Arabizi"], alone["Arabizi"]) > 0.6
    assert caught > 0.35
    assert false_alarms < 0.15
