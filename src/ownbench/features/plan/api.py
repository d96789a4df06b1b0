"""`ownbench plan`."""

from ownbench.comparing.results import Comparison, with_every_score
from ownbench.core import figures
from ownbench.core.errors import InputError
from ownbench.core.options import call, recast, takes
from ownbench.core.rules import Rules
from ownbench.features.plan.analysis import SMALLEST_GAP, Planner, from_figures, from_pilot
from ownbench.features.plan.options import PlanOptions
from ownbench.features.plan.result import Planning
from ownbench.project.folder import Folder, Project
from ownbench.project.privacy import guarded
from ownbench.running.compare import compare
from ownbench.running.compare_options import CompareOptions
from ownbench.running.options import several
from ownbench.tables.values import share, typed, whole

_USUAL_ITEMS = 500
_MOST_CANDIDATES = 10_000


@guarded
@takes(PlanOptions)
def plan(options: PlanOptions) -> Planning:
    """What a number of items can show, and how many it takes to see a gap. Makes no calls.

    Shares are written as 0.8, 80 or "80%": a bare number below 1 is a share of the scale.

    Args:
        pilot: What `compare` takes or returns. The arguments from `run` on are those of `compare`.
        items: The size to look at. The pilot's, or 500, if left out.
        score: The worse candidate's score, if there is no pilot.
        gap: By how much the better one is ahead. The decision's margin if left out.
        discordance: The share of items that just one of the two gets right, if there is no pilot.
        power: The chance of seeing the gap that is aimed for.
        candidates: How many will be compared. The pilot's, or two, if left out.
        pair: The pilot's candidates to plan for. Its top two if left out.
    """
    pilot, candidates, discordance = options.pilot, options.candidates, options.discordance
    if not 0.5 <= (aim := share(options.power, "--power")) <= 0.9999:
        raise InputError(
            f"--power is {aim * 100:.4g}%.", "Give one from 50% to 99.99%, such as 80."
        )
    items = None if options.items is None else whole(options.items, "--items")
    if candidates is not None:
        candidates = whole(candidates, "--candidates", 2, _MOST_CANDIDATES)
    pair = several(options.pair)
    wanted = _gap(options.gap, options.project)
    unknown = {"gap": options.gap}
    if pilot is None and options.run is None:
        reading = [options.columns, options.ignore, options.scale, options.metric, options.task]
        if pair or any(reading):
            raise InputError("some of these options are for a pilot.", "Name a run or a file too.")
        given = None if options.score is None else share(options.score, "--score")
        if given is not None and options.gap is not None:
            _check_room(given, wanted)
        differ = None if discordance is None else share(discordance, "--discordance")
        basis = from_figures(given, wanted, differ)
        unknown |= {"items": items, "score": options.score}
    else:
        if options.score is not None or discordance is not None:
            fix = "Leave them out. To name a file's column of scores: --column score=NAME."
            raise InputError("--score and --discordance are measured on the pilot.", fix)
        if not isinstance(pilot, Comparison):
            pilot = call(compare, recast(options, CompareOptions, target=pilot))
        basis = from_pilot(with_every_score(pilot), pair, wanted)
        candidates = candidates or max(len(pilot.scores), 2)
    assumed = [name for name, value in unknown.items() if value is None]
    if basis.discordance.method in ("assumed", "undefined"):
        assumed.append("discordance")
    items = items or (basis.pilot.items if basis.pilot else _USUAL_ITEMS)
    planner = Planner(basis, wanted, aim, candidates or 2)
    return planner.plan(items, assumed, _echo(options.gap, basis.scale))


def _gap(gap: float | str | None, project: Folder) -> float:
    if gap is None:
        margin = Project.find(project).config.decision.margin
        return margin if margin >= SMALLEST_GAP else Rules().margin
    if (found := typed(gap, "--gap").share) < SMALLEST_GAP:
        raise InputError("no set could show so small a gap.", "Give a --gap of 0.01% or more.")
    return found


def _check_room(score: float, gap: float) -> None:
    if score + gap > 1 + 1e-9:
        raise InputError(
            f"a score of {score * 100:.4g}% and a gap of {figures.points(gap, (0, 1))} come to "
            "more than 100%.",
            "--score is the worse candidate's. A bare gap below 1 is a share: for half a point, "
            "write 0.5%.",
        )


def _echo(gap: float | str | None, scale: tuple[float, float]) -> list[str]:
    """Say how a gap was read, where it could well have been meant another way."""
    if gap is None or (found := typed(gap, "--gap")).marked:
        return []
    span = scale[1] - scale[0]
    read = f"--gap {found.number:g} is read as {figures.points(found.share * span, scale)}"
    if scale != (0, 1) and found.number < span and abs(found.share * span - found.number) > 1e-9:
        other = f"--gap {found.number / span * 100:.4g}%"
        return [f"{read}, {found.share:.1%} of the scale. For {found.number:g}, write {other}."]
    if scale == (0, 1) and found.number == 1:
        return [f"{read}, since only a number below 1 is a share."]
    if scale == (0, 1) and 0.2 <= found.number < 1:
        return [f"{read}, as --margin would be. For {found.number:g} points, add a % sign."]
    return []
