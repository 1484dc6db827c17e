//! A list of files as Parquet, written and read.
