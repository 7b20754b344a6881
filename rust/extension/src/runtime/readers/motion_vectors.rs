//! Motion vectors, for temporal anti-aliasing and its kin, lead from one picture to the next.

use std::cell::RefCell;

use godot::classes::viewport::Scaling3DMode;
use godot::classes::{Camera3D, Viewport};
use godot::prelude::*;
use smooth_core::world::Key;

use crate::engine::build;
use crate::engine::find;
use crate::engine::raw::node;
use crate::runtime::roster::Roster;
use crate::sinks::renderer;
use crate::sources::scene::id_of;
use crate::sources::visual::Visual;

thread_local! {
    /// The viewports and world environments.
    static USERS: Roster = Roster::default();
    static JUMPED: RefCell<Vec<(Key, Visual)>> = const { RefCell::new(Vec::new()) };
}

pub fn note(id: InstanceId) {
    USERS.with(|all| all.add(id));
}

pub fn forget(id: InstanceId) {
    USERS.with(|all| all.remove(id));
}

/// Whether anything is set up that may read them.
pub fn are_in_use() -> bool {
    let has_compositor = |node: &Node| node.get("compositor").booleanize();
    let reads = |id| match find::<Viewport>(id) {
        Some(viewport) => {
            let scaling = viewport.get_scaling_3d_mode();
            viewport.is_using_taa()
                || (build::has_xr() && viewport.is_using_xr())
                || ![Scaling3DMode::BILINEAR, Scaling3DMode::FSR].contains(&scaling)
                || viewport.get_camera_3d().is_some_and(|it| has_compositor(&it))
        }
        None => find::<Node>(id).is_some_and(|it| has_compositor(&it)),
    };
    build::has_3d() && USERS.with(Roster::ids).into_iter().any(reads)
}

/// These pictures have jumped, cameras among them.
pub fn note_jumps(jumped: Vec<(Key, Visual)>) {
    JUMPED.with_borrow_mut(|all| all.extend(jumped));
}

/// Call it when the renderer has the frame's pictures. What has jumped is not smeared, unless its
/// camera has jumped too: a camera's past cannot be reset, and the two belong together.
pub fn reset_jumped() {
    let jumped = JUMPED.take();
    let is_current = |key: &Key| find::<Camera3D>(id_of(*key)).is_some_and(|it| it.is_current());
    let cameras =
        jumped.iter().filter(|(key, visual)| *visual == Visual::Camera3D && is_current(key));
    let viewports: Vec<_> = cameras.map(|(key, _)| node::viewport(id_of(*key))).collect();
    let is_alone = |(key, _): &&(Key, Visual)| !viewports.contains(&node::viewport(id_of(*key)));
    renderer::reset_motion_vectors(jumped.iter().filter(is_alone));
}

/// For a frame that is not drawn.
pub fn forget_jumps() {
    JUMPED.take();
}
