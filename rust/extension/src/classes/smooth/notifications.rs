//! The engine's notifications. They reach us even where a user's script replaces `_ready` and
//! `_process`.

use godot::classes::CanvasItem;
use godot::classes::notify::{CanvasItemNotification, Node3DNotification, NodeNotification};
use godot::prelude::*;

use super::This;
use crate::engine::on_main_thread;
use crate::runtime::world::{Driven, lock};
use crate::runtime::{jumps, nodes};
use crate::sinks::nodes::{own_reset_is_under_way, turn_interpolation_off};

/// The notifications that concern a Smooth node.
#[derive(Clone, Copy)]
pub enum Notice {
    Parented,
    Entered,
    /// Its own turn in a tick.
    PhysicsProcess,
    /// It, or something above it, has moved.
    Moved,
    ChildrenChanged,
    Paused(bool),
    VisibilityChanged,
    InterpolationReset,
    /// In 2D, which is how a change of `top_level` shows.
    CanvasEntered,
    /// In the editor only.
    Edited,
}

impl Notice {
    pub fn of<D: Driven>(what: i32) -> Option<Self> {
        use {
            CanvasItemNotification as Canvas, Node3DNotification as Spatial,
            NodeNotification as Any,
        };
        Some(
            match (
                Any::from(what),
                D::IS_3D.then(|| Spatial::from(what)),
                (!D::IS_3D).then(|| Canvas::from(what)),
            ) {
                (Any::PARENTED, ..) => Self::Parented,
                (Any::ENTER_TREE, ..) => Self::Entered,
                (Any::INTERNAL_PHYSICS_PROCESS, ..) => Self::PhysicsProcess,
                (_, Some(Spatial::TRANSFORM_CHANGED), _)
                | (.., Some(Canvas::TRANSFORM_CHANGED)) => Self::Moved,
                (Any::PAUSED, ..) => Self::Paused(true),
                (Any::UNPAUSED, ..) => Self::Paused(false),
                (Any::RESET_PHYSICS_INTERPOLATION, ..) => Self::InterpolationReset,
                (_, Some(Spatial::VISIBILITY_CHANGED), _)
                | (.., Some(Canvas::VISIBILITY_CHANGED)) => Self::VisibilityChanged,
                (.., Some(Canvas::ENTER_CANVAS)) => Self::CanvasEntered,
                (Any::CHILD_ORDER_CHANGED, ..) => Self::ChildrenChanged,
                (_, Some(Spatial::LOCAL_TRANSFORM_CHANGED), _)
                | (.., Some(Canvas::LOCAL_TRANSFORM_CHANGED))
                    if godot::init::is_editor_hint() =>
                {
                    Self::Edited
                }
                _ => return None,
            },
        )
    }
}

impl<D: Driven> This<D> {
    pub fn notified(&self, notice: Notice) {
        match notice {
            _ if godot::init::is_editor_hint() => self.notice(notice),
            // These two come for each node of a crowd, and need nothing looked up.
            Notice::PhysicsProcess => nodes::seat::<D>(self.id),
            Notice::Moved => lock::<D>().nodes().disturb(self.key()),
            _ => self.notice(notice),
        }
    }

    fn notice(&self, notice: Notice) {
        let Some(node) = self.node() else { return };
        if godot::init::is_editor_hint() {
            return self.notice_in_editor(node, notice);
        }
        match notice {
            Notice::Parented => turn_interpolation_off(node),
            _ if !node.is_inside_tree() => {}
            Notice::Entered if on_main_thread() => {
                lock::<D>().nodes().set_hidden(self.key(), !is_visible(node));
                nodes::enter::<D>(self.id);
            }
            Notice::Paused(is_paused) => nodes::set_paused::<D>(self.id, is_paused),
            Notice::ChildrenChanged => nodes::note_children::<D>(self.id),
            Notice::VisibilityChanged => {
                lock::<D>().nodes().set_hidden(self.key(), !is_visible(node))
            }
            _ if own_reset_is_under_way() => {}
            Notice::InterpolationReset => jumps::engine_reset::<D>(node),
            Notice::CanvasEntered => lock::<D>().nodes().note_top_level(self.key()),
            _ => {}
        }
    }
}

fn is_visible(node: Gd<Node>) -> bool {
    match node.try_cast::<Node3D>() {
        Ok(node) => node.is_visible_in_tree(),
        Err(node) => node.try_cast::<CanvasItem>().is_ok_and(|node| node.is_visible_in_tree()),
    }
}
