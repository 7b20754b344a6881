//! The two worlds.
//!
//! A world is behind a mutex, because nodes are made and set up on any thread. While it is held
//! only getters are called that cannot log: a user's Logger may do anything. All else is left to
//! `settle`. Only the main thread may have a world read the scene.

use std::cell::RefCell;
use std::sync::{LazyLock, Mutex, MutexGuard};

use godot::prelude::*;
use smooth_core::world::{self, Key};
use smooth_core::{Dim2, Dim3};

use super::first_callback::PhysicsSpace;
use crate::engine;
use crate::replication::Replicated;
use crate::sinks::detour;
use crate::sources::scene::{Tree, key_of};

pub type World<D> = world::World<D, Tree<D>>;

/// A dimension, with all that the runtime needs of it.
pub trait Driven: Replicated + PhysicsSpace {
    fn world() -> &'static Mutex<World<Self>>;
}

macro_rules! impl_driven {
    ($($space:ty),*) => {$(
        impl Driven for $space {
            fn world() -> &'static Mutex<World<Self>> {
                static WORLD: LazyLock<Mutex<World<$space>>> =
                    LazyLock::new(|| Mutex::new(World::new(Tree::default())));
                &WORLD
            }
        }
    )*};
}
impl_driven!(Dim2, Dim3);

/// A node that has entered the tree or is leaving it.
#[derive(Clone, Copy)]
pub struct Passage {
    pub node: Key,
    pub parent: Option<Key>,
    pub has_entered: bool,
}

thread_local! {
    /// What each world has yet to hear of. So a change of the tree takes no lock.
    static PASSAGES: [RefCell<Vec<Passage>>; 2] = const { [const { RefCell::new(Vec::new()) }; 2] };
}

pub fn note(passage: Passage) {
    PASSAGES.with(|lists| lists.iter().for_each(|list| list.borrow_mut().push(passage)));
}

pub fn lock<D: Driven>() -> MutexGuard<'static, World<D>> {
    let mut world = engine::lock(D::world());
    // A Smooth node may be freed as its thread ends.
    let passages = PASSAGES.try_with(|lists| lists[usize::from(D::IS_3D)].take());
    for Passage { node, parent, has_entered } in passages.into_iter().flatten() {
        if has_entered {
            world.nodes().note_entered(node, parent);
        } else {
            world.nodes().note_exit(node, parent);
        }
    }
    world
}

/// The global transform that a node is drawn with, unless that is simply its own.
pub fn drawn_transform<D: Driven>(id: InstanceId) -> Option<D::Affine> {
    if detour::includes(id) {
        None
    } else if engine::on_main_thread() {
        lock::<D>().drawn_transform(key_of(id))
    } else {
        lock::<D>().nodes().last_picture(key_of(id))
    }
}

/// A node's picture in this frame, if that is not where it is. It is quick for a node at rest.
pub fn displaced_picture<D: Driven>(id: InstanceId) -> Option<D::Affine> {
    lock::<D>().displaced_picture(key_of(id))
}
