//! A RemoteTransform beneath an inserted node hands on the picture, which must not be blended again.

use godot::prelude::*;
use smooth_core::world::{Drawn, Key, Renderer, Scene, Visual as _};
use smooth_core::{Dim2, Dim3, is_usable};

use crate::runtime::roster::Roster;
use crate::runtime::world::{Driven, lock};
use crate::sources::scene::{Tree, key_of};
use crate::sources::visual::Visual;

thread_local! {
    /// Those that a Smooth node draws, each with the node that it hands a picture to.
    static REMOTES: Roster<Option<Key>> = Roster::default();
}

pub fn note(id: InstanceId) {
    REMOTES.with(|all| all.add(id));
}

pub fn forget(id: InstanceId) {
    REMOTES.with(|all| all.remove(id)).flatten().inspect(|driven| set_driven(*driven, false));
}

pub fn end_tick() {
    for id in REMOTES.with(Roster::ids) {
        let now = driven_by::<Dim2>(key_of(id)).or_else(|| driven_by::<Dim3>(key_of(id)));
        let before = REMOTES.with(|all| all.replace(id, now)).flatten();
        if before != now {
            before.inspect(|driven| set_driven(*driven, false));
            now.inspect(|driven| set_driven(*driven, true));
        }
    }
}

/// With the engine's interpolation on, has the renderer draw what is driven just where it is.
pub fn present<D: Driven>(renderer: &mut impl Renderer<D, Visual>) {
    let (tree, driven) = (Tree::<D>::default(), |id| REMOTES.with(|all| all.with(id, |it| *it))?);
    for root in REMOTES.with(Roster::ids).into_iter().filter_map(driven) {
        tree.walk(root, |visit| {
            let is_ours = lock::<D>().explain().smooths(visit.key);
            let is_carried = !is_ours && (visit.depth == 0 || tree.is_carried(visit.key));
            let Some(node) = tree.node(visit.key).filter(|_| is_carried) else { return false };
            let (key, visual) = (visit.key, &tree.visual(visit.key));
            let local = tree.local(&node).filter(|_| visit.depth == 0 && !D::IS_3D);
            if let Some(picture) = &tree.global(&node).filter(is_usable)
                && (local.is_some() || visual.is_global())
            {
                renderer.show(&Drawn { key, visual, picture, local, is_absolute: false });
            }
            true
        });
    }
}

fn driven_by<D: Driven>(remote: Key) -> Option<Key> {
    lock::<D>().explain().placed_by(remote)?;
    Tree::<D>::default().driven_by(remote)
}

/// Like a body that is played back, such a node is smooth already.
fn set_driven(node: Key, is_driven: bool) {
    lock::<Dim2>().nodes().set_played_back(node, is_driven);
    lock::<Dim3>().nodes().set_played_back(node, is_driven);
}
