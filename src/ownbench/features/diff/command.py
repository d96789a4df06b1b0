"""`diff`."""

import ownbench
from ownbench.console.flags import Comment, Json, Page
from ownbench.core.options import call
from ownbench.features.diff.options import DiffOptions


def diff(
    options: DiffOptions, markdown: Comment = None, output: Page = None, as_json: Json = False
) -> None:
    """Show what changed between two runs, and which items it fixed and broke. Makes no calls."""
    from ownbench.console.screen import Screen
    from ownbench.core.findings import command
    from ownbench.features.diff import view
    from ownbench.tables.replacing import check_output
    from ownbench.tables.writer import write_bytes

    if markdown:
        check_output(markdown, view.MARKDOWN)
    result, screen = call(ownbench.diff, options), Screen()
    document = view.view(result)
    screen.present(result, document, as_json, document.caveats)
    if markdown:
        write_bytes(markdown, view.markdown(result).encode(), view.MARKDOWN)
        screen.note(f"Wrote {markdown}.")
    if output:
        screen.note(f"Wrote {ownbench.report(result, output)}.")
    save = command("check", result.name, "--save", project=options.project)
    keep = (
        "undo the change. To keep it all the same,"
        if view.verdict(result).status == "none"
        else "to keep the change,"
    )
    screen.note(f"Next: {keep} `{save}` makes the latest run the baseline.")
