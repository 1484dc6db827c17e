//! The row that is chosen, and the part of a list that is on the screen.

/// Positions in a list whose length the caller knows.
#[derive(Clone, Copy, Default)]
pub struct ScreenCursor {
    pub row: usize,
    /// The first row on the screen.
    pub top: usize,
}

/// How far a key moves. A negative number moves toward the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    Rows(isize),
    Pages(isize),
    First,
    Last,
}

impl Movement {
    /// Where the step ends, if it starts at `start` and cannot pass `last`.
    pub fn from(self, start: usize, last: usize, page: usize) -> usize {
        let distance = match self {
            Movement::Rows(rows) => rows,
            Movement::Pages(pages) => pages * page as isize,
            Movement::First => isize::MIN,
            Movement::Last => isize::MAX,
        };
        start.min(last).saturating_add_signed(distance).min(last)
    }
}

impl ScreenCursor {
    /// How many rows are above the chosen row on the screen.
    pub fn line(self) -> usize {
        self.row.saturating_sub(self.top)
    }

    pub fn take(&mut self, step: Movement, length: usize, page: usize) {
        let last = length.saturating_sub(1);
        self.row = step.from(self.row, last, page);
        if matches!(step, Movement::Pages(_)) {
            self.top = step.from(self.top, last, page);
        }
    }

    /// Scrolls as little as brings the row into view, and leaves no room unused at the end.
    pub fn scroll_into_view(&mut self, length: usize, page: usize) {
        self.row = self.row.min(length.saturating_sub(1));
        let least = (self.row + 1).saturating_sub(page.max(1));
        self.top = self.top.min(length.saturating_sub(page)).clamp(least, self.row);
    }
}
