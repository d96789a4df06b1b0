import json
import subprocess

import pytest
from support.helpers import OWNBENCH


@pytest.fixture
def start():
    """Starts `ownbench serve`, and gives its process, with `owner`, and each rater's link."""
    processes = []

    def serve(*words):
        command = [*OWNBENCH, "serve", "--port", "0", "--json", *words]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        *links, owner = json.loads(processes[-1].stdout.readline())["links"]
        processes[-1].owner = owner["url"]
        return processes[-1], {link["name"]: link["url"] for link in links}

    yield serve
    for process in processes:
        process.kill()
        process.communicate()
