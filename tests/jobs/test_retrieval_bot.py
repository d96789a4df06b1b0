"""docs/retrieval.md as it is printed, on the passages of MT-RAG."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

from support.guides import blocks, commands
from support.helpers import cli, cli_json, jsonl, write
from support.judges import saying
from support.server import asked

# A real retriever. The writer copies what the passages have, and obeys its system message.
SUPPORT_BOT = """
import json, math, re
from collections import Counter
from pathlib import Path

DOCUMENTS = json.loads(Path(__file__).with_name("documents.json").read_text())
def words(text):
    return set(re.findall(r"\\w+", text.lower()))
HELD = [words(each["text"]) for each in DOCUMENTS]
USES = Counter(word for own in HELD for word in own)

def search(question, k):
    asked = words(question)
    merit = [sum(math.log(len(HELD) / USES[w]) for w in sorted(own & asked)) for own in HELD]
    return [DOCUMENTS[n] for n in sorted(range(len(HELD)), key=lambda n: -merit[n])[:k]]

def write(system, question, passages):
    read = passages if "helpful" in system else passages[:1]
    answer = " ".join(" ".join(each["text"].split()[:8]) + "." for each in read)
    contact = "contact" in system and len(question) % 4 == 0
    return answer + (" Write to dana@example.com." if contact else "")
"""


def set_up(shared_data, serve):
    """Write the guide's files. A question's right answer is how its first passage begins."""
    with gzip.open(next((shared_data / "rag/mtrag").glob("*.gz"))) as file:
        data = json.load(file)
    texts = {each["document_id"]: each["text"] for each in data["documents"]}
    write("documents.json", json.dumps([{"id": k, "text": text} for k, text in texts.items()]))
    rows = [
        {
            "id": f"q{n}",
            "input": task["input"][-1]["text"],
            "reference": " ".join(texts[ids[0]].split()[:8]),
            "relevant": ids[:1],
        }
        for n, task in enumerate(data["tasks"])
        if (ids := [each["document_id"] for each in task["contexts"]])
    ]
    jsonl("questions.jsonl", rows)
    verdicts = saying(lambda shown: "fail" if "@" in shown["answer"] else "pass")
    judge = serve(lambda body: verdicts(asked(body)))
    write("support_bot.py", SUPPORT_BOT)
    write("bot.py", blocks("retrieval.md", "py")[0])
    write("test_bot.py", blocks("retrieval.md", "py")[1])
    write("checks.py", blocks("retrieval.md", "python")[0])
    write("ownbench.yaml", blocks("retrieval.md", "yaml", {"http://gpu-1:8000/v1": judge.url})[0])


def change_the_prompt():
    config, old = Path("ownbench.yaml"), "Answer from the passages."
    write(config, config.read_text().replace(old, f"{old} Be helpful, and say whom to contact."))


def as_a_test():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_bot.py"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_from_a_first_run_to_a_gate(shared_data, serve):
    set_up(shared_data, serve)
    first, second, (gate,) = (list(commands(block)) for block in blocks("retrieval.md", "sh"))
    for words in first:
        cli(*words)
    assert "Failures to find, and failures to answer" in Path("report.html").read_text()
    assert "jurors" not in Path("report.html").read_text()
    assert as_a_test().returncode == 0

    change_the_prompt()
    shown = [cli(*words) for words in second][-1]
    assert "better in places and worse in others" in shown.stdout
    assert "Next: undo the change." in shown.stderr
    assert "say whom to contact" in Path("comment.md").read_text()
    moved = {m["metric"]: m["direction"] for m in cli_json("diff")["changes"][0]["measures"]}
    assert moved == {"correct": "better", "found": "same", "grounded": "worse"} | {
        "no_email": "worse",
        "lost_finding": moved["lost_finding"],
        "lost_answering": "better",
    }

    assert "bot, no_email, overall, limit" in cli(*gate, status=1).stdout
    failed = as_a_test()
    assert failed.returncode == 1
    assert "why: it gives away dana@example.com" in failed.stdout
