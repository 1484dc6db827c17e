//! Writes made-up trace text for benchmarks and tests. The same arguments give the same bytes.
//!
//!     rustc -O --edition 2024 scripts/gentrace.rs
//!     gentrace perf MEGABYTES    perf script: C++ and Java threads, with kernel frames
//!     gentrace dlm EVENTS        trace-cmd report: three gfs2 nodes merged, their clocks apart
//!
//! The totals that a reader should find go to stderr.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Write as _;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let args = Vec::from_iter(std::env::args().skip(1));
    let mut out = BufWriter::with_capacity(1 << 17, io::stdout().lock());
    let written = match (args.first().map(String::as_str), args.get(1).map(|amount| amount.parse::<u64>())) {
        (Some("perf"), Some(Ok(megabytes))) if args.len() == 2 => {
            write_perf(&mut out, megabytes.saturating_mul(1_000_000))
        }
        (Some("dlm"), Some(Ok(events))) if args.len() == 2 => write_dlm(&mut out, events),
        _ => {
            eprintln!("usage: gentrace perf MEGABYTES | gentrace dlm EVENTS");
            return ExitCode::from(2);
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("gentrace: {error}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A seeded source of random numbers (SplitMix64).
struct Rng(u64);

impl Rng {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % limit
    }

    /// Small numbers are far more likely, as hot functions and hot locks are.
    fn skewed(&mut self, limit: u64) -> u64 {
        (0..3).fold(limit, |bound, _| self.below(bound) + 1) - 1
    }
}

const FUNCTIONS: u64 = 4000;
const CALL_PATHS: u64 = 30_000;

/// The kind of code that a frame is in, which decides how its symbol and module look.
#[derive(Clone, Copy)]
enum Code {
    Kernel,
    Native,
    Java,
}

fn push_frame(text: &mut String, code: Code, function: u64, offset: u64) {
    const VERBS: [&str; 8] = ["read", "write", "lookup", "alloc", "flush", "submit", "parse", "dispatch"];
    const NOUNS: [&str; 7] = ["page", "inode", "request", "buffer", "extent", "socket", "record"];
    let (verb, noun) = (VERBS[function as usize % 8], NOUNS[function as usize % 7]);
    let place = function * 0x400 + offset;
    let (base, symbol, module) = match code {
        Code::Kernel => (0xffff_ffff_8100_0000, format!("do_{verb}_{noun}{function}"), "[kernel.kallsyms]"),
        Code::Native if function % 50 == 49 => {
            return writeln!(text, "\t{place:16x} [unknown] (/usr/lib64/libssl.so.3)").unwrap();
        }
        Code::Native => {
            let symbol = format!("store::Table{function}<{noun}>::{verb}(std::string const&, unsigned long)");
            (0x40_0000, symbol, "/opt/store/bin/stored")
        }
        Code::Java => {
            let symbol = format!("Lorg/example/{noun}/Handler{function};::{verb}");
            (0x7f3a_2c00_0000_u64, symbol, "/tmp/perf-4100.map")
        }
    };
    writeln!(text, "\t{:16x} {symbol}+{offset:#x} ({module})", base + place).unwrap();
}

fn write_perf(out: &mut impl Write, bytes: u64) -> io::Result<()> {
    let mut rng = Rng(1);
    let (mut written, mut samples, mut weight, mut micros) = (0, 0, 0, 5_000_000_000_u64);
    let mut text = String::new();
    while written < bytes {
        let path = rng.skewed(CALL_PATHS);
        let (command, pid, code) =
            [("stored", 2200, Code::Native), ("java", 4100, Code::Java)][path as usize % 2];
        let (tid, cpu, period) = (pid + rng.below(16), rng.below(32), 200_000 + rng.below(100_000));
        micros += rng.below(600);
        text.clear();
        let time = seconds(micros);
        writeln!(text, "{command} {pid:5}/{tid:<5} [{cpu:03}] {time:>12}: {period:10} cycles: ").unwrap();

        // The path fixes the callers. Paths share their outer frames, and the leaf is hit anywhere.
        let mut shape = Rng(path);
        let user_depth = 6 + shape.below(24);
        let depth = user_depth + shape.below(2) * shape.below(14);
        for level in (0..depth).rev() {
            let mut call = Rng(level << 32 | (path % (2 << (level / 2))));
            let (function, call_site) = (call.below(FUNCTIONS), 0x15 + 0x2b * call.below(6));
            let offset = if level + 1 == depth { rng.below(0x200) } else { call_site };
            push_frame(&mut text, if level < user_depth { code } else { Code::Kernel }, function, offset);
        }
        writeln!(out, "{text}")?;
        (written, samples, weight) = (written + text.len() as u64 + 1, samples + 1, weight + period);
    }
    eprintln!("samples {samples} weight {weight}");
    Ok(())
}

fn seconds(micros: u64) -> String {
    format!("{}.{:06}", micros / 1_000_000, micros % 1_000_000)
}

const NODES: usize = 3;
/// What each node's clock reads, in microseconds, when the trace begins.
const CLOCK_STARTS: [u64; NODES] = [900_000_000, 897_500_000, 901_250_000];
const WORKERS_PER_NODE: usize = 4;
const INODES: u64 = 2000;
const LOCKSPACE: u32 = 1_234_567_890;

/// A task that locks an inode, works, unlocks it and rests.
#[derive(Clone, Copy)]
struct Worker {
    node: usize,
    lock_id: usize,
}

/// The latest request for an inode. Requests are granted in the order in which they come.
#[derive(Clone, Copy)]
struct LatestRequest {
    worker: Worker,
    exclusive: bool,
    granted: u64,
    released: u64,
    /// When this and all earlier requests have been released.
    free: u64,
}

/// The simulated cluster, and the totals that a reader of its trace should find.
#[derive(Default)]
struct Cluster {
    /// Events are made ahead of their time, and wait here to be written in order. Each has its clock's
    /// reading, a number that breaks ties, its node and its text.
    unwritten: BinaryHeap<Reverse<(u64, u64, usize, String)>>,
    event_count: u64,
    sequence: [[u32; NODES]; NODES],
    latest_requests: BTreeMap<u64, LatestRequest>,
    requests: u64,
    refusals: u64,
    waited: u64,
}

impl Cluster {
    fn emit(&mut self, node: usize, time: u64, name: &str, fields: &str) {
        self.event_count += 1;
        let text = format!("{:<21} {fields}", format!("dlm_{name}:"));
        self.unwritten.push(Reverse((CLOCK_STARTS[node] + time, self.event_count, node, text)));
    }

    fn emit_lock(&mut self, worker: Worker, time: u64, name: &str, fields: &str, inode: u64) {
        let resource =
            String::from_iter(format!("{:8x}{inode:16x}", 2).bytes().map(|byte| format!("{byte:02x}")));
        let fields = format!("ls_id={LOCKSPACE} lkb_id={:x} {fields} res_name={resource}", worker.lock_id);
        self.emit(worker.node, time, name, &fields);
    }

    /// Sends a message from one node to another, and gives the time of its arrival.
    fn send(
        &mut self,
        rng: &mut Rng,
        (from, to): (usize, usize),
        time: u64,
        kind: &str,
        lock_id: usize,
    ) -> u64 {
        if from == to {
            return time + 5;
        }
        self.sequence[from][to] += 1;
        let fields = format!(
            "dst={} h_seq={} h_version=3.2 h_lockspace={LOCKSPACE} h_nodeid={} h_length=112 h_cmd=MSG \
             m_type={kind} m_nodeid={0} m_pid=812 m_lkid={lock_id} m_remid=0 m_parent_lkid=0 \
             m_parent_remid=0 m_exflags= m_sbflags= m_flags= m_lvbseq=0 m_hash=579912409 m_status=0 \
             m_grmode=NL m_rqmode=NL m_bastmode=NL m_asts=3 m_result=0 m_extra=0x",
            to + 1,
            self.sequence[from][to],
            from + 1
        );
        let arrival = time + 60 + rng.skewed(900);
        self.emit(from, time, "send_message", &fields);
        self.emit(to, arrival, "recv_message", &fields);
        arrival
    }

    /// Simulates one request, from its start to its unlock. It gives the time at which the worker is done.
    fn request(&mut self, rng: &mut Rng, worker: Worker, start: u64) -> u64 {
        // Every few seconds, all nodes turn to the same few files.
        let storm = start / 1_000_000;
        let inode = 13_000 + if storm % 7 == 3 { storm % 40 + rng.below(3) } else { rng.skewed(INODES) };
        let (exclusive, is_try) = (rng.below(3) == 0, rng.below(20) == 0);
        let (mode, flags) = (if exclusive { "EX" } else { "PR" }, if is_try { "NOQUEUE" } else { "" });
        let (node, master) = (worker.node, inode as usize % NODES);
        self.emit_lock(worker, start, "lock_start", &format!("mode={mode} flags={flags}"), inode);
        self.emit_lock(worker, start + 3, "lock_end", &format!("mode={mode} flags={flags} error=0"), inode);
        let arrival = self.send(rng, (node, master), start + 1, "REQUEST", worker.lock_id);

        let last = self.latest_requests.get(&inode).copied();
        let turn = last.map_or(0, |last| if exclusive || last.exclusive { last.free } else { last.granted });
        let refused = is_try && turn > arrival;
        let decided = if refused { arrival } else { arrival.max(turn) };
        let answered = self.send(rng, (master, node), decided, "REQUEST_REPLY", worker.lock_id);
        let status = if refused { -11 } else { 0 };
        self.emit_lock(worker, answered, "ast", &format!("sb_flags= sb_status={status}"), inode);
        (self.requests, self.waited) = (self.requests + 1, self.waited + answered - start);
        if refused {
            self.refusals += 1;
            return answered;
        }
        if let Some(last) = last.filter(|last| exclusive || last.exclusive) {
            let told = arrival.max(last.granted) + 50;
            if told < last.released {
                self.emit_lock(last.worker, told, "bast", &format!("mode={mode}"), inode);
            }
        }

        let released = answered + 100 + rng.skewed(40_000);
        self.emit_lock(worker, released, "unlock_start", "flags=", inode);
        self.emit_lock(worker, released + 3, "unlock_end", "flags= error=0", inode);
        let known = self.send(rng, (node, master), released + 1, "UNLOCK", worker.lock_id);
        self.emit_lock(worker, known + 80, "ast", "sb_flags= sb_status=-65538", inode);
        let free = known.max(last.map_or(0, |last| last.free));
        self.latest_requests
            .insert(inode, LatestRequest { worker, exclusive, granted: answered, released, free });
        known + 80
    }

    fn write_until(&mut self, out: &mut impl Write, reading: u64) -> io::Result<()> {
        while self.unwritten.peek().is_some_and(|next| next.0.0 < reading) {
            let Reverse((time, _, node, text)) = self.unwritten.pop().unwrap();
            writeln!(
                out,
                "node{}.dat: {:>16}-812   [000] {:>12}: {text}",
                node + 1,
                "kworker/u9:1",
                seconds(time)
            )?;
        }
        Ok(())
    }
}

/// Writes at least `events` events, ending each request that it has begun.
fn write_dlm(out: &mut impl Write, events: u64) -> io::Result<()> {
    (1..=NODES).try_for_each(|node| writeln!(out, "node{node}.dat: cpus=1"))?;
    let (mut rng, mut cluster) = (Rng(2), Cluster::default());
    let mut ready = BinaryHeap::from_iter((0..NODES * WORKERS_PER_NODE).map(|index| Reverse((0, index))));
    let slowest_clock = CLOCK_STARTS.into_iter().min().unwrap();
    while cluster.event_count < events {
        let Reverse((time, index)) = ready.pop().unwrap();
        cluster.write_until(out, slowest_clock + time)?;
        let done =
            cluster.request(&mut rng, Worker { node: index % NODES, lock_id: 1 + index / NODES }, time);
        ready.push(Reverse((done + 20 + rng.below(4000), index)));
    }
    cluster.write_until(out, u64::MAX)?;
    let Cluster { event_count, requests, refusals, waited, .. } = cluster;
    eprintln!("events {event_count} requests {requests} refused {refusals} waited_us {waited}");
    Ok(())
}
