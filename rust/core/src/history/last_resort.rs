//! The one place where the size of a move decides anything.
//!
//! Nearly always it is known whether a move is a jump: from what was called, and from the kind of
//! body. It is not known if a call breaks its promise or comes a tick late, or if there is no call
//! at all, as when a pooled object is shown somewhere else. Those cases end here.

/// Whether one move is over four times as long as another. Both are given squared.
pub fn dwarfs(size: f32, other: f32) -> bool {
    size > 16.0 * other
}
