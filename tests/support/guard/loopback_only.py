"""Refuses any connection or name look-up that would leave this machine."""

import ipaddress
import sys

# A worker of pytest-xdist loads this twice, at start-up and from conftest; both share one list.
attempts = vars(sys).setdefault("_loopback_attempts", [])


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _audit(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if not _is_local(host):
        attempts.append(host)
        print(f"Loopback guard refused: {host}", file=sys.stderr)
        raise PermissionError(f"tests may reach loopback only, not {host}")


sys.addaudithook(_audit)
