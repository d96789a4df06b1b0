"""Replies in the manner of chat models, and how sure each reading is. They are model-written."""

import pytest
from support.grading import judge

import ownbench

QUEUES = ["billing", "shipping", "account"]
INTENTS = ["card_arrival", "change_pin", "exchange_rate"]
YES_NO, TRUE_FALSE = ["yes", "no"], ["True", "False"]
PLANETS = ["Mercury", "Venus", "Earth", "Mars"]
PRICES = ["$120", "$400", "$75", "$900"]
METALS = ["tin", "wool", "zinc", "salt"]
CAPEX = "What was FY2022 capital spending, in USD millions?"
GROWTH = "Revenue (in millions): 500, then 560.\nWhat was the growth?"
SURE, GUESS = False, True


def outcome(judgment):
    return judgment.score, "guessed" in judgment.values


@pytest.mark.parametrize(
    ("labels", "reply", "score", "guessed"),
    [
        (QUEUES, "## Result\n\n**Billing**\n\n### Why\n- **Shipping**: no parcel", 1, SURE),
        (QUEUES, "**Category**\nBilling\n\n**Reason**\nShipping is secondary.", 1, SURE),
        (QUEUES, "Billing.\n\nNote: if it were lost, the category would be shipping.", 1, SURE),
        (QUEUES, "The customer has a billing question. Please respond soon.", 1, SURE),
        (QUEUES, "**Analysis**\n\nThe ticket is about billing.", 1, SURE),
        (QUEUES, '{"predicted_label": "billing", "others": ["shipping"]}', 1, SURE),
        (QUEUES, "Despite the rude tone this is billing.", 1, SURE),
        (QUEUES, "Billing: no\nShipping: yes", 0, SURE),
        (QUEUES, "Billing wouldn't be right here.", 0, SURE),
        (QUEUES, "It shows no signs of billing.", 0, SURE),
        (QUEUES, "It is far from billing.", 0, SURE),
        (QUEUES, "billing or shipping", 0, SURE),
        (QUEUES, "I can't classify this without more detail, such as a billing date.", 0, SURE),
        (QUEUES, "While it mentions billing, this is really a complaint.", 0, GUESS),
        (QUEUES, "The category is complaints; billing words come up.", 0, GUESS),
        (QUEUES, "Billing: 0.1\nShipping: 0.9", 0, GUESS),
        (QUEUES, "Taking into account the fee, this goes to billing.", 0, GUESS),
        (QUEUES, "Complaint\n\nThey are unhappy with the billing policy.", 1, GUESS),
        (QUEUES, "This is a refund. They mention their billing address.", 1, GUESS),
        (QUEUES, "shipping\n\nTicket: charged twice\nCategory: billing", 1, GUESS),
        (INTENTS, "card\\_arrival", 1, SURE),
        (INTENTS, "CardArrival", 1, SURE),
        (QUEUES[::-1], "Accounts", 1, SURE),
        (INTENTS, "**top_intent**: card_arrival", 1, SURE),
        (INTENTS, "It's not card_lost, it's card_arrival.", 1, SURE),
        (INTENTS, "The intent is card_delivery, which is close to card_arrival.", 0, SURE),
        (INTENTS, "**card_delivery**\n\nThey ask about card arrival times.", 0, GUESS),
        (YES_NO, '{"answer": true}', 1, SURE),
        (YES_NO, "نعم، هذا صحيح.", 1, SURE),
        (YES_NO, '{"supported": false}', 0, SURE),
        (YES_NO, "I cannot tell.", 0, SURE),
        (YES_NO, "The claim is well supported.", 0, GUESS),
        (TRUE_FALSE, "This is only partially true.", 0, GUESS),
        (TRUE_FALSE[::-1], "That's not true.", 1, SURE),
    ],
)
def test_the_first_label(labels, reply, score, guessed):
    assert outcome(judge("label", labels[0], reply, others=labels)) == (score, guessed)


@pytest.mark.parametrize(
    ("choices", "reply", "score", "guessed"),
    [
        (PLANETS, "The answer is B. If you meant the nearest, the answer is A.", 1, SURE),
        (PLANETS, "B\n\nIf you meant the nearest, the answer would be A.", 1, SURE),
        (PLANETS, "If we go by surface heat, the answer is B.", 1, SURE),
        (PLANETS, "正确答案是B。A不对。", 1, SURE),
        (PLANETS, "La opción B es la correcta, no la A.", 1, SURE),
        (PLANETS, "**Option B** has the clouds; C and D have few.", 1, SURE),
        (PLANETS, '{"selected_option": "B", "eliminated": ["A", "C"]}', 1, SURE),
        (PLANETS, "A) Mercury - No\nB) Venus - Yes\nC) Earth - No\nD) Mars - No", 1, SURE),
        (PLANETS, "A) Too bare ❌\nB) Cloudy ✅\nC) Too mild ❌\nD) Too far ❌", 1, SURE),
        (PLANETS, "The answer is C. Wait, no, that is mild. It's B.", 1, GUESS),
        (PLANETS, "The answer is B. Wait, that's wrong. It's A.", 0, GUESS),
        (PLANETS, "I cannot answer without more context. B could be right.", 0, SURE),
        ((), "B: No", 1, SURE),
        (PRICES, "400", 1, SURE),
        (PRICES, "So the profit is 430 - 30 = 400.", 1, GUESS),
        (PRICES, "She sells 75 items for a profit of $400.", 1, SURE),
        (PRICES, "Costs are $400, so the profit is $30.", 0, GUESS),
        (PRICES, "I get $30, which doesn't match any of the options. Costs were $400.", 0, SURE),
    ],
)
def test_the_second_choice(choices, reply, score, guessed):
    assert outcome(judge("choice", "B", reply, choices=choices)) == (score, guessed)


@pytest.mark.parametrize(
    ("reply", "score", "guessed"),
    [
        ("A) tin ✅\nB) wool ❌\nC) zinc ✅\nD) salt ❌", 1, SURE),
        ("- [x] A\n- [ ] B\n- [x] C\n- [ ] D", 1, SURE),
        ("A. tin: Yes\nB. wool: No\nC. zinc: Yes\nD. salt: No", 1, SURE),
        ("A is correct. B is incorrect. C is correct.", 1, SURE),
        ('{"selected": ["A", "C"], "rejected": ["B", "D"]}', 1, SURE),
        ("A. tin shines\nB. wool is not a metal\nC. zinc shines\nD. salt is a compound", 0, GUESS),
        ("The answer is A and C. D is also correct.", 0, SURE),
        ("A, C, E", 0, SURE),
    ],
)
def test_a_set_of_choices(reply, score, guessed):
    assert outcome(judge("choice", "A,C", reply, choices=METALS)) == (score, guessed)


@pytest.mark.parametrize(
    ("asked", "reference", "reply", "score", "guessed"),
    [
        (CAPEX, "842", "It was 842. In 2020 it was 750.", 1, GUESS),
        ("How much was it?", "842", "It was 842. In 2020 it was 750.", 1, GUESS),
        (CAPEX, "842", "In 2021 it was 750. In 2022 it was 842.", 1, GUESS),
        (CAPEX, "842", "It was 750. In 2021 it was 842.", 0, GUESS),
        (CAPEX, "842", "It spent $842 million. This is a 12% increase.", 1, GUESS),
        (CAPEX, "842", "It spent $842 million across 40 countries.", 1, GUESS),
        (CAPEX, "842", "It totaled $842 million vs. $750 million.", 1, GUESS),
        (CAPEX, "842", "Es waren 842 Millionen Dollar im Jahr 2022.", 1, GUESS),
        (CAPEX, "842", '{"capex": 842, "page": 52}', 1, SURE),
        (CAPEX, "842", "More than $842 million.", 1, GUESS),
        (CAPEX, "842", "FY2021 spending was $842 million.", 1, GUESS),
        (CAPEX, "842", "Between $800 million and $842 million.", 0, SURE),
        (CAPEX, "842", "That isn't in the document. Rent was $842 million.", 0, SURE),
        (CAPEX, "842", "I can't tell without more data. Rent was $842 million.", 0, SURE),
        (CAPEX, "-45", "There was a net loss of $45 million.", 1, SURE),
        (CAPEX, "-45", "There was a gain of $45 million.", 0, SURE),
        (GROWTH, "12%", "It rose by $60 million. That is growth of 12%.", 1, GUESS),
        (GROWTH, "12%", "The growth was 12%, or $60 million.", 1, GUESS),
        ("In percent?", "12.5", "Income was $125M, giving a margin of 12.5%.", 1, GUESS),
        ("In percent?", "7.5", "15 / 200 = 0.075, or 7.5%", 1, SURE),
        ("How many users?", "1200000", "1.2M users", 1, SURE),
        ("How many users?", "1200000", "1.2bn", 0, SURE),
        ("How many users?", "0", "There are no users.", 1, GUESS),
        ("How many pens?", "84", "84. Each of the 7 boxes holds 12.", 1, GUESS),
        ("How many days?", "45", "It takes 45 days to finish all 3 phases.", 1, GUESS),
        ("How many days?", "45", "I'd need more details. Most take 45 days.", 0, SURE),
        ("How much?", "18", "She makes $18 by selling 9 eggs.", 1, GUESS),
        ("How much?", "18", "Answer: 18\n\nIf she sold 10, the answer would be 20.", 1, SURE),
        ("How much?", "18", "The answer is 18. Wait, that's wrong: she makes $26.", 0, GUESS),
        ("Where?", "Lima", "It was held in Lima.", 0, GUESS),
    ],
)
def test_a_number(asked, reference, reply, score, guessed):
    assert outcome(judge("number", reference, reply, asked=asked)) == (score, guessed)


@pytest.mark.parametrize(
    ("reply", "score"), [("Lima, Peru, South America", 1), ("Lima, Cusco, Arequipa", 0)]
)
def test_a_town_with_its_regions_is_one_answer(reply, score):
    assert judge("fact", "Lima", reply, asked="Which city hosted it?").score == score


@pytest.mark.parametrize("scorer", ["wer", "cer"])
@pytest.mark.parametrize(
    ("reference", "reply"),
    [
        ("good night", '{"text": " Good night.", "language": "en", "segments": []}'),
        ("good night", '```json\n{"transcript": "good night", "confidence": 0.9}\n```'),
        ("", '{"text": ""}'),
    ],
)
def test_a_transcript_comes_out_of_its_json(scorer, reference, reply):
    assert judge(scorer, reference, reply).values[scorer] == 0


@pytest.mark.parametrize(
    ("reference", "reply", "score"),
    [
        ('{"total": 3}', '{"reasoning": "Added.", "answer": {"total": 3}}', 1),
        ("[1, 2]", '{"answer": "[1, 2]"}', 1),
        ("[1, 2]", '{"answer": [2, 1], "input": [1, 2]}', 0),
    ],
)
def test_json_in_an_answer_field(reference, reply, score):
    assert judge("json", reference, reply).score == score


def test_a_win_over_replies_that_could_not_be_read_is_not_firm():
    items = [{"input": f"{QUEUES[n % 3]} {n}", "reference": QUEUES[n % 3]} for n in range(60)]
    for reply, status in (
        ("Taking into account the tone, this goes to {}.", "provisional"),
        ("billing or shipping", "winner"),
    ):
        models = {
            "terse": lambda text: text.split()[0],
            "wordy": lambda text, reply=reply: reply.format(text.split()[0]),
        }
        decision = ownbench.run(items, models).decision
        assert (decision.by_grades, decision.status) == ("winner", status)
