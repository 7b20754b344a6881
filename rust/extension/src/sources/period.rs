//! The engine's properties that come round again: angles, and the way along a closed path.

use std::f64::consts::TAU;

use godot::classes::{Path2D, Path3D, PathFollow2D, PathFollow3D};
use godot::prelude::*;

use super::property::Property;

#[derive(Clone, Copy)]
pub enum Period {
    Angle(f64),
    Progress,
    ProgressRatio,
}

impl Period {
    pub fn of(property: &Property) -> Option<Self> {
        let holder = property.holder.try_to::<Gd<Node>>().ok()?;
        let turns = ["CanvasItem", "CanvasLayer", "Node3D"].iter().any(|it| holder.is_class(*it));
        let follows = ["PathFollow2D", "PathFollow3D"].iter().any(|it| holder.is_class(*it));
        match property.name.to_string().trim_start_matches("global_") {
            "rotation" if turns => Some(Self::Angle(TAU)),
            "rotation_degrees" if turns => Some(Self::Angle(360.0)),
            "progress" if follows => Some(Self::Progress),
            "progress_ratio" if follows => Some(Self::ProgressRatio),
            _ => None,
        }
    }

    /// `None` while the property does not come round.
    pub fn length(self, property: &Property) -> Option<f64> {
        match self {
            Self::Angle(turn) => Some(turn),
            Self::Progress => loop_length(&property.holder),
            Self::ProgressRatio => loop_length(&property.holder).map(|_| 1.0),
        }
    }
}

fn loop_length(holder: &Variant) -> Option<f64> {
    let length = if let Ok(follower) = holder.try_to::<Gd<PathFollow2D>>() {
        let path = follower.get_parent()?.try_cast::<Path2D>().ok()?;
        follower.has_loop().then_some(path.get_curve()?.get_baked_length())
    } else {
        let follower = holder.try_to::<Gd<PathFollow3D>>().ok()?;
        let path = follower.get_parent()?.try_cast::<Path3D>().ok()?;
        follower.has_loop().then_some(path.get_curve()?.get_baked_length())
    };
    length.map(f64::from).filter(|length| *length > 0.0)
}
