"""The flags that say how items are put to the models. A public benchmark has its own defaults."""

from typing import Annotated

from typer import Option

from ownbench.cli.options import flag

Shots = Annotated[int | None, flag("--shots", "N", "Worked examples before each item.")]
Cot = Annotated[bool | None, Option("--cot/--no-cot", help="Ask for reasoning before the answer.")]
Mode = Annotated[
    str | None,
    flag("--mode", "MODE", "generate an answer, or logprob: take the likeliest choice."),
]
Answer = Annotated[str | None, flag("--answer", "FORM", "Name a choice by its letter or its text.")]
Shuffle = Annotated[
    bool | None, Option("--shuffle/--no-shuffle", help="Put the choices in a seeded random order.")
]
Normalise = Annotated[
    str | None,
    flag("--normalise", "BY", "Compare the log-probabilities of texts by sum, chars or tokens."),
]
ChatTemplate = Annotated[
    bool | None,
    Option(
        "--chat-template/--no-chat-template",
        help="Score log-probabilities inside the model's chat template. Default: no.",
    ),
]
Seed = Annotated[int | None, flag("--seed", "N", "For --shots, --shuffle and --limit. Default: 0.")]
Split = Annotated[str | None, flag("--split", "NAME", "The split of a public benchmark to score.")]
Revision = Annotated[
    str | None, flag("--revision", "REF", "The branch, tag or commit of its data on the hub.")
]
