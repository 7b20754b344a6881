//! The classes that games see. They check arguments, and hand commands to the runtime.
//!
//! Their members, constants and defaults are released, and cannot change.

mod audit;
mod buffer;
pub mod clock;
mod clock_settings;
mod pixel_view;
mod properties;
mod receiver;
mod skeleton;
pub mod smooth;
mod sync;
mod toolbox;
