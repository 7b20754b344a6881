//! Lending borrowed work to the engine's worker threads.

use std::sync::{PoisonError, RwLock};

type Work = &'static (dyn Fn() + Sync);

/// A place where threads that outlive a piece of work can find it.
pub struct Loan(RwLock<Option<Work>>);

impl Loan {
    pub const fn new() -> Self {
        Self(RwLock::new(None))
    }

    /// Offers `work` to [`Self::run`] for as long as `meanwhile` takes, and then waits for those who
    /// are running it.
    pub fn lend(&self, work: &(dyn Fn() + Sync), meanwhile: impl FnOnce()) {
        struct Recall<'a>(&'a Loan);
        impl Drop for Recall<'_> {
            fn drop(&mut self) {
                self.0.set(None);
            }
        }
        let _recall = Recall(self);
        // SAFETY: the reference is only followed under the read lock. Before this function ends,
        // also by a panic, `Recall` takes the write lock and removes it.
        self.set(Some(unsafe { std::mem::transmute::<&(dyn Fn() + Sync), Work>(work) }));
        meanwhile();
    }

    /// Runs the work that is on offer, if any.
    pub fn run(&self) {
        if let Some(work) = *self.0.read().unwrap_or_else(PoisonError::into_inner) {
            work();
        }
    }

    fn set(&self, work: Option<Work>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = work;
    }
}
