"""From votes to one table of ratings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ownbench.core.estimate import Estimate
from ownbench.core.text import count, listing
from ownbench.decision.ranking.results import Rating
from ownbench.stats.bradley_terry import ELO, Fit, logistic
from ownbench.stats.contests import Codes, Floats
from ownbench.stats.rating_ranks import proved_wins
from ownbench.stats.sandwich import Sandwich, Spread, effective_count, sandwich

_MEAN = 1000
_FEWEST_CLUSTERS, _FEWEST_EFFECTIVE = 5, 2.5
_FEW_CLUSTERS = 20


def points(value: float) -> float:
    """Rounded past any meaning, so that the order of sums does not show."""
    return round(float(value), 6) + 0.0


def usable_clusters(
    clusters: dict[str, Codes], mass: Floats | None, *, chosen: bool
) -> tuple[dict[str, Codes], list[str]]:
    """The ways of clustering that can be estimated, numbered from 0, and warnings."""
    usable, warnings = {}, []
    for name, labels in clusters.items():
        distinct, codes = np.unique(labels, return_inverse=True)
        if len(distinct) == len(codes) and mass is None:
            continue
        effective = effective_count(np.bincount(codes, mass))
        amount = f"'{name}' has {count(len(distinct), 'value')}"
        if effective < 0.7 * len(distinct):
            amount += f" (uneven, and worth {effective:.0f})"
        too_few = len(distinct) < _FEWEST_CLUSTERS or effective < _FEWEST_EFFECTIVE
        if len(distinct) == 1 or (too_few and not chosen):
            warnings.append(f"{amount}: too few to cluster by. Others might give other ratings.")
            continue
        usable[name] = codes.astype(np.int32)
        if effective < _FEW_CLUSTERS:
            warnings.append(
                f"{amount}, so intervals and ranks must be wide to hold for others like them. To "
                "rate on just these, pass --cluster with another column, or --cluster none."
            )
    return usable, warnings


@dataclass(frozen=True)
class Rated:
    """A fit, with the names and clusters that turn it into figures."""

    names: Sequence[str]
    fit: Fit
    clusters: dict[str, Codes]

    @cached_property
    def spread(self) -> Sandwich:
        return sandwich(self.fit, list(self.clusters.values()))

    @cached_property
    def each(self) -> Spread:
        return self.spread.each()

    @cached_property
    def gap_margins(self) -> Floats:
        return self.spread.gaps(len(self.names)).margin()

    @cached_property
    def method(self) -> str:
        by = f", clustered by {' and '.join(self.clusters)}" if self.clusters else ""
        return f"Bradley-Terry, sandwich{by}"

    @cached_property
    def groups(self) -> list[list[int]]:
        """The largest group first, and in each the best candidate first."""
        group, theta = self.fit.graph.group, self.fit.theta
        order = sorted(range(len(theta)), key=lambda i: (-points(ELO * theta[i]), self.names[i]))
        found: dict[int, list[int]] = {}
        for index in order:
            found.setdefault(group[index], []).append(index)
        return sorted(found.values(), key=len, reverse=True)

    @property
    def order(self) -> list[int]:
        return [index for group in self.groups for index in group]

    @cached_property
    def estimates(self) -> list[Estimate]:
        graph, votes = self.fit.graph, self.fit.votes.met.sum(axis=1)
        margins, apart, found = ELO * self.each.margin(), len(self.groups) > 1, []
        for i, rating in enumerate(_MEAN + ELO * self.fit.theta):
            reasons = ["the votes put no ceiling on it"] * int(graph.no_ceiling[i])
            reasons += ["the votes put no floor under it"] * int(graph.no_floor[i])
            reasons += ["it compares only within its group"] * apart
            low = None if graph.no_floor[i] else points(rating - margins[i])
            high = None if graph.no_ceiling[i] else points(rating + margins[i])
            reason = "; ".join(reasons) or None
            found.append(Estimate(points(rating), low, high, round(votes[i]), self.method, reason))
        return found

    @cached_property
    def ratings(self) -> list[Rating]:
        wins, theta, rows = proved_wins(self.fit, self.spread), self.fit.theta, []
        best, worst = 1 + wins.sum(axis=0), len(theta) - wins.sum(axis=1)
        for number, group in enumerate(self.groups, 1):
            strengths = np.exp(theta[group] - theta[group].max())
            for i, strength in zip(group, strengths / strengths.sum(), strict=True):
                rank, share = (int(best[i]), int(worst[i])), float(f"{strength:.10g}")
                rows.append(Rating(self.names[i], self.estimates[i], rank, share, number))
        return rows

    def win_chances(self) -> list[list[Estimate]]:
        ordered = np.ix_(self.order, self.order)
        gaps = self.fit.theta[:, None] - self.fit.theta
        graph, margins = self.fit.graph, self.gap_margins
        # Across tiers the gap may be any size.
        low = np.where(graph.unchecked.T, 0, logistic(gaps - margins))
        high = np.where(graph.unchecked, 1, logistic(gaps + margins))
        figures = (x[ordered].round(6).tolist() for x in (logistic(gaps), low, high))
        met, together = self.fit.votes.met[ordered].round().astype(int), graph.together[ordered]
        apart = Estimate.undefined("no votes link their groups")
        return [
            [
                Estimate(value, least, most, n, "Bradley-Terry") if linked else apart
                for value, least, most, n, linked in zip(*row, strict=True)
            ]
            for row in zip(*figures, met.tolist(), together.tolist(), strict=True)
        ]

    def warnings(self) -> Iterator[str]:
        if len(self.groups) > 1:
            named = [listing([self.names[i] for i in group], 3) for group in self.groups[:4]]
            yield (
                f"The candidates fall into {len(self.groups)} groups that never met "
                f"({'; '.join(named)}{'; …' * (len(self.groups) > 4)}), so there is no joint "
                "ranking. Ratings compare only within a group. Collect votes across them."
            )
        if not self.fit.graph.ties.any():
            return
        wins, graph = self.fit.votes.wins, self.fit.graph
        unbeaten, winless = wins.sum(axis=0) == 0, wins.sum(axis=1) == 0
        adrift = graph.no_ceiling & graph.no_floor & ~unbeaten & ~winless
        kinds = {
            "Unbeaten": unbeaten,
            "Never won": winless,
            "Never beaten by the main field": graph.no_ceiling & ~graph.no_floor & ~unbeaten,
            "Never beat the main field": graph.no_floor & ~graph.no_ceiling & ~winless,
            "Linked to the rest only by one-sided votes": adrift,
        }
        facts = [
            f"{kind}: {listing([self.names[i] for i in self.order if among[i]])}."
            for kind, among in kinds.items()
            if among.any()
        ]
        yield (
            f"{' '.join(facts)} The votes do not say how large those gaps are. One virtual tie "
            "keeps each rating finite, and its interval is open on that side."
        )
