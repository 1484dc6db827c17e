//! What is known of one lock between two of its events.

use super::event::Request;
use super::mode::Mode;

/// One lock id of one node.
pub struct Lock {
    pub node: u16,
    pub id: u32,
    /// The index of the lock's resource.
    pub resource: usize,
    /// A call that has not returned. It may yet be rejected, and then it changes nothing.
    pub call: Option<Call>,
    pub wait: Option<Wait>,
    /// The index of the current hold in the resource's spans.
    pub hold: Option<usize>,
    /// An unlock has been accepted, and its answer has not come yet.
    pub is_unlocking: bool,
    /// Until this is set, the lock may have been held since before the trace.
    pub hold_is_known: bool,
    /// Until this is set, the lock may have been waiting since before the trace.
    pub wait_is_known: bool,
    pub predecessor: Option<Predecessor>,
}

/// A call into the DLM, and the time at which it started.
#[derive(Clone, Copy)]
pub enum Call {
    Request { request: Request, resource: usize, time: i64 },
    Unlock { time: i64 },
}

/// A request that has been accepted, and not yet answered.
pub struct Wait {
    /// The index of its span in the resource's spans.
    pub span: usize,
    pub request: Request,
    /// The mode that a down-conversion gave up, and keeps after all if it fails.
    pub given_up: Option<Mode>,
}

/// The lock that had this id before. The kernel reuses an id at once, so that lock's last answer can be
/// traced after the next lock's request.
pub struct Predecessor {
    pub resource: usize,
    pub wait: Option<usize>,
    pub is_unlocking: bool,
}

impl Lock {
    pub fn new(node: u16, id: u32, resource: usize) -> Lock {
        Lock {
            node,
            id,
            resource,
            call: None,
            wait: None,
            hold: None,
            is_unlocking: false,
            hold_is_known: false,
            wait_is_known: false,
            predecessor: None,
        }
    }
}
