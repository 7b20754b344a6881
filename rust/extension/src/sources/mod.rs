//! Reading the game. What the worlds read, through [`scene`], runs no script.

pub mod bodies;
pub mod bones;
pub mod camera_2d;
pub mod early_scripts;
pub mod kinds;
pub mod layers;
pub mod lens;
pub mod looks;
pub mod packed;
pub mod period;
pub mod property;
pub mod scene;
pub mod screens;
pub mod visual;
