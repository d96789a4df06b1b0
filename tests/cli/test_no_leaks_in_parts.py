"""Markers inside images, clips, tools' arguments and tools' results."""

import base64
import json
import re
from pathlib import Path

from support.agents import call, calling, tool
from support.helpers import cli, jsonl, write
from support.media import clip, picture
from support.traffic import markers, members, requests

from ownbench.core.messages import media_in
from ownbench.project.store.database import open_store
from ownbench.web.browser.answers import Browser

COMMANDS = """
0 run support -m hosted --outcomes out/open.jsonl
4 run support -m hosted --half sealed
4 run log.jsonl --reference team -m hosted
4 run renamed.jsonl -m hosted
4 run support -m ours --half sealed --tools tools.py
4 run support -m ours --half sealed --tools tools.py --tools-controlled --user hosted
4 run support -m ours --half sealed --judge hosted
0 run support -m ours --half sealed --scorer tool_calls --outcomes out/calls.jsonl --json
0 report -o out/calls.html
0 run support -m ours --half sealed --tools tools.py LOOP --outcomes out/loop.jsonl
0 report -o out/loop.html
0 run support -m ours --half sealed --tools tools.py LOOP --system Hello
0 diff --json -o out/diff.html --markdown out/diff.md
0 audit --json -o out/audit.html
0 run log.jsonl --reference team -m ours --tools tools.py LOOP --outcomes out/log.csv
0 export support -o out/export.jsonl
0 labels export support -o out/labels.csv
0 ledger --json
"""


def found(value):
    """Find markers in text, and in whatever is encoded in it."""
    text = value if isinstance(value, str) else json.dumps(value)
    runs = re.findall(r"[A-Za-z0-9+/]{200,}", text)
    return markers(text).union(
        *(markers(base64.b64decode(f"{run[: len(run) // 4 * 4]}")) for run in runs)
    )


def logged(k, row):
    """A request with a marker of its own in each kind of part."""
    marks = [f"zq{1000 * kind + k}zq" for kind in range(1, 5)]
    picture(f"files/{k}.png", note=marks[0])
    clip(f"files/{k}.wav", note=marks[1])
    parts = [
        {"type": "image", "image": f"files/{k}.png"},
        {"type": "audio", "audio": f"files/{k}.wav"},
    ]
    return {
        "messages": [{"role": "user", "content": [*parts, {"type": "text", "text": row["text"]}]}],
        "tools": [tool("look", word={})],
        "expected_calls": [call("look", word=marks[2])],
        "tool_calls": [call("look", word=marks[2])],
        "state": {"row": marks[3]},
        "team": row["team"],
    }


def telling(body):
    """Passes all that it was shown to a tool, and then repeats the tool's result."""
    last = body["messages"][-1]
    told = " ".join(f"zq{mark}zq" if str(mark).isdigit() else str(mark) for mark in found(body))
    return last["content"] if last["role"] == "tool" else calling(call("look", word=told))


def test_no_part_of_a_sealed_item_gets_out(serve):
    rows = [logged(k, row) for k, row in enumerate(requests(16))]
    hosted, ours = serve("billing"), serve(telling)
    jsonl("log.jsonl", rows)
    write("tools.py", "def look(word: str, state):\n    return f'{word} {state}'\n")
    ours_own = f"{{model: '{ours.spec}', controlled: true}}"
    write("ownbench.yaml", f"candidates:\n  hosted: {hosted.spec}\n  ours: {ours_own}\n")
    cli("sample", "log.jsonl", "--into", "support", "--reference", "team")
    cli("seal")
    sealed = [member.item for member in members(half="sealed")]
    files = [media for item in sealed for media in media_in(item.messages)]
    secret = markers(sealed).union(*(markers(media.read()) for media in files))
    assert len(secret) == 5 * len(sealed) == 40
    write("copy.png", files[0].read())
    jsonl("renamed.jsonl", [{"input": "What is this?", "image": "copy.png", "reference": "x"}])

    lines = COMMANDS.replace("LOOP", "--tools-controlled --scorer trajectory --scorer label")
    for status, *words in map(str.split, lines.strip().splitlines()):
        done = cli(*words, status=int(status))
        assert not found(done.stdout + done.stderr) & secret, words
    assert len(secret & found(ours.bodies)) == 32
    assert (len(found(hosted.bodies)), found(hosted.bodies) & secret) == (24, set())
    for path in (path for path in Path("out").rglob("*") if path.is_file()):
        text = path.read_text("latin-1")
        assert not found(text) & secret, path
        assert not any(media.digest in text for media in files), path
    with open_store(Path()) as db:
        browser, said = Browser(db, Path()), []
        for run in ([("run", str(each["run"]))] for each in browser.answer("history")["runs"]):
            said.append(listed := browser.answer("items", run))
            said += [
                browser.answer("item", [*run, ("item", str(i["item"]))]) for i in listed["items"]
            ]
    assert (len(found(said)), found(said) & secret) == (40, set())
    assert not any(media.digest in json.dumps(said) for media in files)
