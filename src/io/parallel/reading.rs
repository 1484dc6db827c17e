//! The thread that reads a pipe, and deals its blocks to the workers in turn.

use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;

use super::round::{Message, Queue};
use crate::io::input::Stream;
use crate::io::threads;

/// Starts the reading thread, which gives back what is left of the stream.
/// This thread is not scoped, since a run that fails must not wait for its read of a slow pipe to return.
pub fn start<O: Default + Send + 'static>(
    mut stream: Stream,
    empty: Receiver<Message<O>>,
    queues: Vec<Queue<O>>,
) -> JoinHandle<Stream> {
    threads::spawn(move || {
        if let Stream::Here(splitter) = &mut stream {
            // Another core parses the bytes, so nothing is gained by reading less than a block.
            splitter.sizes.read = splitter.sizes.block;
        }
        let mut turn = 0;
        while let Ok(Some(mut round)) = empty.recv()
            && stream.fill(&mut round.job(0).piece)
        {
            let next_turn = (turn + usize::from(round.job(0).piece.ends_block)) % queues.len();
            if queues[turn].send(Some(round)).is_err() {
                break;
            }
            turn = next_turn;
        }
        stream
    })
}
