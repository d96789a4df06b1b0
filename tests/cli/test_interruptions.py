import os
import pty
import resource
import signal
import subprocess
import threading
import time
from pathlib import Path
from random import Random

import pytest
from support.helpers import OWNBENCH, cli, cli_json, jsonl, questions
from support.server import asked, completion


def stopped_after_three(server, words, how, reply="yes"):
    """Start a run, and stop it while its fourth call is in flight."""
    start, fourth, release = server.calls, threading.Event(), threading.Event()

    def answer(_):
        if server.calls == start + 4:
            fourth.set()
            release.wait(60)
        time.sleep(0.05)
        return reply

    server.answer = answer
    process = subprocess.Popen(
        [*OWNBENCH, *words],
        stderr=subprocess.PIPE,
        text=True,
        # A shell that ran the tests in the background has told its children to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert fourth.wait(60)
    process.send_signal(how)
    _, errors = process.communicate(timeout=60)
    release.set()
    return process.returncode, errors


@pytest.fixture
def server(serve):
    return serve("yes")


@pytest.fixture
def words(server):
    return ["run", str(jsonl("t.jsonl", questions(5))), "-m", server.spec, "--concurrency", "1"]


def test_fault_41_a_killed_run_resumes_with_only_what_is_missing(server, words):
    assert stopped_after_three(server, words, signal.SIGKILL)[0] == -signal.SIGKILL
    with Path(".ownbench/store.sqlite-wal").open("ab") as log:
        log.write(b"half of a last write")
    assert "has not finished" in cli("compare", status=3).stderr
    for _ in range(2):
        assert cli_json(*words)["scores"][0]["statuses"] == {"scored": 5}
        assert list(map(asked, server.bodies)) == ["q0", "q1", "q2", "q3", "q3", "q4"]


def test_ctrl_c_names_the_command_that_resumes(server, words):
    status, errors = stopped_after_three(server, words, signal.SIGINT)
    assert (status, "Traceback" in errors) == (3, False)
    assert f"To resume: ownbench {' '.join(words)}" in errors
    assert "reused 3 of 5" in cli(*words).stderr


def test_a_fresh_run_that_was_killed_does_not_start_over(server, words):
    cli(*words)
    stopped_after_three(server, [*words, "--fresh"], signal.SIGKILL)
    cli(*words, "--fresh")
    assert server.calls == 5 + 4 + 2


def test_fault_43_a_resumed_run_keeps_its_earlier_usage_and_time(server, words):
    stopped_after_three(server, words, signal.SIGKILL, completion("yes", usage=(20, 10)))
    server.answer = lambda _: time.sleep(0.05) or completion("yes", usage=(3, 2))
    (usage,) = cli_json(*words)["run"]["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (66, 34)
    assert (usage["asked"], usage["reused"]) == (2, 3)
    assert usage["seconds"] >= 5 * 0.05


def sums(n):
    return [{"id": k, "input": f"q{k}", "reference": k} for k in range(n)]


def mostly_right(body):
    k = int(asked(body)[1:])
    return str(k + (k % 7 == len(body["model"])))


def verdict(result):
    kept = ("candidate", "score", "rank", "statuses")
    return [{k: row[k] for k in kept} for row in result["scores"]], result["pairs"]


def test_many_kills_end_as_one_clean_run_does(serve, some_of):
    server, concurrency, random = serve(mostly_right), 6, Random(4)
    words = ["run", str(jsonl("t.jsonl", sums(500))), "--concurrency", str(concurrency)]
    words += ["-m", f"a=openai:a@{server.url}", "-m", f"b=openai:bb@{server.url}"]
    clean = cli_json(*words, "--project", "clean")
    seen = set()

    def repeated_since(start):
        new = [(body["model"], asked(body)) for body in server.bodies[start:]]
        again = sum(call in seen for call in new)
        seen.update(new)
        return again

    server.answer = lambda body: time.sleep(random.random() / 50) or mostly_right(body)
    for _ in range(some_of(20)):
        start, calls = server.calls, random.randrange(1, 40)
        with subprocess.Popen([*OWNBENCH, *words], stderr=subprocess.DEVNULL) as process:
            while server.calls < start + calls:
                assert process.poll() is None
                time.sleep(random.random() / 100)
            process.kill()
        time.sleep(0.05)
        assert repeated_since(start) <= concurrency
    start = server.calls
    assert verdict(cli_json(*words)) == verdict(clean)
    assert (repeated_since(start) <= concurrency, len(seen)) == (True, 1000)
    assert not list(Path(".ownbench").glob("*.lock"))


def test_a_full_disk_loses_only_the_calls_in_flight(serve):
    server = serve(lambda body: mostly_right(body) + " " * 3000)
    words = ["run", str(jsonl("t.jsonl", sums(600))), "-m", server.spec, "--concurrency", "4"]
    full = subprocess.run(
        [*OWNBENCH, *words],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        check=False,
    )
    assert (full.returncode, "Traceback" in full.stderr) == (3, False), full.stderr
    assert "full or read-only disk" in full.stderr
    assert 0 < server.calls < 600
    assert cli_json(*words)["scores"][0]["statuses"] == {"scored": 600}
    assert server.calls <= 600 + 4


def test_two_processes_share_a_new_store_and_buy_each_call_once(serve):
    both = threading.Barrier(2, timeout=60)

    def answer(body):
        # With one call in flight each, only two processes can meet here.
        if server.calls <= 2:
            both.wait()
        return mostly_right(body)

    server = serve(answer)
    paths = [jsonl(f"t{n}.jsonl", sums(300 + n)) for n in range(2)]
    options = ["-m", server.spec, "--concurrency", "1"]
    runs = [subprocess.Popen([*OWNBENCH, "run", path, *options]) for path in paths]
    assert [process.wait(120) for process in runs] == [0, 0]
    assert sorted(map(asked, server.bodies)) == sorted(f"q{k}" for k in range(301))
    results = [cli_json("compare", name) for name in ("t0", "t1")]
    assert [result["scores"][0]["statuses"]["scored"] for result in results] == [300, 301]
    assert sum(result["run"]["usage"][0]["asked"] for result in results) == 301


def test_a_process_takes_over_the_claims_of_one_that_dies(server, words):
    hang = threading.Event()
    server.answer = lambda _: "yes" if server.calls > 1 else hang.wait(60) and "yes"
    with subprocess.Popen([*OWNBENCH, *words]) as first:
        while not server.calls:
            time.sleep(0.01)
        with subprocess.Popen([*OWNBENCH, *words], stderr=subprocess.PIPE, text=True) as second:
            assert any("to go" in line for line in second.stderr)
            time.sleep(0.3)
            assert server.calls == 1
            first.kill()
            assert second.wait(60) == 0
    hang.set()
    assert server.calls == 6


def test_a_terminal_gets_a_progress_bar(words):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*OWNBENCH, *words], stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True
    )
    shown = os.read(ours, 65_536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert "━" in shown
    assert "5/5" in shown
