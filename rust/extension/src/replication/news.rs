//! What playback has to tell those who draw. It never calls them; the runtime collects this.

use godot::prelude::*;
use smooth_core::Space;

use super::registry::Replicated;

pub enum News<S: Space> {
    /// The body is moved in frames from now on, and is smooth already; or no longer so.
    Plays { body: InstanceId, plays: bool },
    /// A played-back body has just made a cut, which only a teleport's users hear of.
    Cut { body: InstanceId, by: S::Affine, is_teleport: bool },
    /// A predicted body has just been moved by its error.
    Corrected { body: InstanceId, by: S::Affine },
    /// A body that is moved here is about to make a cut, or just has.
    Teleports { body: InstanceId },
}

pub fn tell<D: Replicated>(news: News<D>) {
    D::registry().news.borrow_mut().push(news);
}

/// The news since the last call, oldest first. For the main thread only.
pub fn take_news<D: Replicated>() -> Vec<News<D>> {
    D::registry().news.take()
}
