"""`review`."""

import contextlib
import json
from collections.abc import Sequence

import ownbench
from ownbench.console.flags import Json
from ownbench.core.options import call
from ownbench.features.review.options import ReviewOptions
from ownbench.running.listening import Link


def review(options: ReviewOptions, as_json: Json = False) -> None:
    """Read only the answers that differ, until the choice is settled."""
    import threading
    import webbrowser

    from ownbench.console.screen import Screen
    from ownbench.core.json_data import plain
    from ownbench.features.review import view

    screen = Screen()

    def ready(links: Sequence[Link]) -> None:
        people = links[:-1]
        screen.show_links(people, options.host, as_json)
        screen.note("Every key is saved. Ctrl-C stops, and `ownbench review` goes on from there.")
        if len(people) == 1:
            # Some ways of opening a browser wait until it is closed.
            threading.Thread(target=webbrowser.open, args=[people[0].url], daemon=True).start()

    with contextlib.nullcontext() if options.in_browser else screen.working():
        found = call(ownbench.review, options, ready=ready, progress=screen)
    if as_json and options.in_browser:
        print(json.dumps(plain(found)))
    else:
        screen.present(found, view.standing(found, options), as_json)
    screen.note(f"Next: {view.next_step(found, options)}")
