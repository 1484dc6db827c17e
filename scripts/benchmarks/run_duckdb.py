"""Runs the SQL on stdin, in a process whose memory can be measured. Prints the seconds and the first cell."""

import json
import sys
import time

import duckdb

query, start = sys.stdin.read(), time.perf_counter()
rows = duckdb.connect().execute(f"set enable_progress_bar = false; {query}").fetchall()
print(json.dumps([time.perf_counter() - start, str(rows[0][0]) if rows else ""]))
