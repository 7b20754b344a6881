//! The editor's configuration warnings. Each names its cure.

use godot::prelude::*;
use smooth_core::Affine;
use smooth_core::world::Link;

use super::This;
use crate::engine::{find, walk};
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::find_key;

impl<D: Driven> This<D> {
    pub(super) fn warnings(&self) -> PackedStringArray {
        let (Some(node), Some(spatial)) = (self.node(), find::<D::Node>(self.id)) else {
            return PackedStringArray::new();
        };
        let (settings, target) = (self.settings(), self.target(&node));
        let mut warnings = Vec::new();
        if !settings.manual && target.is_none() {
            warnings.push(format!(
                "There is nothing to follow. Make this node a child of a body or another Node{}, or set Target.",
                D::SUFFIX
            ));
        }
        if !settings.in_place {
            if node.get_child_count() == 0 {
                warnings.push(
                    "Only what is beneath this node is smoothed. Move the body's visuals or camera \
                     here, or turn In Place on."
                        .into(),
                );
            }
            warnings.extend(misplaced_physics::<D>(&node, settings.sits_in_ticks()));
            if target.is_some()
                && !settings.manual
                && D::local(&spatial).separation(&D::Affine::IDENTITY) > 1e-8
            {
                warnings.push(
                    "This node's own transform is overwritten when the game runs. Reset it, and move \
                     the children or set Offset instead."
                        .into(),
                );
            }
        } else if let Some(target) = target {
            warnings.extend(self.rival(&target));
        }
        warnings.iter().map(GString::from).collect()
    }

    fn target(&self, node: &Gd<Node>) -> Option<Gd<Node>> {
        let named = lock::<D>().nodes().named(self.key(), Link::Target);
        let target = named.map_or_else(|| node.get_parent(), find_key)?;
        let fits = self.settings().in_place || target.clone().try_cast::<D::Node>().is_ok();
        (fits && !node.is_ancestor_of(&target)).then_some(target)
    }

    fn rival(&self, target: &Gd<Node>) -> Option<String> {
        let draws_it = |child: &Gd<Node>| {
            let other = Self::new(child.instance_id());
            other.id != self.id
                && other.settings().in_place
                && other.target(child).as_ref() == Some(target)
        };
        let rival = target.get_children().iter_shared().find(draws_it)?;
        Some(format!(
            "\"{}\" draws the same node in place. Remove one of the two.",
            rival.get_name()
        ))
    }
}

fn is<D: Driven>(node: &Gd<Node>, class: &str) -> bool {
    node.is_class(&format!("{class}{}", D::SUFFIX))
}

/// The first thing beneath an inserted node that takes part in physics, and is the worse for it.
fn misplaced_physics<D: Driven>(root: &Gd<Node>, sits_in_ticks: bool) -> Option<String> {
    let mut found = None;
    walk(root.clone(), |node| {
        let is_carried = node == root || !node.get("top_level").booleanize();
        if found.is_none() && is_carried {
            let problem = problem_beneath::<D>(node, root, sits_in_ticks);
            found = problem.map(|problem| format!("\"{}\" {problem}", root.get_path_to(node)));
        }
        // A ragdoll's bones belong to the picture.
        found.is_none() && is_carried && !is::<D>(node, "Skeleton")
    });
    found
}

/// Rays, areas and bodies that scripts move have none, as long as `root` sits on its target in ticks.
fn problem_beneath<D: Driven>(
    node: &Gd<Node>,
    root: &Gd<Node>,
    sits_in_ticks: bool,
) -> Option<&'static str> {
    let is_on_body = |node: &Gd<Node>| {
        node.get_parent().is_some_and(|parent| is::<D>(&parent, "CollisionObject"))
    };
    let (is, has) = (|class| is::<D>(node, class), |flag| node.get(flag).booleanize());
    let hits_from_inside = is("ShapeCast") || (is("RayCast") && has("hit_from_inside"));
    if (is("CollisionShape") || is("CollisionPolygon") || is("VehicleWheel")) && !is_on_body(node) {
        Some("only works as a child of its body. Move it directly under the body.")
    } else if is("Joint") {
        Some("is a joint, which would tie its bodies where they are drawn. Move it out.")
    } else if is("RigidBody") && !has("freeze") {
        Some(
            "is a rigid body, which this node would move every frame. Make it Top Level, or move it out.",
        )
    } else if is("PhysicsBody") && !sits_in_ticks {
        Some(
            "takes part in physics, and trails the body with this node. Move it directly under the body.",
        )
    } else if hits_from_inside
        && has("exclude_parent")
        && node.get_parent().as_ref() == Some(root)
        && is_on_body(root)
    {
        Some(
            "would hit the body, which is no longer its parent. Move it directly under the body, or \
             call add_exception() and turn Exclude Parent off.",
        )
    } else {
        None
    }
}
