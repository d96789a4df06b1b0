"""The names that people give their columns. docs/files.md lists them."""

from ownbench.files.table import Role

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

ID = Role("id", "--id", ("id", "item", _IDS, "idx"))
INPUT = Role(
    "input", "--input", ("input", "messages conversation", _REQUESTS, _CUSTOMERS, _TEXTS, "q")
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
        "answer answers label correct الجواب الإجابة",
        "solution category intent class التصنيف الفئة",
    ),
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

ITEM = Role("item", "--item", ("item", "id", _IDS, "idx", f"input {_REQUESTS} sample example case"))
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
