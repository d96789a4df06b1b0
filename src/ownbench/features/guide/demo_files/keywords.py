"""A list of words: the kind of system that a model replaces."""

COMPLAINTS = ("not", "never", "broke", "poor", "bad", "late", "worst", "useless", "سيئ", "رديء")


def tag(feedback: str) -> str:
    if any(word in feedback.lower() for word in COMPLAINTS):
        return "negative"
    return "positive"
