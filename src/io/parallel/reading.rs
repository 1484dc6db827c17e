//! The thread that reads a pipe, and deals its blocks to the workers in turn.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::round::{Message, Queue};
use crate::io::input::Stream;
use crate::io::threads;
use crate::io::threads::lock;

/// Starts the reading thread, and gives it the stream. If that fails, the stream stays where it is.
/// This thread is not scoped, since a run that fails must not wait for its read of a slow pipe to return.
pub fn start<O: Default + Send + 'static>(
    stream: &mut Stream,
    empty: Receiver<Message<O>>,
    queues: Vec<Queue<O>>,
) -> Option<JoinHandle<Stream>> {
    let shared = Arc::new(Mutex::new(std::mem::replace(stream, Stream::Ended)));
    let take = |shared: &Mutex<Stream>| std::mem::replace(&mut *lock(shared), Stream::Ended);
    let for_thread = Arc::clone(&shared);
    let read = move || {
        let mut stream = take(&for_thread);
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
    };
    threads::builder().spawn(read).inspect_err(|_| *stream = take(&shared)).ok()
}
