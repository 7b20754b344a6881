//! Finding nodes, and reaching the main thread.
//!
//! A script can free any node whenever it runs, so nodes are kept by id and found anew.

use godot::classes::Engine;
use godot::prelude::*;

use super::raw::node;
use super::{Dimension, EngineNode};

pub fn on_main_thread() -> bool {
    godot::init::is_main_thread()
}

/// A Callable that any thread may call. The web without threads has only the plain kind.
#[allow(clippy::disallowed_methods)]
pub fn callable<R: ToGodot>(
    name: &'static str,
    function: impl FnMut(&[&Variant]) -> R + Send + Sync + 'static,
) -> Callable {
    #[cfg(feature = "threads")]
    return Callable::from_sync_fn(name, function);
    #[cfg(not(feature = "threads"))]
    return Callable::from_fn(name, function);
}

/// Runs `work` on the main thread, with the engine's next deferred calls.
pub fn defer(work: impl Fn() + Send + Sync + 'static) {
    callable("smooth_deferred", move |_| work()).call_deferred(&[]);
}

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// The node with this id, if it is alive and of this class.
pub fn find<T: EngineNode>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}

/// Like [`find`], and inside the tree.
pub fn find_in_tree<T: EngineNode>(id: InstanceId) -> Option<Gd<T>> {
    find::<T>(id).filter(|node| node.upcast_ref::<Node>().is_inside_tree())
}

/// The parent, if it is of the same dimension.
pub fn parent_of<D: Dimension>(node: &Gd<D::Node>) -> Option<Gd<D::Node>> {
    node.upcast_ref::<Node>().get_parent()?.try_cast().ok()
}

/// Visits `root` and its descendants, internal ones too, leaving out the children of every node
/// for which `visit` returns false.
pub fn walk(root: Gd<Node>, mut visit: impl FnMut(&Gd<Node>) -> bool) {
    let mut stack = vec![root];
    while let Some(node) = stack.pop() {
        if visit(&node) {
            stack.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        }
    }
}

/// Like [`walk`], for a whole level: in the tree's order, and only if `root` is inside the tree.
/// `visit` is given a node, its depth and its number of children, and may not change the tree.
pub fn walk_ids(root: InstanceId, mut visit: impl FnMut(InstanceId, usize, usize) -> bool) {
    // Each node on the way down, with the children that are left.
    let mut way: Vec<(InstanceId, std::ops::Range<usize>)> = Vec::new();
    let mut next = Some(root).filter(|root| node::is_in_tree(*root));
    loop {
        if let Some(id) = next {
            let count = node::child_count(id);
            if visit(id, way.len(), count) && count > 0 {
                way.push((id, 0..count));
            }
        }
        while way.pop_if(|(_, left)| std::ops::Range::is_empty(left)).is_some() {}
        let Some((parent, left)) = way.last_mut() else { return };
        next = left.next().and_then(|index| node::child(*parent, index));
    }
}
