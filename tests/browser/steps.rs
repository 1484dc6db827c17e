//! The steps that are the same in both browsers, made of each one's own `open_url`, `eval`, `errors`, `drag`
//! and `press`. They are plain methods, and not a trait's, so that a test need import only its browser.

use std::path::Path;

use serde_json::json;

use super::{Browser, Firefox, Point};

macro_rules! impl_steps {
    ($($browser:ty),*) => {$(
        impl $browser {
            /// Saves `svg` as a file and opens it.
            pub fn show(&mut self, svg: impl AsRef<[u8]>) {
                self.show_as("shown.svg", svg.as_ref());
            }

            /// Saves `html` as a file and opens it.
            pub fn show_html(&mut self, html: impl AsRef<[u8]>) {
                self.show_as("shown.html", html.as_ref());
            }

            fn show_as(&mut self, name: &str, page: &[u8]) {
                let file = self.folder.path().join(name);
                std::fs::write(&file, page).unwrap();
                self.open(&file);
            }

            pub fn open(&mut self, file: &Path) {
                self.open_url(&format!("file://{}", std::path::absolute(file).unwrap().display()));
            }

            /// Loads the current page afresh with this fragment, such as `#zoom=a`, as if from a link in a mail.
            pub fn open_fragment(&mut self, fragment: &str) {
                let page = self.eval("location.href.split('#')[0]");
                self.open_url(&format!("{}{fragment}", page.as_str().unwrap()));
            }

            /// The fragment of the current URL, with its `#`, or nothing.
            pub fn fragment(&mut self) -> String {
                self.eval("location.hash").as_str().unwrap().to_owned()
            }

            /// The browser's Back button, for a step within the page.
            pub fn back(&mut self) {
                self.step_in_history(-1);
            }

            pub(super) fn step_in_history(&mut self, steps: i32) {
                self.eval(&format!(
                    "new Promise(done => {{ addEventListener('popstate', () => done(), {{once: true}}); history.go({steps}) }})"
                ));
                self.settle();
            }

            /// Waits until the page has drawn what earlier events asked for. It needs scripts to be allowed.
            pub fn settle(&mut self) {
                self.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
            }

            /// The text of the first element that matches a CSS selector.
            #[track_caller]
            pub fn text(&mut self, selector: &str) -> String {
                let text = self.eval(&format!("document.querySelector({}).textContent", json!(selector)));
                text.as_str().unwrap().to_owned()
            }

            /// The text of every element that matches a CSS selector.
            #[track_caller]
            pub fn texts(&mut self, selector: &str) -> Vec<String> {
                let all =
                    format!("Array.from(document.querySelectorAll({}), one => one.textContent)", json!(selector));
                serde_json::from_value(self.eval(&all)).unwrap()
            }

            /// The middle of the element that a JavaScript expression gives.
            #[track_caller]
            pub fn middle_of(&mut self, element: &str) -> Point {
                let area = self.eval(&format!("({element}).getBoundingClientRect().toJSON()"));
                let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
                (x + width / 2.0, y + height / 2.0)
            }

            #[track_caller]
            pub fn assert_no_errors(&mut self) {
                assert_eq!(self.errors(), [""; 0]);
            }

            pub fn click(&mut self, point: Point) {
                self.drag(point, point);
            }

            /// Scrolls the first element that matches a CSS selector into view, and clicks its middle.
            #[track_caller]
            pub fn click_on(&mut self, selector: &str) {
                let element = format!("document.querySelector({})", json!(selector));
                self.eval(&format!("{element}.scrollIntoView({{block: 'nearest', behavior: 'instant'}})"));
                let middle = self.middle_of(&element);
                self.click(middle);
            }

            pub fn type_text(&mut self, text: &str) {
                text.chars().for_each(|character| self.press(&character.to_string()));
            }
        }
    )*};
}
impl_steps!(Browser, Firefox);
