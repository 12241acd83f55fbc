"""Ask `tensity serve mcp` as an agent would. Needs the extra `mcp`; run it with: python mcp_client.py"""

import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

SERVE = ["-m", "tensity.interfaces", "serve", "mcp", "--root", str(Path(__file__).parent), "--workers", "1"]
QUESTION = {"sources": ["tracts.geojson"], "on": "wards.geojson", "method": "area"}


async def main():
    async with Client(StdioServerParameters(command=sys.executable, args=SERVE)) as client:
        print("Tools:", *(tool.name for tool in (await client.list_tools()).tools))

        mistake = await client.call_tool("run", {"wants": ["populaton"], **QUESTION})
        refusal = mistake.structured_content["refusal"]
        print("Refused:", refusal["cause"], *refusal["fixes"])

        declare = {"population": "extensive"}
        result = await client.call_tool("run", {"wants": ["population"], "declare": declare, **QUESTION})
        for row in result.structured_content["table"]:
            print(row["ward"], round(row["population"]))


asyncio.run(main())
