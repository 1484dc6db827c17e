"""Has DuckDB and pyarrow read the file p, and write what they read in each of their ways."""

import importlib

duckdb, parquet = map(importlib.import_module, ["duckdb", "pyarrow.parquet"])

for version in ["V1", "V2"]:
    for codec in ["zstd", "snappy"]:
        duckdb.sql(f"""copy (from read_parquet('p') order by hash(name)) to 'duckdb-{version}-{codec}.parquet'
                       (parquet_version {version}, compression {codec})""")

table = parquet.read_table("p")
parquet.write_table(table, "arrow-default.parquet")
parquet.write_table(table, "arrow-v2.parquet", data_page_version="2.0", compression="zstd", row_group_size=99)
parquet.write_table(table, "arrow-pages.parquet", data_page_size=1, write_batch_size=7, compression="none")
encodings = {"dir": "DELTA_BYTE_ARRAY", "name": "DELTA_LENGTH_BYTE_ARRAY", "perm": "BYTE_STREAM_SPLIT"}
encodings |= {"bytes": "DELTA_BINARY_PACKED", "kb": "BYTE_STREAM_SPLIT", "atime": "DELTA_BINARY_PACKED"}
parquet.write_table(table, "arrow-encodings.parquet", use_dictionary=False, column_encoding=encodings)

# Without compression or checksums, damage reaches every decoder.
few = table.select(["dir", "name", "perm", "bytes", "kb", "atime", "user"]).slice(0, 9)
bare = {"compression": "none", "store_schema": False, "write_statistics": False}
parquet.write_table(few, "bare", use_dictionary=["user"], column_encoding=encodings, **bare)

# DuckDB skips row groups by our statistics.
query = (
    "select count(*) from read_parquet('p') where dir >= '/g/a' and dir < '/g/b' and uid > 0 and perm = 420"
)
rows = table.to_pylist()
wanted = sum("/g/a" <= row["dir"] < "/g/b" and row["uid"] > 0 and row["perm"] == 0o644 for row in rows)
assert wanted > 0 and duckdb.sql(query).fetchall() == [(wanted,)]
