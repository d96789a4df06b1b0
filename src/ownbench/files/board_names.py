"""What a leaderboard's column holds, as far as its name says. docs/board.md lists the rules."""

import re

from ownbench.core.text import fold
from ownbench.files.table import Role


def _role(name: str, *tiers: str) -> Role:
    return Role(name, f"--column {name}=NAME", tiers)


CANDIDATE = _role(
    "candidate",
    "candidate",
    "model model_name النموذج اسم_النموذج",
    "model_id model_version fullname full_name llm",
    "name system الاسم",
)
BENCHMARK = _role("benchmark", "benchmark", "benchmark_name المعيار الاختبار", "task dataset eval")
SCORE = _role("score", "score", "accuracy acc pass@1 الدرجة النتيجة", "value result mean")
ROLES = (
    CANDIDATE,
    BENCHMARK,
    SCORE,
    _role("items", "items", "n n_items num_items n_samples samples questions عدد_الأسئلة"),
    _role("stderr", "stderr", "se std_err std_error standard_error"),
    _role("chance", "chance", "chance_level random_baseline floor"),
    _role(
        "date", "release_date released تاريخ_الإصدار", "date التاريخ", "submission_date submitted"
    ),
    _role("cost", "cost", "cost_usd price التكلفة السعر"),
    _role("latency", "latency", "latency_s latency_ms زمن_الاستجابة"),
    _role("source", "source المصدر", "protocol", "shots num_fewshot n_shot"),
    _role(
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
    _role("average", "average"),
)

_AVERAGES = set("average avg mean overall total aggregate composite المتوسط متوسط المعدل".split())
_FILLERS = set("model score scores global final weighted all win rate index".split())
_METADATA = set(
    "params param parameters likes hearts downloads stars votes followers popularity trending "
    "co2 carbon emissions kwh flop flops rank ranking elo price cost usd latency ttft "
    "throughput speed seconds ms tps tokens vram gb gib mb ram size temperature shots fewshot "
    "seed layers unnamed metadata ci stderr std stdev sd se variance billions المعاملات "
    "معاملات الترتيب الحجم الاعجابات السعر التكلفة".split()
)
# These also occur in benchmarks' names, as in 'long context' or 'code generation'.
_PERHAPS_METADATA = set(
    "id idx index row column no n count b bn m k t year month date time s context window "
    "length token generation version position place memory energy runs epochs samples items "
    "questions chance floor baseline bits precision age days hours minutes rating hub gpu "
    "gpus".split()
)
_AROUND_METADATA = set(
    "model random num number of max total active per output input training release avg "
    "average mean median sec second in inference eval response answer usage".split()
)
_LOWER_IS_BETTER = set("wer cer perplexity ppl loss error errors toxicity bpb mae rmse ece".split())
_PREFIXES = r"(?:evaluations?|evals?|results?|scores?|metrics?|benchmarks?)[_./]"
_PARTS = {
    "normalised": r"norm(?:ali[sz]ed)(?:[ _.]score)?",
    "raw": r"raw(?:[ _.](?:score|value))?|value",
    "stderr": r"stderr|se|std[ _]?err(?:or)?",
    "items": r"n|items",
}


def tokens(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    return set(re.findall(r"[^\W_]+", fold(spaced)))


def is_average(name: str) -> bool:
    words = tokens(name)
    return bool(words) and words <= _AVERAGES | _FILLERS and words != {"index"}


def is_metadata(name: str) -> bool:
    words = {word for word in tokens(name) if not word.isdigit()}
    if not tokens(name) or words & _METADATA:
        return True
    return bool(words & _PERHAPS_METADATA) and words <= _PERHAPS_METADATA | _AROUND_METADATA


def is_lower_better(name: str) -> bool:
    words = tokens(name)
    return bool(words & _LOWER_IS_BETTER) or {"hallucination", "rate"} <= words or "↓" in name


def split_part(name: str) -> tuple[str, str | None]:
    """('mmlu', 'raw') for evaluations_mmlu_value. The part is None for a plain name."""
    bare = re.sub(f"^{_PREFIXES}(?=.)", "", name, flags=re.IGNORECASE)
    for part, ending in _PARTS.items():
        if found := re.fullmatch(rf"(.+?)[ _.(]+(?:{ending})\)?", bare, re.IGNORECASE):
            return found[1], part
    return bare, None


def loosely(role: str, names: list[str]) -> list[str]:
    """Columns such as 'Price ($/1M)' that may have a role, the likeliest first."""
    wanted = {
        "cost": {"cost", "price"},
        "latency": {"latency"},
        "date": {"date", "released"},
    }[role]
    found = [n for n in names if tokens(n) & wanted and not tokens(n) & {"co2", "carbon"}]
    if role != "date":
        return found
    found = [name for name in found if not tokens(name) & {"cutoff", "knowledge"}]
    order = ({"release", "released"}, {"submission", "evaluation", "eval", "run"})
    return sorted(found, key=lambda name: [not tokens(name) & words for words in order])
