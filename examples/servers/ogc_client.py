"""Ask `tensity serve ogc` with OWSLib (pip install owslib). In this folder:

tensity serve ogc &
python ogc_client.py http://127.0.0.1:5000
"""

import sys
import time

import requests
from owslib.ogcapi.processes import Processes

QUESTION = {
    "wants": ["population"],
    "sources": ["tracts.geojson"],
    "on": "wards.geojson",
    "declare": {"population": "extensive"},
    "method": "area",
}

server = Processes(sys.argv[1])
print("Processes:", *(process["id"] for process in server.processes()))

best = server.execute("plan", QUESTION, response="raw")["plans"][0]
print("Plan:", ", ".join(best["chain"]))

server.execute("run", QUESTION, response="raw", async_=True)
job = server.response_headers["Location"]
while requests.get(job, timeout=10).json()["status"] in ("accepted", "running"):
    time.sleep(0.1)
for row in requests.get(f"{job}/results", timeout=10).json()["table"]:
    print(row["ward"], round(row["population"]))
