//! The mouse, the touch screen and the keyboard. Events go through Chromium's own input handling, so they
//! scroll, move the focus and hit elements as a reader's do.

use serde_json::{Value, json};

use super::{ALT, Browser, CTRL, Point};

impl Browser {
    /// The modifier keys that are down during the events that follow; 0 for none.
    pub fn hold(&mut self, modifiers: u32) {
        self.modifiers = modifiers;
    }

    fn mouse(&mut self, kind: &str, (x, y): Point, mut event: Value) {
        for (key, value) in [("type", json!(kind)), ("x", json!(x)), ("y", json!(y))] {
            event[key] = value;
        }
        event["modifiers"] = json!(self.modifiers);
        self.call("Input.dispatchMouseEvent", event);
    }

    pub fn move_to(&mut self, point: Point) {
        self.mouse("mouseMoved", point, json!({}));
    }

    pub fn double_click(&mut self, point: Point) {
        self.click(point);
        self.mouse("mousePressed", point, json!({"button": "left", "buttons": 1, "clickCount": 2}));
        self.mouse("mouseReleased", point, json!({"button": "left", "clickCount": 2}));
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        self.move_to(from);
        self.mouse("mousePressed", from, json!({"button": "left", "buttons": 1, "clickCount": 1}));
        if from != to {
            for point in [((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0), to] {
                self.mouse("mouseMoved", point, json!({"button": "left", "buttons": 1}));
            }
        }
        self.mouse("mouseReleased", to, json!({"button": "left", "clickCount": 1}));
    }

    /// Turns the wheel; a positive distance scrolls down.
    pub fn wheel(&mut self, point: Point, distance: f64) {
        self.move_to(point);
        self.mouse("mouseWheel", point, json!({"deltaX": 0, "deltaY": distance}));
        self.settle();
    }

    fn touch(&mut self, kind: &str, fingers: &[Point]) {
        let fingers = fingers.iter().enumerate().map(|(id, (x, y))| json!({"id": id, "x": x, "y": y}));
        self.call("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": Vec::from_iter(fingers)}));
    }

    /// Touches the screen and lets go. It needs [`Browser::be_phone`].
    pub fn tap(&mut self, point: Point) {
        self.touch("touchStart", &[point]);
        self.touch("touchEnd", &[]);
        self.settle();
    }

    /// Moves each finger from its first point to its second: one finger swipes, and two pinch.
    pub fn swipe(&mut self, fingers: &[(Point, Point)]) {
        const STEPS: u32 = 8;
        for step in 0..=STEPS {
            let between = |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(STEPS);
            let points = fingers.iter().map(|(from, to)| (between(from.0, to.0), between(from.1, to.1)));
            self.touch(if step == 0 { "touchStart" } else { "touchMove" }, &Vec::from_iter(points));
        }
        self.touch("touchEnd", &[]);
        self.settle();
    }

    /// Presses and releases a key: a character, or a name such as `Escape`, `Enter` or `ArrowLeft`.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Backspace" => (8, ""),
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            " " => (32, " "),
            "PageUp" => (33, ""),
            "PageDown" => (34, ""),
            "End" => (35, ""),
            "Home" => (36, ""),
            "ArrowLeft" => (37, ""),
            "ArrowUp" => (38, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            "Delete" => (46, ""),
            _ => (0, if self.modifiers & (CTRL | ALT) == 0 { key } else { "" }),
        };
        for kind in ["keyDown", "keyUp"] {
            let mut event = json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            event["modifiers"] = json!(self.modifiers);
            self.call("Input.dispatchKeyEvent", event);
        }
    }
}
