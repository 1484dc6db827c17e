//! Kernel trace text: perf stacks, block requests and DLM locks.
