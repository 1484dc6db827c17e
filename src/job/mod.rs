//! Running a scan, and the nightly archive.
