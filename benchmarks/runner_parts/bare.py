"""The least that a runner can do: ask, compare, count. It stores nothing."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(url: str, concurrency: str) -> None:
    items = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    waiting, right = iter(items), []

    async def work(session: aiohttp.ClientSession) -> None:
        for item in waiting:
            body = {"model": "mock", "messages": [{"role": "user", "content": item["input"]}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                answer = (await response.json())["choices"][0]["message"]["content"]
            right.append(answer.strip() == item["target"])

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        await asyncio.gather(*(work(session) for _ in range(int(concurrency))))
    print(sum(right) / len(items))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
