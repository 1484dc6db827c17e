//! dirflame-scan and its scripts, against the stand-in for mmapplypolicy.

mod deferred;
mod exec_scripts;
mod nodes;
mod walk;
