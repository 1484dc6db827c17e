//! Matches each DLM message that one node sent to another node's receipt of it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::event::FieldFault;
use crate::trace::words::{decimal, pairs};

/// How many sendings and receipts of one sender's messages are kept. This bounds the memory, and a sample this large
/// still has a delay close to the least.
const MOST_SIGHTINGS: usize = 1 << 17;

/// A message, as one end of it was traced.
pub struct Message {
    /// The DLM's own id of the node that sent it.
    pub sender: u32,
    pub is_send: bool,
    /// The DLM's id of the node that it is for. Older kernels do not trace it.
    receiver: Option<u32>,
    /// A hash of the fields that tell it from the sender's other messages.
    identity: u64,
}

impl Message {
    /// Reads a message event. It gives None for events of other kinds.
    pub fn parse(tracepoint: &[u8], fields: &[u8]) -> Result<Option<Message>, FieldFault> {
        let is_send = match tracepoint {
            b"dlm_send_message" | b"dlm_send_rcom" => true,
            b"dlm_recv_message" | b"dlm_recv_rcom" => false,
            _ => return Ok(None),
        };
        let (mut sender, mut receiver, mut sequence) = (None, None, None);
        let mut hasher = DefaultHasher::new();
        for (key, value) in pairs(fields) {
            match key {
                b"h_nodeid" => sender = decimal(value),
                b"dst" => receiver = decimal(value),
                b"h_seq" | b"seq" => sequence = decimal::<u64>(value),
                b"h_lockspace" | b"m_type" | b"m_lkid" | b"m_remid" | b"rc_type" => value.hash(&mut hasher),
                b"m_hash" | b"rc_id" => {
                    value.hash(&mut hasher);
                    break;
                }
                _ => {}
            }
        }
        let (sender, sequence) = sender.zip(sequence).ok_or(FieldFault::Damaged)?;
        sequence.hash(&mut hasher);
        Ok(Some(Message { sender, is_send, receiver, identity: hasher.finish() }))
    }
}

/// One end of a message: its sending or its receipt, at a time on that node's own clock.
struct Sighting {
    identity: u64,
    time: i64,
    receiver: Option<u32>,
    node: u16,
    is_send: bool,
}

/// A sample of one sender's messages. Whenever it is full it is halved by identity, so that both ends of a
/// message are kept or dropped together.
#[derive(Default)]
struct SenderSample {
    sightings: Vec<Sighting>,
    halvings: u32,
}

/// The messages of all traces, kept for aligning the clocks.
#[derive(Default)]
pub struct MessageLog {
    by_sender: BTreeMap<u32, SenderSample>,
}

impl MessageLog {
    pub fn add(&mut self, message: &Message, node: u16, time: i64) {
        let Message { sender, is_send, receiver, identity } = *message;
        let sample = self.by_sender.entry(sender).or_default();
        if identity.trailing_zeros() >= sample.halvings {
            sample.sightings.push(Sighting { identity, time, receiver, node, is_send });
        }
        if sample.sightings.len() >= MOST_SIGHTINGS {
            sample.halvings += 1;
            sample.sightings.retain(|sighting| sighting.identity.trailing_zeros() >= sample.halvings);
        }
    }

    /// For each sending and receiving node, the least of receive time minus send time, each on its own clock.
    pub fn least_delays(self) -> BTreeMap<(usize, usize), i64> {
        let mut delays = BTreeMap::new();
        for SenderSample { mut sightings, .. } in self.by_sender.into_values() {
            sightings
                .sort_unstable_by_key(|sighting| (sighting.identity, sighting.receiver, sighting.is_send));
            for alike in sightings.chunk_by(|a, b| a.identity == b.identity) {
                // Sequence numbers count for each peer, so without the receiver they can be ambiguous.
                let lacks_receiver = alike[0].receiver.is_none();
                for ends in alike.chunk_by(|a, b| lacks_receiver || a.receiver == b.receiver) {
                    let [one, other] = ends else { continue };
                    let (send, receipt) = if one.is_send { (one, other) } else { (other, one) };
                    if send.is_send && !receipt.is_send && send.node != receipt.node {
                        let least = delays.entry((send.node.into(), receipt.node.into())).or_insert(i64::MAX);
                        *least = (receipt.time - send.time).min(*least);
                    }
                }
            }
        }
        delays
    }
}
