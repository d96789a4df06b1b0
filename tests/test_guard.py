import sys

import pytest
from support.guard import loopback_only


@pytest.mark.parametrize(
    ("event", "arguments"),
    [("socket.connect", [None, ("192.0.2.1", 443)]), ("socket.getaddrinfo", ["host.invalid", 443])],
)
def test_the_guard_refuses_to_leave_loopback(event, arguments):
    # Only the audit event is raised, so nothing is sent even if the guard is broken.
    with pytest.raises(PermissionError):
        sys.audit(event, *arguments)
    assert loopback_only.attempts.pop() in ("192.0.2.1", "host.invalid")
