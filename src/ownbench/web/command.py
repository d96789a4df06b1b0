"""`serve`."""

import contextlib
from collections.abc import Sequence

import ownbench
from ownbench.console.flags import Json
from ownbench.core.options import call
from ownbench.running.listening import Link
from ownbench.web.options import ServeOptions


def serve(options: ServeOptions, as_json: Json = False) -> None:
    """Start the web app: browse results, label, adjudicate, grade and vote."""
    from ownbench.console.screen import Screen
    from ownbench.core.findings import command

    screen = Screen()
    step = command("status")

    def ready(links: Sequence[Link]) -> None:
        nonlocal step
        screen.show_links(links, options.host, as_json)
        if len(links) == 1:
            screen.note(
                "Keep this link to yourself: it shows every answer. `ownbench serve NAME` adds "
                "links for labelling an own benchmark. Ctrl-C stops."
            )
            return
        which = ["--metric", options.metric] if options.metric else []
        word = "rank" if options.vote else "judge" if options.grade else "agreement"
        step = command(word, options.name, *which)
        screen.note(
            "Give each person only their own link, and keep the owner's, which shows every answer. "
            "Every click is saved. Ctrl-C stops."
        )

    with contextlib.suppress(KeyboardInterrupt):
        call(ownbench.serve, options, ready=ready, progress=screen)
    screen.next(step, options.project)
