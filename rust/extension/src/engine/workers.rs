//! Sharing a loop with the engine's worker pool.
//!
//! The caller works too, and never waits for a worker that has not begun. So a pool that the game
//! keeps busy costs nothing but its help.

use std::cell::{Cell, RefCell};
use std::sync::Mutex;

use godot::classes::WorkerThreadPool;
use godot::prelude::*;

use super::raw::Loan;
use super::{callable, lock, on_main_thread};

/// More workers than this would only wait for memory.
const MOST_HELPERS: usize = 7;

static LOAN: Loan = Loan::new();

thread_local! {
    /// Made once, as making it allocates.
    static HELP: RefCell<Option<Callable>> = const { RefCell::new(None) };
    /// The pool keeps a group of tasks until it has been waited for.
    static LAST_GROUP: Cell<Option<i64>> = const { Cell::new(None) };
}

/// Calls `work` with each of `pieces`, in any order and on any thread. It may not use the engine.
pub fn share<T>(pieces: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let mut pool = WorkerThreadPool::singleton();
    let helpers = pieces.len().saturating_sub(1).min(MOST_HELPERS) as i32;
    let is_busy = || LAST_GROUP.get().is_some_and(|group| !pool.is_group_task_completed(group));
    // An engine without threads never frees a group.
    if helpers == 0 || cfg!(not(feature = "threads")) || !on_main_thread() || is_busy() {
        return pieces.for_each(work);
    }
    finish_last_group();
    let pieces = Mutex::new(pieces);
    let drain = || std::iter::from_fn(|| lock(&pieces).next()).for_each(&work);
    LOAN.lend(&drain, || {
        let help = HELP.with_borrow_mut(|help| {
            help.get_or_insert_with(|| callable("smooth_help", |_| LOAN.run())).clone()
        });
        LAST_GROUP.set(Some(pool.add_group_task_ex(&help, helpers).high_priority(true).done()));
        drain();
    });
}

/// Call it on the main thread, before the library is unloaded.
pub fn shut_down() {
    finish_last_group();
    HELP.take();
}

fn finish_last_group() {
    if let Some(group) = LAST_GROUP.take() {
        WorkerThreadPool::singleton().wait_for_group_task_completion(group);
    }
}
