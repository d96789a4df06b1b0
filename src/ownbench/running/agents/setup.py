"""How a run puts its candidates to work: which tools, which simulated user, and which limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ownbench.core.errors import InputError
from ownbench.core.keys import fingerprint
from ownbench.core.text import listing
from ownbench.core.types import Item, Message, Request
from ownbench.models.gate import Recipient
from ownbench.models.prices import Tariff
from ownbench.models.registry import make_provider, split_model
from ownbench.project.config import AgentConfig
from ownbench.project.folder import Project
from ownbench.running.agents.toolbox import Toolbox, canned, first_state
from ownbench.running.candidates import resolve
from ownbench.running.plan import Job, Plan, response_key
from ownbench.scoring.base import field_of
from ownbench.tables import roles
from ownbench.tables.records import ReadOptions
from ownbench.tables.validation import validated


def instructions_of(item: Item) -> str | None:
    """Return the simulated user's instructions, if the item's request is its first message."""
    found = field_of(item.fields, *roles.USER_INSTRUCTIONS.names)
    return found and str(found)


@dataclass(frozen=True)
class Agent:
    """`user` is the simulated user's plan, which has no jobs until there is something to answer."""

    limits: AgentConfig
    toolbox: Toolbox
    user: Plan | None

    @property
    def identity(self) -> dict[str, Any]:
        """What a stored benchmark records of it, as a part of its protocol."""
        limits = self.limits.model_dump(exclude={"tools", "user", "controlled"}, exclude_none=True)
        tools = {"tools": self.toolbox.identity[:12]} if self.toolbox else {}
        user = self.user and f"{split_model(self.user.candidate)[1]} ({self._user_key[:8]})"
        return limits | tools | ({"user": user} if user else {})

    @property
    def callers(self) -> list[Plan]:
        return [self.user] if self.user else []

    @property
    def _user_key(self) -> str:
        if self.user is None:
            return ""
        own = self.user.candidate
        return response_key(
            own, self.user.provider, Request(Item(""), (Message("user", own.system or ""),))
        )

    @property
    def recipients(self) -> list[Recipient]:
        """The tools, since they are the team's own code, and are given what a model read."""
        declare = "If they call nothing outside your machines, pass --tools-controlled."
        own = Recipient(
            listing([t["name"] for t in self.toolbox.tools], 3),
            "tools",
            "python:tools",
            self.limits.controlled,
            declare,
        )
        return [own] if self.toolbox else []

    def applied(self, plan: Plan) -> Plan:
        """Return a candidate's plan with a job for each trial. A recording is read as it is."""
        if split_model(plan.candidate)[0] == "file":
            return plan
        tariff = Tariff(plan.candidate, plan.provider)
        if self.limits.max_cost and not tariff.known and plan.provider.remote:
            cause = f"the price of {plan.candidate.name} is unknown, so no cost can be limited."
            raise InputError(cause, "Give it a price in ownbench.yaml.")
        shared, limits = [self.toolbox.identity, self._user_key], fingerprint(self.identity)[:8]

        def trial(job: Job) -> Job:
            item = job.request.item
            request = replace(job.request, tools=self.toolbox.offered(item))
            scene = [*shared, first_state(item), canned(item), instructions_of(item)]
            own = response_key(plan.candidate, plan.provider, request)
            # Each step is stored under only those parts that shape it: see `Trial.slot`.
            key = f"{own}-{fingerprint(scene)[:16]}-{limits}"
            return Job(job.position, (key, job.slot[1]), request)

        return replace(plan, jobs=list(map(trial, plan.jobs)), is_agent=True)


def agent_of(
    given: Mapping[str, Any] | None, configured: AgentConfig, items: Sequence[Item], home: Project
) -> Agent | None:
    """Return the agent that the options or the config ask for, or that canned results imply."""
    asked = {name: value for name, value in (given or {}).items() if value not in (None, False)}
    tools, user = asked.pop("tools", None), asked.pop("user", None) or configured.user
    limits = validated(AgentConfig, configured.model_dump() | asked, "the agent")
    toolbox = Toolbox(tools, Path()) if tools else Toolbox(configured.tools, home.root)
    if not (toolbox or user or any(canned(item) for item in items if item.fields)):
        if asked:
            raise InputError("these limits are for an agent's loop.", "Add --tools or --user.")
        return None
    for item in (item for item in items if item.follow_ups):
        cause = f"'{item.id}' has later turns of its own, which an agent's loop would not ask."
        raise InputError(cause, "Give them to a simulated user, as its instructions.")
    if user is None:
        return Agent(limits, toolbox, None)
    ((candidate, folder),) = resolve([user], home, {}, ReadOptions())
    if split_model(candidate)[0] == "file":
        raise InputError("a recording cannot play the user.", "Name a model or a function.")
    return Agent(limits, toolbox, Plan(candidate, make_provider(candidate, folder), [], "user"))
