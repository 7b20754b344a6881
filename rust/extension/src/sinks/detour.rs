//! Putting a node somewhere else for a moment, for engine code that asks the node where it is.
//!
//! No node is notified of the way there or back, so no body is moved and no script runs. Afterwards
//! the node has the very same transform, rotation and scale.

use std::cell::RefCell;
use std::iter::successors;
use std::marker::PhantomData;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use smooth_core::{Affine, Matrix, is_same, is_usable};

use crate::engine::raw::pose::{self, Components, Notifications};
use crate::engine::raw::{Handle, node};
use crate::engine::{Dimension, Packed, walk_ids};

thread_local! {
    /// The nodes that are on a detour.
    static AWAY: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
    /// The nodes that have told the servers of a detour, and so have moved their bodies too.
    static MISPLACED: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// Until this is dropped, the engine does not tell some nodes of their moves.
pub struct Muted<D: Dimension>(Vec<(InstanceId, Notifications)>, PhantomData<D>);

impl<D: Dimension> Muted<D> {
    pub fn new(nodes: impl IntoIterator<Item = InstanceId>) -> Self {
        let mut muted = Self(Vec::new(), PhantomData);
        nodes.into_iter().for_each(|id| _ = muted.add(id));
        muted
    }

    /// A node and all that its moves can reach.
    fn branch(root: InstanceId) -> Self {
        let mut muted = Self::new([]);
        walk_ids(root, |id, _, _| muted.add(id));
        muted
    }

    /// Returns whether the node has a transform.
    fn add(&mut self, id: InstanceId) -> bool {
        let Some(heard) = pose::notifications::<D>(id) else { return false };
        if heard != [false; 2] {
            pose::switch_notifications::<D>(id, heard, false);
            self.0.push((id, heard));
        }
        true
    }
}

impl<D: Dimension> Drop for Muted<D> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(id, heard)| pose::switch_notifications::<D>(*id, *heard, true));
    }
}

/// The node goes back when this is dropped, unless something else has moved it.
pub struct Detour<D: Dimension> {
    node: Handle<D>,
    own: D::Packed,
    /// `None` if the node is neither turned nor scaled, so that there is nothing to lose.
    components: Option<Components>,
    away: D::Packed,
    muted: Option<Muted<D>>,
}

impl<D: Dimension> Detour<D> {
    /// `None` if the node is there already, or cannot get there. It has to be inside the tree.
    pub fn to(id: InstanceId, global: &D::Affine) -> Option<Self> {
        let node = Handle::<D>::new(id)?;
        let (own, now) = (node.transform(false)?, node.global().filter(|it| !is_same(it, global))?);
        let away = Some(own.unpack() * global.relative_to(&now)?).filter(is_usable)?;
        let is_plain = own.unpack().basis() == D::Matrix::IDENTITY;
        let (components, away) =
            (if is_plain { None } else { Components::of::<D>(id) }, Packed::pack(&away));
        let muted = Some(Muted::branch(id));
        node.set_local(&away);
        AWAY.with_borrow_mut(|all| all.push(id));
        Some(Self { node, own, components, away, muted })
    }
}

impl<D: Dimension> Drop for Detour<D> {
    fn drop(&mut self) {
        let id = self.node.id();
        AWAY.with_borrow_mut(|all| all.retain(|it| *it != id));
        if self.node.transform(false) != Some(self.away) {
            return;
        }
        self.muted.get_or_insert_with(|| Muted::branch(id));
        self.node.set_local(&self.own);
        // The engine works one out from the other, and only one of the two ways is exact.
        if let Some(components) = self.components.filter(|it| Components::of::<D>(id) != Some(*it))
        {
            components.assign_to(id);
            if self.node.transform(false) != Some(self.own) {
                self.node.set_local(&self.own);
            }
        }
    }
}

/// Several nodes, each at a global transform of its own. Other moves are notified meanwhile.
pub fn all_to<D: Dimension>(mut places: Vec<(InstanceId, D::Affine)>) -> Vec<Detour<D>> {
    places.sort_by_cached_key(|(id, _)| lineage(*id).count());
    let begin = |(id, global): &(_, _)| {
        let mut detour = Detour::to(*id, global)?;
        detour.muted = None;
        Some(detour)
    };
    places.iter().filter_map(begin).collect()
}

/// Whether the node, or one above it, is on a detour.
pub fn includes(id: InstanceId) -> bool {
    AWAY.with_borrow(|away| !away.is_empty() && lineage(id).any(|it| away.contains(&it)))
}

/// Has a node tell the servers where it is. May run a user's script.
pub fn announce_place(id: InstanceId) {
    if node::is_in_tree(id) {
        // A CanvasItem's has the same number.
        pose::notify(id, Node3DNotification::TRANSFORM_CHANGED);
    }
}

/// A node that has announced a detour has bodies as well as what it draws.
pub fn put_bodies_back_later(id: InstanceId) {
    MISPLACED.with_borrow_mut(|all| all.push(id));
}

/// Call it once the frame is drawn. May run a user's script.
pub fn put_bodies_back() {
    MISPLACED.take().into_iter().for_each(announce_place);
}

fn lineage(id: InstanceId) -> impl Iterator<Item = InstanceId> {
    successors(Some(id), |it| node::parent(*it))
}
