"""`ownbench review`: in the browser, or by files."""

import contextlib

from ownbench.core.options import takes
from ownbench.features.review.api import by_files, open_review, standing
from ownbench.features.review.options import ReviewOptions
from ownbench.features.review.result import Reviewed
from ownbench.project.privacy import guarded
from ownbench.project.progress import Progress


@guarded
@takes(ReviewOptions)
def review(options: ReviewOptions) -> Reviewed:
    """Have people read the answers on which a run's candidates differ, until the choice is settled.

    With none of `output`, `sheet` and `into`, it serves the page until it is interrupted, and
    `ready` is given each person's private link. When the drawn items run out, it asks the
    candidates about more of the log.

    Args:
        name: A log or a benchmark that was run. The latest run if left out.
        output: A sheet to write the next `n` items to.
        sheet: A sheet that people have filled in, or a data frame of one.
        raters: Who reviews. A sheet is one person's.
        rubric: What counts as right. Grades that were given under another are set aside.
        scores: Go on to a few items on which all agree, so that scores are known too.
        everything: Go on through every item that was drawn.
        into: The name of a new benchmark, whose references are the answers marked right.
        budget: US dollars for further items. By default, what is left of the run's budget.
    """
    with open_review(options) as queue:
        if not options.in_browser:
            return by_files(queue, options)
        from ownbench.web.annotation.reviewing import ReviewPage
        from ownbench.web.server import listen, run_app

        with listen(options) as listener, contextlib.suppress(KeyboardInterrupt):
            progress = options.progress or Progress()
            page = ReviewPage(queue, options.people, progress, new_links=options.new_links)
            run_app(page, queue.reviewed.run.id, listener, queue.home.root, options)
        return standing(queue)
