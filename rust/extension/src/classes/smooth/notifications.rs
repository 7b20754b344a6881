//! The engine's notifications. They reach us even where a user's script replaces `_ready` and
//! `_process`.

use godot::classes::CanvasItem;
use godot::classes::notify::{CanvasItemNotification, Node3DNotification, NodeNotification};
use godot::prelude::*;
use smooth_core::follow::Cut;

use super::This;
use crate::runtime::canvas;
use crate::runtime::driver::{self, Call, Driven};

/// The notifications that concern a Smooth node.
#[derive(Clone, Copy)]
pub enum Notice {
    Parented,
    Entered,
    Exiting,
    ChildrenChanged,
    Paused(bool),
    VisibilityChanged,
    InterpolationReset,
    /// In 2D, which is how a change of `top_level` shows.
    CanvasEntered,
    /// In the editor only.
    Moved,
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
                (Any::EXIT_TREE, ..) => Self::Exiting,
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
                    Self::Moved
                }
                _ => return None,
            },
        )
    }
}

impl<D: Driven> This<D> {
    pub fn notice(&self, notice: Notice) {
        let (node, key) = (self.as_node(), self.key);
        if godot::init::is_editor_hint() {
            return self.notice_in_editor(notice);
        }
        match notice {
            Notice::Exiting => driver::exit::<D>(key),
            // Before the engine sees it enter, and schedules a reset for it.
            Notice::Parented => driver::opt_out_of_interpolation(node),
            _ if !node.is_inside_tree() => {}
            Notice::InterpolationReset if !driver::own_reset_is_under_way() => {
                if !D::IS_3D {
                    canvas::reset_above(node.instance_id());
                }
                self.jump(Call::Cut(Cut::Reset));
            }
            Notice::ChildrenChanged => driver::children_changed::<D>(key),
            Notice::Paused(paused) => driver::pause::<D>(key, paused),
            _ if !crate::engine::on_main_thread() => {}
            Notice::Entered => driver::enter::<D>(key, self.node.clone()),
            Notice::VisibilityChanged if is_visible(node) => driver::shown::<D>(key),
            Notice::CanvasEntered if !driver::own_reset_is_under_way() => driver::promote::<D>(key),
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
