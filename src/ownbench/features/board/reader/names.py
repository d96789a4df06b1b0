"""What a leaderboard's column holds, as far as its name says. docs/board.md lists the rules."""

import re
from collections.abc import Collection

from ownbench.core.text import fold
from ownbench.tables.roles import words_of
from ownbench.tables.table import column_role

CANDIDATE = column_role(
    "candidate",
    "candidate",
    "model model_name النموذج اسم_النموذج",
    "model_id model_version fullname full_name llm",
    "name system الاسم",
)
BENCHMARK = column_role(
    "benchmark", "benchmark", "benchmark_name المعيار الاختبار", "task dataset eval"
)
SCORE = column_role("score", "score", "accuracy acc pass@1 الدرجة النتيجة", "value result mean")
STDERR = column_role("stderr", "stderr", "se std_err std_error standard_error")
ROLES = (
    CANDIDATE,
    BENCHMARK,
    SCORE,
    column_role("items", "items", "n n_items num_items n_samples samples questions عدد_الأسئلة"),
    STDERR,
    column_role("chance", "chance", "chance_level random_baseline floor"),
    column_role(
        "date", "release_date released تاريخ_الإصدار", "date التاريخ", "submission_date submitted"
    ),
    column_role("cost", "cost", "cost_usd price التكلفة السعر"),
    column_role("latency", "latency", "latency_s latency_ms زمن_الاستجابة"),
    column_role("source", "source المصدر", "protocol", "shots num_fewshot n_shot"),
    column_role(
        "setting",
        "setting settings",
        "precision model_precision",
        "quantization quantisation dtype",
        "reasoning_effort effort",
        "variant",
        "config",
        "revision",
        "version",
    ),
    column_role("average", "average"),
    column_role("subset"),
    column_role("flagged", "flagged is_flagged", "contaminated is_contaminated ملوث", "flag"),
)
CORRECT = ("correct", "n_correct", "num_correct", "passed", "solved")
SUBSETS = set(
    "subset subtask subject category domain topic language lang dialect split difficulty level "
    "task dataset".split()
)

_AVERAGES = set("average avg mean overall total aggregate composite المتوسط متوسط المعدل".split())
_AVERAGES |= {"المجموع", "الاجمالي", "sum"}
_FILLERS = set(
    "model score scores global final weighted all win rate index macro micro العام الكلي".split()
)
_METADATA = set(
    "params param parameters likes hearts downloads stars votes followers popularity "
    "trending rtf rtfx q025 q975 co2 carbon emissions kwh flop flops rank elo price cost "
    "usd latency ttft throughput speed seconds ms tps tokens vram gb gib mb ram size "
    "temperature shots fewshot seed layers unnamed metadata ci stderr std stdev sd se "
    "variance billions المعاملات معاملات الترتيب الحجم الاعجابات السعر التكلفة tok toks "
    "rps qps rpm tpm tpot runtime duration elapsed spend costs prices dollars eur cents "
    "mtok secs δ delta سعر تكلفة دولار زمن الزمن السرعة سرعة ثانية حجم ترتيب المرتبة".split()
)
# These also occur in benchmarks' names, as in 'long context' or 'code generation'.
_PERHAPS_METADATA = set(
    "id idx index row column no n count b bn m k t year month date time s context window "
    "length token version position place energy runs epochs samples items "
    "questions chance floor baseline bits age days hours minutes rating hub gpu "
    "gpus len ctx p50 p90 p95 p99 req requests weight weights diff difference gap change gain "
    "improvement margin err sem moe experts words chars characters calls attempts trials "
    "steps turns examples tasks pricing lower upper الوقت وقت طول السياق عدد سنة "
    "yr release released cutoff vocab vocabulary dim dims dimensions nparams "
    "السنة الوزن الفرق".split()
)
# Each is as often a skill as a fact about the model.
_SKILL_OR_FACT = {"ranking", "generation", "memory"}
_AROUND_METADATA = set(
    "summary peak ranking generation memory model random num number of max total active "
    "per output input training release avg average mean median sec second in inference "
    "eval response answer usage wall clock elapsed to first bound e2e task query prompt "
    "completion min متوسط الاستجابة الاصدار الاسيلة الأسئلة الاسئلة العينات الرموز".split()
)
_LOWER_IS_BETTER = set("wer cer perplexity ppl loss error errors toxicity bpb mae rmse ece".split())
_LOWER_IS_BETTER |= set(
    "der fpr fnr rmsd regret mse mape nll brier fid ter asr hallucination hallucinations "
    "refusal refusals failure failures violations bias الخطا خطا الاخطاء الهلوسة هلوسة "
    "السمية الرفض".split()
)
_LOWER_PHRASES: tuple[str, ...] = (
    "lower better",
    "attack success",
    "jailbreak rate",
    "false positive",
    "اقل افضل",
)
_LOWER_PHRASES += ("edit distance", "miss rate")
# 'Error detection' is a skill.
_SKILLS = set("detection correction resistance robustness free non higher كشف تصحيح".split())
# Beside 'code', 'code_upper' describes it.
_COMPANIONS = set("count lower upper low high lo hi err error sem min max margin bound".split())
# The columns of a vendor's table that are not models. A model may be called 'ERNIE Speed'.
_BESIDE_MODELS = set(
    "shots shot fewshot few num number of no id idx index row unnamed weight weights delta δ diff "
    "difference gap change gain improvement margin size count samples examples year rank stderr "
    "std ci max min best n items questions problems test total عدد الاسئلة الوزن الفرق".split()
)
_YARDSTICKS = set("human humans random chance median std stdev min max sota البشر الانسان".split())
_AROUND_YARDSTICKS = set(
    "expert experts baseline performance level average guess guessing prior previous اداء".split()
)
_NEVER_SCORES = set(
    "params parameters latency cost price $ usd stderr std stdev elo tokens throughput co2 "
    "التكلفة تكلفة السعر سعر زمن المعاملات".split()
)
_LETTERS = set("bmkts")
# No score is in trillions, hours or watts.
_UNIT = re.compile(r"[(\[](?:[bmkt]|bn|[mbt]r?illions?|tb|hrs?|hours|days|years|watts|kg)[)\]]")
_PREFIXES = r"(?:evaluations?|evals?|results?|scores?|metrics?|benchmarks?)[_./]"
_PARTS = {
    "normalised": r"norm(?:ali[sz]ed)(?:[ _.]score)?",
    "raw": r"raw(?:[ _.](?:score|value))?|value",
    "stderr": r"stderr|se|std[ _]?err(?:or)?",
    "items": r"n|items|n[ _]samples",
}


def tokens(name: str) -> set[str]:
    return {*words_of(name), *re.findall("[$€£]", fold(name))}


def is_average(name: str) -> bool:
    words = tokens(name)
    return bool(words & _AVERAGES) and words <= _AVERAGES | _FILLERS


def is_headline(name: str) -> bool:
    """Whether it is a name such as 'score' or 'win rate', which names no benchmark."""
    words = tokens(name)
    return bool(words) and words <= _FILLERS and words != {"index"}


def is_skill_or_fact(name: str) -> bool:
    words = tokens(name)
    return bool(words & _SKILL_OR_FACT) and words <= _AROUND_METADATA


def is_metadata(name: str) -> bool:
    words = {word for word in tokens(name) if not word.isdigit()}
    if words & {"bench", "marco"}:
        words -= {"seed", "se", "ci", "ms"}
        return bool(words & _METADATA)
    if {"standard", "error"} <= words or {"std", "error"} <= words:
        return True
    if _UNIT.search(fold(name)):
        return True
    if not tokens(name) or words & (_METADATA | set("$€£")):
        return True
    if tokens(name) <= _LETTERS and len(name) == 1:
        return False
    return bool(words & _PERHAPS_METADATA) and words <= _PERHAPS_METADATA | _AROUND_METADATA


def is_listed_metadata(name: str) -> bool:
    """Whether a name listed among benchmarks is metadata. There, 'search ranking' is not."""
    words = {word for word in tokens(name) if not re.fullmatch(r"\d+[km]?", word)}
    plain = words <= _METADATA | _PERHAPS_METADATA | _AROUND_METADATA
    return is_metadata(name) and (plain or bool(words & _NEVER_SCORES))


def is_lower_better(name: str) -> bool:
    words = tokens(name)
    if set(name) & set("↓⬇") or any(set(phrase.split()) <= words for phrase in _LOWER_PHRASES):
        return True
    return bool(words & _LOWER_IS_BETTER) and not (words & _SKILLS or set(name) & set("↑⬆"))


def is_companion(name: str, others: Collection[frozenset[str]]) -> bool:
    """Whether a column only accompanies another. `others` are the words of each one's name."""
    words = tokens(name)
    if words == {"precision"}:  # a metric beside recall, and otherwise a number of bits
        return not any(own & {"recall", "f1"} for own in others)
    if words in ({"low"}, {"high"}):
        return not any(own & {"medium", "mid"} for own in others)
    return bool(words & _COMPANIONS) and frozenset(words - _COMPANIONS) in others


def is_no_model(name: str) -> bool:
    words = tokens(name)
    if re.fullmatch(":?-{3,}:?", name):  # the rule under a Markdown table's headings
        return True
    if words & _YARDSTICKS:
        return words <= _YARDSTICKS | _AROUND_YARDSTICKS
    return is_average(name)


def is_beside_models(name: str) -> bool:
    words = tokens(name)
    named = {word for word in words if not word.isdigit()}
    return not words or "δ" in words or bool(named and named <= _BESIDE_MODELS) or is_no_model(name)


def summed_up(name: str, others: Collection[str]) -> str | None:
    """Return the 'math' of 'Math avg', or None if the name does not speak of an average."""
    # avg@32 is the mean of a benchmark's own samples.
    words = tokens(re.sub(r"(?i)(?:avg|mean) ?@ ?\w+", "", name))
    rest = words - _AVERAGES - {"summary"}
    # To write a summary is a task, but 'AST summary' stands over other columns with AST.
    heads_group = "summary" in words and sum(bool(rest & tokens(other)) for other in others) > 1
    return " ".join(sorted(rest)) if words & _AVERAGES or heads_group else None


def stated_items(name: str) -> int | None:
    found = re.search(r"\bn ?= ?(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})\b", fold(name))
    return (int(found[1].replace(",", "")) or None) if found else None


def stated_scale(name: str) -> tuple[float, float] | None:
    """Read a scale from 'Helpfulness (1-5)' or 'Style /10'. MT-Bench's is 1 to 10."""
    text = fold(name)
    if found := re.search(r"[(\[]([01]) ?(?:-|to) ?(5|7|10)[)\]]", text):
        return float(found[1]), float(found[2])
    if found := re.search(r"(?:(?<!\d)/ ?|out of |من )(5|10)\)?$", text):
        return 0.0, float(found[1])
    return (1.0, 10.0) if re.match(r"mt[-_ ]?bench\b", text) else None


def split_part(name: str) -> tuple[str, str | None]:
    """Split evaluations_mmlu_value into ('mmlu', 'raw'). A plain name's part is None."""
    bare = re.sub(f"^{_PREFIXES}(?=.)", "", name, flags=re.IGNORECASE)
    if found := re.fullmatch(r"n_(.+)|n \((.+)\)", bare, re.IGNORECASE):
        return found[1] or found[2], "items"
    for part, ending in _PARTS.items():
        if found := re.fullmatch(rf"(.+?)[ _.(]+(?:{ending})\)?", bare, re.IGNORECASE):
            return found[1], part
    return bare, None


def loosely(role: str, names: list[str]) -> list[str]:
    """Return columns such as 'Price ($/1M)' that may have a role, the likeliest first."""
    wanted = {
        "cost": {"cost", "price", "$", "usd", "التكلفة", "تكلفة", "السعر", "سعر"},
        "latency": {"latency", "زمن"},
        "date": {"date", "released"},
    }[role]
    other_units = {"co2", "carbon", "min", "minutes", "hours"}
    found = [n for n in names if tokens(n) & wanted and not tokens(n) & other_units]
    if role != "date":
        # A score per dollar is no cost.
        return [name for name in found if not re.search(r"(?:per|/) ?(?:\$|usd|cost)", fold(name))]
    found = [name for name in found if not tokens(name) & {"cutoff", "knowledge"}]
    order = ({"release", "released"}, {"submission", "evaluation", "eval", "run"})
    return sorted(found, key=lambda name: [not tokens(name) & words for words in order])
