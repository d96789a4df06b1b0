"""The names that people give their columns, and what a heading says that its column holds."""

import re

from ownbench.core.errors import NoReferencesError
from ownbench.core.families import families
from ownbench.core.text import fold, name_key
from ownbench.tables.table import Role, column_role

_IDS = (
    "item_id question_id sample_id example_id task_id case_id test_id ticket_id request_id "
    "instruction_id problem_id instance_id unique_id doc_id qid uid uuid المعرف الرقم"
)
_REQUESTS = (
    "question prompt query request instruction problem problem_statement user_input "
    "السؤال سؤال الطلب المدخل"
)
_CUSTOMERS = (
    "customer_message customer_question customer_request customer_query customer_text "
    "ticket_text message_text رسالة_العميل سؤال_العميل طلب_العميل"
)
_TEXTS = "text message utterance ticket body content sentence النص الرسالة"
_OTHER_REQUESTS = (
    "user_message user_query user_prompt user_question text_prompt prompt_text input_text "
    "question_text input_question input_query inputs.question inputs.query inputs.input "
    "inputs.prompt"
)
_POSTS = "inputs tweet tweet_text review_text comment_text التغريدة"
_RIGHT_ANSWERS = " ".join(
    f"{right}_{answer}{plural}"
    for right in (
        "gold golden expected correct reference ref ground_truth gt true ideal target accepted "
        "acceptable right desired"
    ).split()
    for answer in ("answer", "output", "response", "result", "label", "completion")
    for plural in ("", "s")
)

ID = Role("id", "--id", ("id", "item", _IDS, "idx"))
INPUT = Role(
    "input",
    "--input",
    ("input", "messages conversation", _REQUESTS, _CUSTOMERS, _TEXTS, "q", _OTHER_REQUESTS, _POSTS),
)
REFERENCE = Role(
    "reference",
    "--reference",
    (
        "reference",
        "references reference_answer expected expected_output expected_answer gold gold_answer "
        "gold_label ground_truth correct_answer right_answer accepted_answers ideal target "
        "expected_response expected_result correct_response correct_label correct_output "
        "true_label answer_key الإجابة_الصحيحة الجواب_الصحيح المرجع",
        "correct_queue correct_category correct_intent correct_class correct_team "
        "correct_department expected_label expected_queue expected_category expected_intent "
        "التصنيف_الصحيح الفئة_الصحيحة",
        f"{_RIGHT_ANSWERS} ground_truths y_true truth truths gt golden golds targets ideals "
        "target_text "
        "inputs.ground_truth الإجابات_الصحيحة الإجابة_المتوقعة الإجابة_النموذجية الإجابة_المرجعية",
        "answer answers label correct الجواب الإجابة الإجابات الأجوبة",
        "solution category intent class التصنيف الفئة",
    ),
    error=NoReferencesError,
)
# Taken only where right answers are needed and no other column has them, and with a warning.
CLASS_LABEL = Role(
    "reference", "--reference", ("labels output_answer sentiment emotion stance polarity المشاعر",)
)
CHOICES = Role("choices", "--column choices=NAME", ("choices", "options الخيارات"))
TURNS = Role("turns", "--column turns=NAME", ("turns",))
FOLLOW_UP = Role("follow_up", "--column follow_up=NAME", ("follow_up follow_ups",))
SYSTEM = Role("system", "--column system=NAME", ("system_prompt system_message",))
CLUSTER = Role(
    "cluster",
    "--cluster",
    ("cluster", "cluster_id", "conversation_id thread_id dialogue_id chat_id", "session_id"),
)
# Clips of one speaker or recording are heard alike. Outside speech, a speaker may be just a side.
SPEECH_CLUSTER = Role(
    "cluster", "--cluster", (*CLUSTER.tiers, "speaker speaker_id", "recording recording_id")
)
WEIGHT = Role("weight", "--weight", ("weight", "weights sample_weight sampling_weight الوزن"))
VARIANCE_FACTOR = Role("variance_factor", "--column variance_factor=NAME", ("variance_factor",))

OUTPUT = Role(
    "output",
    "file:PATH#COLUMN",
    (
        "output",
        "response completion prediction predicted generation model_output model_answer "
        "generated generated_text generated_answer predicted_answer pred llm_output "
        "model_patch "
        "model_response actual actual_output reply الرد المخرج",
        "answer solution result الجواب الإجابة",
    ),
)
# A file of recorded outputs may also have these names, which in a log mean other things.
RECORDED_OUTPUT = Role(
    "output",
    OUTPUT.flag,
    (
        OUTPUT.tiers[0],
        f"{OUTPUT.tiers[1]} outputs responses completions predictions preds generations replies "
        "model_outputs model_responses model_answers llm_outputs llm_response llm_responses "
        "llm_answer raw_output raw_outputs raw_response full_response generated_texts resps "
        "y_pred __providerOutput inputs.response outputs.response outputs.answer",
        OUTPUT.tiers[2],
    ),
)

EXPECTED_CALLS = Role(
    "expected_calls",
    "--scorer-option column=COLUMN",
    (
        "expected_calls expected_tool_calls reference_tool_calls reference_calls expected_tools "
        "expected_trajectory reference_trajectory",
    ),
)
TRANSCRIPT = Role(
    "reference",
    REFERENCE.flag,
    ("transcript transcription normalized_text raw_transcription التفريغ", "sentence text النص"),
)
TOOL_CALLS = Role("tool_calls", "a column named 'tool_calls'", ("tool_calls", "function_call"))
TRAJECTORY = Role("trajectory", "a column named 'trajectory'", ("trajectory traj",))
RETRIEVED = Role(
    "retrieved",
    "a column named 'retrieved'",
    ("retrieved", "retrieved_contexts retrieval_context retrieved_passages retrieved_documents"),
)
RETRIEVED_IDS = Role(
    "retrieved_ids", RETRIEVED.flag, ("retrieved_ids retrieved_context_ids retrieved_doc_ids",)
)
# Ids come first, since they match more surely than texts.
RELEVANT = Role(
    "relevant",
    "--scorer-option relevant=COLUMN",
    (
        "relevant relevant_ids relevant_doc_ids relevant_docs relevant_documents qrels gold_ids "
        "gold_doc_ids reference_context_ids expected_doc_ids",
        "relevant_passages gold_passages gold_docs reference_contexts expected_contexts",
    ),
)
CHECKS = column_role("checks", "checks")
TOOLS = column_role("tools", "tools functions function")
TOOL_RESULTS = column_role("tool_results", "tool_results")
STATE = column_role("state", "state initial_state")
USER_INSTRUCTIONS = column_role("instructions", "instructions user_instructions")
OF_THE_SCENE = (TOOLS, TOOL_RESULTS, STATE, USER_INSTRUCTIONS)
"""Two items with the same words are other requests if they differ in these."""
FOR_SCORERS = (CHECKS, EXPECTED_CALLS, RELEVANT)
"""What an answer is checked against, beside its reference."""

ITEM = Role(
    "item",
    "--item",
    (
        "item",
        "id",
        _IDS,
        "idx",
        f"input {_REQUESTS} sample example case",
        "inputs.query inputs.question",
    ),
)
CANDIDATE = Role(
    "candidate",
    "--candidate",
    ("candidate", "model model_name model_id النموذج", "system variant provider"),
)
SCORE = Role(
    "score",
    "--score",
    (
        "score",
        "correct is_correct pass passed success accuracy acc exact_match pass@1 grade "
        "الدرجة النتيجة صحيح",
        "result value outcome rating",
    ),
)
REPEAT = Role("repeat", "--column repeat=NAME", ("repeat", "epoch trial attempt repetition"))
STATUS = Role("status", "--column status=NAME", ("status",))
PROTOCOL = Role("protocol", "--column protocol=NAME", ("protocol",))
COST = Role(
    "cost", "--column cost=NAME", ("cost", "cost_usd cost_($) total_cost cost_per_request التكلفة")
)
LATENCY = Role(
    "latency",
    "--column latency=NAME",
    (
        "latency",
        "latency_s latency_sec latency_seconds latency_ms",
        "seconds duration_s duration_ms response_time response_time_ms",
    ),
)
CONFIDENCE = Role(
    "confidence",
    "--column confidence=NAME",
    ("confidence", "conf confidence_score certainty الثقة", "probability prob p_correct"),
)
SEVERITY = Role("severity", "--severity", ("severity الخطورة خطورة",))
TURN = Role("turn", "a column named 'turn'", ("turn turn_index turn_number turn_id الدور",))

# Columns that describe an item, even where they hold numbers.
SLICE_NAMES = (
    "slice category subject topic domain language lang dialect variety difficulty level source "
    "split subset task type group year date intent"
).split()

RATER = Role(
    "rater",
    "--column rater=NAME",
    (
        "rater",
        "annotator labeller labeler coder reviewer worker rater_id annotator_id "
        "worker_id completed_by المقيم",
        "judge user",
    ),
)
LABEL = Role(
    "label",
    "--label",
    (
        "label",
        "rating annotation choice verdict grade التصنيف",
        "score category answer value winner",
    ),
)

# Those of ragas, deepeval, Azure's and Vertex's evaluators, and the usual measures of text.
_METRICS = set(
    """accuracy adherence bertscore bias bleu bleurt cer chrf clarity coherence comet completeness
    conciseness consistency correctness em f1 factuality faithfulness fluency gleu grounded
    groundedness hallucination harmfulness helpfulness match meteor mrr ndcg perplexity precision
    quality readability recall relevance relevancy rouge rougel rougelsum safety sensitivity
    similarity toxicity truthfulness verbosity wer الدقة الطلاقة الصلة الوضوح الاكتمال""".split()
)
# What a team's own metric is called, although a candidate might be too.
_QUALITIES = set(
    """accurate actionable appropriate brand brevity citation citations clear coherent complete
    compliance compliant concise courtesy coverage creativity depth empathetic empathy engagement
    escalation factual faithful fluent followed following format formatting friendly grammar
    harmless helpful honest honesty ok pii policy polite professional professionalism refusal
    relevant resolution resolved safe satisfaction sentiment spelling structure style tone toxic
    useful valid الأسلوب الاسلوب النبرة اللباقة التعاطف الإيجاز الايجاز السلامة الجودة""".split()
)
_OF_A_QUALITY = re.compile(r"\w{3,}(?:ness|[ai]lity|[ai]rity|icity|idity)")
_OF_A_SYSTEM = set(
    """agent after base before bot candidate challenger champion control current finetuned large
    local new old ours prod production prompt rag small system treatment tuned variant with
    without""".split()
)
_SCORE_WORDS = {"score", "scores", "correct", "pass", "passed", "acc", "grade", "rating", "metric"}
_COST_WORDS = set("latency cost tokens duration seconds ms confidence logprob".split())
_OUTPUT_WORDS = set(
    """output outputs response responses completion completions prediction predictions predicted
    pred preds generation generations generated reply answer answers hypothesis""".split()
)
# 'answer_type' and 'output_length' are about an answer, and hold none.
_KIND_WORDS = set(
    """type kind format style language lang category class mode source id length tokens count time
    start choices options""".split()
)
_TIME_WORDS = {"timestamp", "datetime", "date", "time", "ts", "created", "updated", "modified"}


def words_of(heading: str) -> list[str]:
    """Split a heading into lower-case words, also where it is in camelCase."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading)))


def metric_in(heading: str) -> str:
    """Return the metric that a heading names, or ''. gpt_bleu and claude_bleu name the same one."""
    words = words_of(heading)
    found = []
    for place, word in enumerate(words):
        if word in _METRICS or word.rstrip("0123456789") in _METRICS:
            # ragas has both answer_relevancy and context_relevancy; recall@1 is not recall@5.
            before = [w for w in words[:place][-1:] if w in ("answer", "context", "contextual")]
            after = [w for w in words[place + 1 : place + 2] if w.isdecimal() or w == "l"]
            found += [*before, word, *after]
    return " ".join(found)


def is_a_fault(heading: str) -> bool:
    """Say whether a heading is just the name of a metric of which less is usually better."""
    faults = "bias cer hallucination harmfulness perplexity toxicity wer".split()
    return " ".join(word for word in words_of(heading) if word not in _SCORE_WORDS) in faults


def is_only_a_metric(heading: str) -> bool:
    """Say whether a heading names a metric and nothing that could be a candidate."""
    metric = metric_in(heading).split()
    return bool(metric) and set(words_of(heading)) <= {*metric, *_SCORE_WORDS}


def names_a_measure(heading: str) -> bool:
    """Say whether numbers under this heading measure an answer, or the call for it."""
    return bool(metric_in(heading) or set(words_of(heading)) & (_SCORE_WORDS | _COST_WORDS))


def names_a_model(heading: str) -> bool:
    # In a heading, these two are seldom Meta's and Cohere's.
    return bool(families(*(word for word in words_of(heading) if word not in ("meta", "command"))))


def names_a_candidate(heading: str) -> bool:
    return names_a_model(heading) or bool(set(words_of(heading)) & {"model", "llm", "baseline"})


def names_a_system(heading: str) -> bool:
    """Say whether a heading is such as `gpt-4o`, `old`, `prompt_b`, `B` or `v2`."""
    words = words_of(heading)
    is_code = any(re.fullmatch(r"[^\W_]|[^\W\d_]\d+", word) for word in words)
    return names_a_candidate(heading) or is_code or not _OF_A_SYSTEM.isdisjoint(words)


def quality_in(heading: str) -> str:
    """Return what reads as a quality of an answer in a heading such as `tone_ok`, or ''."""
    words = words_of(heading)
    if words[1:] and words[0] in ("is", "has"):
        return " ".join(words[1:])
    return " ".join(w for w in words if w in _QUALITIES or _OF_A_QUALITY.fullmatch(w))


def names_scores(heading: str) -> bool:
    return names_a_measure(heading) or names_a_candidate(heading)


def names_an_output(heading: str) -> bool:
    """Say whether a heading is such as `response`, `gpt4_answer` or `output_b`."""
    words = words_of(heading)
    if not words or words[-1] in _KIND_WORDS or REFERENCE.has(heading):
        return False
    return RECORDED_OUTPUT.has(heading) or bool({words[0], words[-1]} & _OUTPUT_WORDS)


def names_a_time(heading: str) -> bool:
    words = words_of(heading)
    if name_key(heading) in map(name_key, ("التاريخ", "تاريخ", "الوقت")):
        return True
    return bool(words) and (words[-1] in _TIME_WORDS or (len(words) > 1 and words[-1] == "at"))
