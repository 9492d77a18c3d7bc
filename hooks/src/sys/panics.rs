//! A panic as an error like any other, so that a hook can still answer.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static LAST_PANIC: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Runs `body`, and turns a panic into its message.
pub fn caught<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(|panic| LAST_PANIC.set(panic.to_string())));
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    panic::set_hook(outer);
    result.map_err(|_| LAST_PANIC.take())
}
