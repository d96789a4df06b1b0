"""Keys come from the environment, and are never stored or printed."""

import os

from ownbench.core.errors import InputError


def read_key(variable: str | None) -> str:
    key = os.environ.get(variable or "", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has.", "Paste the key again.")
    return key


def missing_key(variable: str | None) -> InputError:
    if variable is None:
        return InputError(
            "no key is named for this vendor's address.",
            "Name the variable that holds it with api_key_env or --api-key-env.",
        )
    # The name is not echoed if it looks like a key that was pasted in its place.
    name = variable if variable.isupper() else "the variable in api_key_env"
    return InputError(f"{name} is not set.", "Set it in the environment or in .env.")


def key_fix(variable: str | None) -> str:
    if variable:
        return f"Check the key in {variable}."
    return "Name the variable that holds this server's key with api_key_env."
