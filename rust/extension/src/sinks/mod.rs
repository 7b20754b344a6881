//! Writing to nodes and to the renderer. Unless it says so, anything here may run a script.

pub mod bones;
pub mod canvas;
pub mod detour;
pub mod draw_order;
pub mod enlargement;
pub mod multimesh;
pub mod nodes;
pub mod packed;
pub mod property;
pub mod renderer;
mod rounding;
pub mod viewports;
