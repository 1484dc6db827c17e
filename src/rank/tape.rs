//! Tells data that went to tape, or came back, from data that was written or deleted.

/// The word for a change in which the apparent size stayed and the state changed. The arguments are the
/// change in apparent size of all the files, and of those whose state is `migrated`.
pub fn change_of_state(bytes: i128, bytes_on_tape: i128) -> Option<&'static str> {
    // A few new logs beside the recalled files do not make the recall growth.
    let has_stayed = bytes.abs() * 10 < bytes_on_tape.abs();
    has_stayed.then_some(if bytes_on_tape < 0 { "recalled" } else { "migrated" })
}
