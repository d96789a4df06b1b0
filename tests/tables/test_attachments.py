import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet
from support.helpers import cli, write
from support.media import clip, picture
from support.traffic import members

import ownbench
from ownbench import InputError


def listing(path, name="data/items.csv"):
    return write(name, f"image,input,reference\n{path},Colour?,red\n")


def test_a_changed_file_is_asked_again_and_a_moved_one_is_not(serve):
    server, path = serve("red"), picture("data/a.png")
    ownbench.run(listing("a.png"), server.spec)
    path = path.rename("data/b.png")
    ownbench.run(listing("b.png"), server.spec)
    cell = {"bytes": path.read_bytes(), "path": None}
    table = pa.Table.from_pylist([{"image": cell, "input": "Colour?", "reference": "red"}])
    parquet.write_table(table, "items.parquet")
    ownbench.run("items.parquet", server.spec)
    assert server.calls == 1
    picture(path, "blue")
    ownbench.run(listing("b.png"), server.spec)
    assert server.calls == 2


def test_one_question_about_many_pictures_is_many_items(serve):
    paths = [picture(f"{k}.png", note=str(k)) for k in range(12)]
    result = ownbench.run(
        [{"input": "Colour?", "image": path, "reference": "red"} for path in paths],
        (server := serve("red")).spec,
    )
    assert (server.calls, result.scores[0].score.n) == (12, 12)
    assert result.scores[0].score.low > 0.7


@pytest.mark.parametrize("path", ["../private/a.png", "ABSOLUTE", "link.png"])
def test_a_path_cannot_leave_the_files_folder_unless_allowed(serve, path):
    server, outside = serve("red"), picture("private/a.png").resolve()
    items = listing(path.replace("ABSOLUTE", str(outside)))
    Path("data/link.png").symlink_to(outside)
    assert "--media-from" in cli("run", items, "-m", server.spec, status=2).stderr
    assert server.calls == 0
    assert "100.0%" in cli("run", items, "-m", server.spec, "--media-from", outside.parent).stdout


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent.png", "there is no file"),
        ("https://example.com/a.png", "is an address"),
        ("text.png", "it is none of png"),
        ("huge.png", "larger than the limit"),
    ],
)
def test_a_file_that_cannot_be_sent_is_named_with_its_row(path, cause):
    write("data/text.png", "SECRET=1")
    with picture("data/huge.png").open("ab") as huge:
        huge.truncate(101 << 20)
    with pytest.raises(InputError, match=f"row 2.*{cause}"):
        ownbench.run(listing(path), lambda text, image: "red")


@pytest.mark.parametrize("column", ["file", "screenshot", "front_image", "Image Path"])
def test_columns_of_files_as_people_name_them(serve, column):
    picture("data/pics/a.PNG")
    items = write("data/items.csv", f"{column},input,reference\npics\\a.PNG,Colour?,red\n")
    ownbench.run(items, (server := serve("red")).spec)
    assert "data:image/png" in str(server.bodies)


def test_files_in_a_column_of_another_name_are_said_not_to_be_sent(serve):
    picture("a.png")
    items = write("items.csv", "source,input,reference\na.png,Colour?,red\n")
    assert "'source' are not sent" in cli("run", items, "-m", serve("red").spec).stderr


def test_examples_with_the_same_question_show_their_own_pictures(serve):
    rows = [
        {"input": "Colour?", "image": picture(f"{k}.png", note=str(k)), "reference": "red"}
        for k in range(4)
    ]
    ownbench.run(rows, (server := serve("red")).spec, protocol={"shots": 2})
    assert {len(set(re.findall("base64,[^']+", str(body)))) for body in server.bodies} == {3}


def test_a_speakers_clips_are_sealed_together():
    rows = [
        {"audio": clip(f"{k}.wav", str(k)), "said": f"word {k}", "speaker": f"s{k % 6}"}
        for k in range(24)
    ]
    ownbench.sample(rows, "support", n=24, columns={"reference": "said"})
    ownbench.seal()
    assert len({(member.item.cluster, member.item.half) for member in members()}) == 6


def test_a_probe_would_drop_the_files_and_is_refused():
    picture("data/a.png")
    with pytest.raises(InputError, match="would leave out"):
        ownbench.probe(listing("a.png"), lambda text, image: "red")


def test_a_backup_holds_the_files(monkeypatch):
    monkeypatch.setenv("OWNBENCH_PASSPHRASE", "a long phrase")
    data = picture("data/a.png").read_bytes()
    ownbench.run(listing("a.png"), lambda text, image: "red")
    shutil.rmtree("data")
    cli("backup", "copy.age")
    cli("restore", "copy.age", "--project", "restored")
    assert [path.read_bytes() for path in Path("restored/.ownbench/media").iterdir()] == [data]


@pytest.mark.parametrize(
    "cell",
    [
        r'["scans\001.png", "scans\new.png"]',
        r"['scans\001.png', 'scans\new.png']",
        r'["scans\\001.png", "scans\\n\u0065w.png"]',
    ],
)
@pytest.mark.parametrize("column", ["image", "screenshots"])
def test_a_list_may_hold_windows_paths(cell, column):
    files = [picture("scans/001.png"), picture("scans/new.png", "blue")]
    quoted = cell.replace('"', '""')
    items = write("items.csv", f'{column},input,reference\n"{quoted}",Colour?,red\n')
    sent = []

    def model(text, images):
        sent.extend(Path(path).read_bytes() for path in images)
        return "red"

    ownbench.run(items, model)
    assert sent == [file.read_bytes() for file in files]


def test_several_paths_in_plain_text_are_told_how_to_be_a_list():
    picture("data/a.png")
    with pytest.raises(InputError, match="as a list"):
        ownbench.run(listing("a.png; a.png"), lambda text, images: "red")
