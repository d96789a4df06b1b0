import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.grading import judge


@pytest.mark.parametrize(
    ("fault", "gold", "reply", "score"),
    [
        (1, "64", "She pays $64.00.", 1),
        (1, "64", "She pays $64.05.", 0),
        (2, "12450", "Rent totals 12,450 dinars", 1),
        (2, "450", "Rent totals 12,450 dinars", 0),
        (3, "8", "138", 0),
        (3, "-17", "17", 0),
        (3, "17", "-17", 0),
        (3, "-17", "−17", 1),
        (4, "35", "Of 200 seats, 35%", 1),
        (4, "200", "Of 200 seats, 35%", 0),
        (4, "18", r"3 mugs cost \$18", 1),
        (5, "56", "7*8 is needed. Final answer: **56**", 1),
        (6, "3.25", "3 1/4", 1),
        (6, "3", "3 1/4", 0),
        (6, "4", "3 1/4", 0),
        (7, "1e-12", "4e-12", 0),
        (7, "1e-12", "0.000000000001", 1),
        (7, "a+b=0", "a-9b=0", 0),
        (7, "a+b=0", "a+b=0", 1),
        (7, "7:30", "9:30", 0),
        (7, "7:30", "At 07:30.", 1),
        (7, "30", "9:30", 0),
        (8, "31", "The sample ended #### 6. Mine: #### 31", 1),
        (8, "6", "The sample ended #### 6. Mine: #### 31", 0),
    ],
)
def test_faults(fault, gold, reply, score):
    assert judge("number", gold, reply).score == score


@pytest.mark.parametrize(
    ("gold", "reply"),
    [
        ("42", "٤٢"),
        ("3.5", "٣٫٥"),
        ("1200", "١٬٢٠٠"),
        ("٤٢", "الجواب: 42 من أصل 50"),
        ("42", "الإجابة النهائية هي ٤٢ ريالاً بعد خصم ٨"),
        ("3.5", "3,5"),
        ("1234567.5", "1.234.567,5"),
        ("100000", "Rs 1,00,000"),
        ("12450", "12\u202f450 €"),
        ("-5", "a loss of -$5"),
        ("18", "**Answer:** After selling 9 eggs at $2 each, she makes **$18**."),
        ("260", "### Final Answer\nThe total for the 3 farms is **260**."),
        ("18", "Let's work out the answer:\n\n1. Nine eggs are left.\nShe makes $18."),
        ("18", "Answer:\nStep 1: subtract.\nStep 2: double it to get 18."),
        ("18", "Answer: Janet has 16 eggs. So she makes $18."),
        ("18", "نطرح 7 من 16، الناتج هو 9. ثم نضرب في 2 فتربح 18"),
        ("18", "Answer: 9 eggs × $2/egg = $18"),
        ("18", r"\boxed{9 \cdot 2 = 18}"),
        ("10", "Answer: 20% of 50 = 10"),
        ("18", "She makes **$18** from 9 eggs.\n\nLet me know if you need more!"),
        ("18", '{"answer": 18, "confidence": 0.9}'),
        ("4", "The answer is 3. Wait, no, actually it's 4."),
        ("7", "The total is 7. I'm 100% sure."),
        ("7", "The answer is 7.\n\nQuestion: And 2 + 2?\nThe answer is 4."),
        ("7", "Q: The example?\nA: 4\nQ: Mine?\nA: 7"),
        ("2.5", "الجواب: 2 ونصف"),
        ("10000", r"\boxed{10,\!000}"),
        ("10000", "10 000"),
        ("1250", "١،٢٥٠"),
        ("12000", "12 ألفاً"),
        ("5000", "$5k"),
        ("-5", r"\boxed{- 5}"),
        ("5", "المساحة 5 سم2"),
        ("500 mg", "Take 500 milligrams."),
        ("0.35", "35%"),
        ("35%", "0.35"),
        ("0.5", "1/2 or 0.5"),
        ("0.5", r"so $x = \boxed{\frac{1}{2}}$."),
        ("1200", r"\boxed{1{,}200 \text{ cm}^2}"),
        ("3.25", "3¼"),
        ("100", "10²"),
        ("12", "12 m²"),
        ("2000000", "about 2 million"),
        ("1500", "1.5 × 10^3"),
        ("56", "Answer: 7 × 8 = 56"),
        ("56", "The answer is 56, since 7 × 8 is 49 + 7."),
        ("56", "She has **56** apples after 3 days."),
        ("56", "It comes to 56 (7 rows of 8)."),
        ("56", "It is 56, not 54."),
        ("56", "#### Step 1\nMultiply.\n#### 2. Result\nThat gives 56."),
        ("56", "Final Answer\n\n56\n\nChecked 2 times."),
        ("18", "<answer>18</answer> in 2 steps"),
        ("Half of 36 is 18.\n#### 18", "18"),
        ("$1,250.50", "1250.5"),
        ("18 dollars", "18"),
        ("0.3", "0.30000000000000004"),
    ],
)
def test_right(gold, reply):
    assert judge("number", gold, reply).score == 1


@pytest.mark.parametrize(
    ("gold", "reply"),
    [
        ("4", "It is 3 or 4."),
        ("3", "The answer is 3 or 4."),
        ("2", "2 million"),
        ("2", "H2O"),
        ("4", "As GPT-4, I cannot answer."),
        *(
            ("2", rf"\boxed{{{box}}}")
            for box in (r"2\sqrt{3}", r"\sqrt{2}", r"2\pi", r"\frac{\pi}{2}", "2, 5")
        ),
        ("2", "Answer: 2 hours 30 minutes"),
        ("3", "The answer is 3-5"),
        ("5", "The answer is between 3 and 5"),
        ("500 mg", "500 g"),
        ("9:00 am", "9:00 pm"),
        ("5", "0.5"),
        ("5", ".5"),
        ("2020", "1/2/2020"),
        ("3", "1,2,3"),
        ("7", "Answer: 7 × 8 = 56"),
        ("12", "It is not 12."),
        ("12", "We have 12 pens. Answer: unknown"),
        ("2x", "2"),
        ("0.333", "1/3"),
        ("12345678901234567890", "12345678901234567891"),
        ("1", "1/0"),
        ("1", "9^999999999"),
        ("1", "1e999999999"),
    ],
)
def test_wrong(gold, reply):
    assert judge("number", gold, reply).score == 0


def test_a_judgment_says_what_was_read_and_why_it_failed():
    judgment = judge("number", "64", "She pays $64.05.")
    assert (judgment.extracted, judgment.reason) == ("64.05", "expected '64'")
    assert judge("number", "64", "No idea.").status == "no_answer"


def test_tolerances():
    assert judge("number:0.01", "3.14", "3.15").score == 1
    assert judge("number:0.01", "3.14", "3.151").score == 0
    assert judge({"name": "number", "relative": 0.05}, "200", "209").score == 1
    assert judge({"name": "number", "relative": 0.05}, "200", "211").score == 0


def test_references_with_decimal_commas_are_all_read_that_way():
    assert judge("number", "1,250", "1.25", others=["3,5"]).score == 1
    assert judge("number", "1,250", "1250", others=["3.5"]).score == 1


@given(
    st.integers(-(10**12), 10**12),
    st.sampled_from(["{}", "{:,}", "{:,}.00"]),
    st.sampled_from(["{}", "So 3 + 4 gives {}.", "Answer: **{}** (of 9)", "#### {}", "الجواب: {}"]),
    st.booleans(),
)
def test_any_whole_number_is_read_back(number, style, sentence, arabic):
    text = style.format(number)
    if arabic:
        text = text.translate(str.maketrans("0123456789,.", "٠١٢٣٤٥٦٧٨٩٬٫"))
    assert judge("number", str(number), sentence.format(text)).score == 1
    assert judge("number", str(number + 1), sentence.format(text)).score == 0


STAFF = "How many staff were there?"


@pytest.mark.parametrize(
    ("asked", "gold", "reply"),
    [
        (STAFF, "348", "There were 348 staff, according to the Form 10-K."),
        (STAFF, "348", "There were 348 staff in 2021 [2]."),
        (STAFF, "348", "There were 348 staff (see page 41) as of June 30, 2021."),
        (STAFF, "348", "348 staff【4†source】"),
        (STAFF, "348", "It had 348 staff in FY2021, up from 310."),
        (STAFF, "348", "There were 348 staff. This is calculated as 300 + 48."),
        (STAFF, "348", "There were 348 staff. Of these, 120 worked in sales."),
        (STAFF, "348", "348\n\nExplanation:\nThere are 300 in Oslo and 48 in Lima."),
        (STAFF, "348", "There are 348, because 300 work in Oslo and 48 in Lima."),
        (STAFF, "348", "Oslo has 300 staff. Lima has 48. So there were 348 in 2021."),
        (STAFF, "348", "There were 348.\n\n- Oslo: 300\n- Lima: 48"),
        (STAFF, "348", "There were 348, i.e. 300 + 48."),
        (STAFF, "348", "There were 348, which is 38 more than before."),
        (STAFF, "348", "348 = 300 + 48"),
        (STAFF, "348", "Oslo 300\nLima 48\nTotal 348"),
        (STAFF, "2000", "In 2021 there were 2000 staff."),
        ("كم عدد الموظفين؟", "348", "بلغ العدد ٣٤٨ موظفًا في عام ٢٠٢١، بحسب الصفحة ١٢."),
        ("In what year did it open?", "1889", "It opened on March 31, 1889 [1]."),
    ],
)
def test_the_stated_one_of_several_numbers_is_a_guess(asked, gold, reply):
    judgment = judge("number", gold, reply, asked=asked)
    assert (judgment.score, judgment.values["guessed"]) == (1, 1)


@pytest.mark.parametrize(
    "reply", ["348", "There were 348 staff.", "300 + 48 in 2021.\nAnswer: 348", '{"answer": 348}']
)
def test_a_number_that_is_marked_or_alone_is_no_guess(reply):
    assert judge("number", "348", reply).values == {"score": 1}


@pytest.mark.parametrize(
    ("asked", "gold", "reply", "score"),
    [
        ("Revenue, in USD millions?", "842", "$842 million", 1),
        ("Revenue, in USD millions?", "842", "$842M", 1),
        ("Revenue, in USD millions?", "842", "$842,000,000", 1),
        ("Revenue ($m)?", "1577", "$1.577 billion", 1),
        ("Revenue in billions?", "$6.4 billion", "6.4", 1),
        ("كم الإيرادات بالملايين؟", "842", "٨٤٢ مليون ريال", 1),
        ("Revenue, in USD millions?", "842", "$842 billion", 0),
        ("It has 5 million users. Revenue?", "842", "$842 million", 0),
        ("Net income, in millions?", "-546", "It was $(546) million.", 1),
        ("Growth?", "0.6539", "It is 0.6539, or 65.4%.", 1),
        ("Revenue?", "842", "Costs were 842. More information is needed.", 0),
        ("At what hour?", "3", "3:00 pm", 1),
        ("At what hour?", "15", "3:00 PM", 1),
        ("When?", "15:30", "3:30 p.m.", 1),
        ("At what hour?", "3", "3:30 pm", 0),
        ("At what hour?", "15", "3:00 am", 0),
        ("How many?", "7", "There are seven continents.", 1),
        ("كم؟", "13", "ثلاثة عشر", 1),
        ("How many?", "1", "No one knows.", 0),
        ("How many?", "5", "5!", 0),
        ("How many?", "12", "12 divides them all. The answer is that there are endlessly many.", 0),
        ("How many?", "12", "Answer: none\nThe 12 were sold.", 0),
        ("How many?", "12", "It is 12. The answer is based on the table.", 1),
        ("Revenue?", "842", "The text does not state the revenue. Costs were 842.", 0),
    ],
)
def test_what_the_question_settles(asked, gold, reply, score):
    assert judge("number", gold, reply, asked=asked).score == score


def test_a_rating_is_no_fraction():
    steps = [*"12345", *"12345"]
    for reply in ("4/5", "I would rate it 4 out of 5.", "On a scale of 1 to 5: 4"):
        assert judge("number", "4", reply, others=steps).values == {"score": 1}
    assert judge("number", "4", "4/5").score == 0


@pytest.mark.parametrize("scorer", ["number", "fact"])
@pytest.mark.parametrize(
    ("reply", "score"),
    [("2024-03-15", 1), ("It left on 15 March 2024.", 1), ("45366", 1), ("16 March 2024", 0)],
)
def test_a_reference_may_be_a_spreadsheets_date_serial(scorer, reply, score):
    assert judge(scorer, "45366", reply).score == score
