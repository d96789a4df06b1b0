"""`ownbench scan`."""

import codecs
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ownbench.core.concurrency import cores
from ownbench.core.errors import InputError
from ownbench.core.json_data import plain
from ownbench.core.keys import fingerprint, message_pairs
from ownbench.core.options import recast, takes
from ownbench.core.processes import on_cores
from ownbench.core.text import listing
from ownbench.core.version import __version__
from ownbench.features.scan import confirm as scan_confirm
from ownbench.features.scan import items as scan_items
from ownbench.features.scan.corpus.pieces import Corpus, survey
from ownbench.features.scan.items import ScanTarget
from ownbench.features.scan.options import ScanOptions
from ownbench.features.scan.pipeline import Checkpoint, CorpusResult, CorpusScan, Scanner, Settings
from ownbench.features.scan.rescore import rescore
from ownbench.features.scan.result import Scan, findings
from ownbench.features.scan.semantic.search import SemanticIndex, SemanticSettings
from ownbench.features.seal import api
from ownbench.project.folder import Project
from ownbench.project.own.workbench import split_name
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress
from ownbench.project.store import audits, seals
from ownbench.project.store.database import has_store, open_store, store_path
from ownbench.running.cluster import admitted, check_cluster
from ownbench.running.options import Options, several
from ownbench.stats.intervals import proportion
from ownbench.tables.reader import is_path
from ownbench.tables.replacing import NEW_FILE
from ownbench.tables.writer import check_table_path

# The work that a kill can lose. Embedding is a thousand times slower than reading.
PIECE_BYTES, SEMANTIC_PIECE_BYTES = 32 << 20, 256 << 10
_SEMANTIC_STRIPES = 64
# Raise it with any change to what is found, or older results would be reused.
_METHOD = 3


def result_of(
    sought: ScanTarget, scanner: Scanner, corpus: Corpus, scanned: CorpusResult, doubts: list[str]
) -> Scan:
    matched = {match.item for match in scanned.matches}
    unsearched = [item for item in scanner.index.unsearched if item not in matched]
    found = list(dict.fromkeys(m.item for m in scanned.matches if m.confirmed is not False))
    searched = len(sought.items) - len(unsearched)
    warnings = [f"{path} holds the items themselves, and was left out." for path in corpus.left_out]
    if unsearched:
        warnings.append(
            f"Too short for a copy to mean anything, and not looked for: {listing(unsearched)}."
        )
    if scanner.semantic and (short := scanner.semantic.unsearched):
        warnings.append(f"Too short to look for rewordings of: {listing(short)}.")
    if scanned.unreadable:
        names = listing([file.source for file in scanned.unreadable], 3)
        warnings.append(f"Not read, or not in full: {names}. Items may be there too.")
    result = Scan(
        name=sought.name,
        items=len(sought.items),
        matches=scanned.matches,
        found=found,
        counts=scanned.counts,
        unsearched=unsearched,
        files=corpus.files,
        bytes=sum({(p.path, p.path or id(p)): p.size for p in corpus.pieces}.values()),
        unreadable=scanned.unreadable,
        semantic=scanner.semantic is not None,
        warnings=[*warnings, *doubts],
    )
    return (
        replace(result, share=proportion(len(found) / searched, searched)) if searched else result
    )


def with_retired(result: Scan, home: Project) -> Scan:
    """Retire the items that were found, except those that only match in meaning, unconfirmed."""
    # Likeness alone is too often wrong to spend labelled items on.
    sure = {
        m.item
        for m in result.matches
        if m.confirmed or (m.confirmed is None and m.kind != "semantic")
    }
    retired = [item for item in result.found if item in sure]
    if retired:
        api.retire(result.name, retired, reason="found in a corpus", project=home.root)
    warnings = list(result.warnings)
    if kept := [item for item in result.found if item not in sure]:
        warnings.append(
            f"Not retired, since they match only in meaning: {listing(kept)}. Read the matches, "
            "or have a model check them with --confirm."
        )
    return replace(result, retired=retired, warnings=warnings)


def recorded(result: Scan, sought: ScanTarget, home: Project) -> Scan:
    rescored, more = rescore(sought.name, sought.items, result.found, home)
    result = replace(result, rescored=rescored, findings=[*findings(result), *more])
    if has_store(home.root):
        with open_store(home.root) as db:
            audits.add(db, sought.name, "scan", sought.items, result.findings)
    return result


@guarded
@takes(ScanOptions)
def scan(options: ScanOptions) -> Scan:
    """Look for a benchmark's items in a corpus.

    Args:
        target: A path, a data frame, a list of dicts, or a benchmark's name.
        corpus: A file, a folder or a data frame; a list of those; or a list of dicts.
        semantic: Also look for rewordings and translations, with `embedder` at `threshold`.
        confirm: A model that is asked about each match that is not a plain copy.
        base_url: The endpoint of `confirm`. `api_key_env` names the variable with its key.
        budget: The most that `confirm` may cost, in dollars.
        dry_run: Scan, and put the cost of `confirm` in `preview`. Nothing is sent to it, and
            nothing is recorded, retired or written.
        fields: The fields of a record that hold its text. `*` is all of them.
        min_overlap: The least share of an item that a partial copy must have.
        keep: How many matches to keep for each item. All are counted.
        retire: Retire the found items of an own benchmark, in a new version. A match in
            meaning alone must be confirmed.
        clean: Write the items that were not found to this file.
        scheduler: A Dask scheduler's address, or a cluster's name from the config.
        fresh: Read everything again, rather than reuse an earlier scan's parts.
        half: Of an own benchmark. Both are scanned if left out.

    Calling again resumes a scan that was cut short.
    """
    home, log = Project.find(options.project), options.progress or Progress()
    settings = _settings(options)
    sought = scan_items.sought(options.target, recast(options, Options), home, log)
    _check_hand_over(options.target, sought, options.retire, options.clean)
    if (options.dry_run or options.budget is not None) and not options.confirm:
        raise InputError("only --confirm costs anything.", "Leave out --dry-run and --budget.")
    items = sought.as_asked()
    if options.scheduler:
        check_cluster(options.scheduler, "scan", sought.items, home)
    model = _confirmer(options, home, log)
    meaning = _meaning(options.semantic, options.embedder, options.threshold)
    size = SEMANTIC_PIECE_BYTES if meaning else PIECE_BYTES
    avoid = [sought.file] if sought.file else []
    files = survey(_sources(options.corpus), size, _SEMANTIC_STRIPES if meaning else 1, avoid)
    scanner = Scanner(items, settings, SemanticIndex(items, meaning) if meaning else None)
    checkpoint = _checkpoint(scanner, files, home, options.fresh)
    sweep = CorpusScan(scanner, files, checkpoint)
    if options.scheduler:
        with admitted(options.scheduler, "scan", sought.name, sought.items, home, log) as cluster:
            if scanner.semantic:
                # Or each worker would embed the items.
                scanner.semantic.prepare()
            scanned = sweep.run(cluster.map, size, log)
    else:
        # One embedding model already uses every core.
        most = options.workers or (1 if meaning else cores())
        scanned = sweep.run(partial(on_cores, most=most), size, log)
    _check_read(scanned)
    sealed = seals.in_force()
    matches = scan_items.with_items(scanned.matches, items, sealed)
    said = scan_confirm.Confirmed(matches, [], 0)
    if model:
        said = scan_confirm.confirm(
            matches, sought.items, model, sought.name, home, log, options.dry_run
        )
    scanned = scanned._replace(matches=scan_items.redacted(said.matches, sealed))
    result = result_of(sought, scanner, files, scanned, list(said.warnings))
    if options.dry_run:
        return replace(result, preview=said.preview, next="the same without --dry-run.")
    result = recorded(result, sought, home)
    result = replace(result, complete=not said.failed, budget_reached=said.budget_reached)
    clean = options.clean
    if clean and (warning := scan_items.write_clean(Path(clean), sought, result.found, sealed)):
        result.warnings.append(warning)
    if options.retire and result.complete:
        result = with_retired(result, home)
    if not has_store(home.root):
        checkpoint.remove()
    return replace(result, next=scan_items.next_step(result, sought, clean))


def _confirmer(options: ScanOptions, home: Project, log: Progress) -> scan_confirm.Confirmer | None:
    if not options.confirm:
        return None
    endpoint = {"base_url": options.base_url, "api_key_env": options.api_key_env}
    return scan_confirm.confirmer(options.confirm, home, endpoint, options.budget, log)


def _settings(options: ScanOptions) -> Settings:
    keep, share, workers = options.keep, options.min_overlap, options.workers
    if keep < 1 or (workers is not None and workers < 1):
        raise InputError("keep and workers must be at least 1.", "Raise it or leave it out.")
    if not 0 <= share <= 1:
        raise InputError("the least overlap is a share from 0 to 1.", "Write 80% as 0.8.")
    encoding = options.read.encoding if options.read else None
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding.", "Use one such as cp1256.") from None
    return Settings(tuple(several(options.fields)), encoding, keep, share)


def _check_hand_over(target: Any, sought: ScanTarget, retire: bool, clean: Any) -> None:
    """Check --retire and --clean before the scan, which may take hours."""
    if retire and (not sought.own or split_name(target)[1] is not None):
        raise InputError(
            "--retire is for the latest version of a benchmark drawn with `ownbench sample`.",
            "--clean FILE writes the other items of a file or a public benchmark.",
        )
    if clean and sought.own:
        raise InputError("--clean is not for a benchmark of your own.", "Pass --retire.")
    if clean:
        check_table_path(Path(clean), NEW_FILE)


def _meaning(
    wanted: bool, embedder: str | None, threshold: float | None
) -> SemanticSettings | None:
    if not wanted and embedder is None and threshold is None:
        return None
    usual = SemanticSettings()
    return SemanticSettings(
        embedder or usual.embedder, usual.threshold if threshold is None else threshold
    )


def _sources(corpus: Any) -> Sequence[Any]:
    several = isinstance(corpus, list | tuple) and not any(isinstance(c, Mapping) for c in corpus)
    if several and not corpus:
        raise InputError("no corpus is named.", "Name its files or folders after the benchmark.")
    if any(is_path(each) and str(each) == "-" for each in (corpus if several else [corpus])):
        raise InputError("a corpus cannot be piped in.", "Save it to a file, compressed or not.")
    return corpus if several else [corpus]


def _checkpoint(scanner: Scanner, corpus: Corpus, home: Project, fresh: bool) -> Checkpoint:
    """Open the scan's checkpoint: beside the store if there is one, or else in the cache."""
    # Only a project with a store has sealed items, so only its folder can get their text.
    stored = has_store(home.root)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser(), "ownbench")
    items = [
        [i.id, message_pairs(i.messages), i.follow_ups, i.choices, i.references]
        for i in scanner.items
    ]
    meaning = scanner.semantic and scanner.semantic.settings
    key = fingerprint([_METHOD, __version__, items, plain(scanner.settings), plain(meaning)])
    worth_it = stored or len(corpus.pieces) > 1
    folder = (store_path(home.root).parent if stored else cache) / "scans"
    checkpoint = Checkpoint(folder, key, corpus.pieces if worth_it else [])
    checkpoint.prune()
    if fresh:
        checkpoint.remove()
    return checkpoint


def _check_read(scanned: CorpusResult) -> None:
    if scanned.read:
        return
    reasons = [f"{file.source} ({file.reason})" for file in scanned.unreadable]
    why = f": {listing(reasons, 3)}" if reasons else ""
    raise InputError(
        f"the corpus holds no text that could be read{why}.",
        "Check the paths and any --field. A cluster's workers need the files at the same paths.",
    )
