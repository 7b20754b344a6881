//! The scene tree, as the protocol sees it.

use std::marker::PhantomData;

use godot::classes::SceneMultiplayer;
use godot::prelude::*;
use smooth_core::Affine;
use smooth_core::replication::{Body, Kind, Peer, Scene};
use smooth_core::world::Key;

use crate::engine::body::Physics;
use crate::engine::raw::{self, AuthorityHandle, Handle, node};
use crate::engine::{find_in_tree, scene_tree};
use crate::sources::bodies;
use crate::sources::scene::{find_key, id_of, key_of};

#[derive(Default)]
pub struct Game<D>(PhantomData<D>);

pub struct Handles<D> {
    pub body: Handle<D>,
    node: AuthorityHandle,
}

/// The body of a SmoothSync node.
pub fn body_of<D: Physics>(node: &Gd<Node>) -> Option<Body<Handles<D>>> {
    let body = node.get_parent()?.try_cast::<D::Node>().ok()?;
    let key = key_of(body.instance_id());
    let kind = match (find_key::<D::CharacterBody>(key), find_key::<D::Body>(key)) {
        (Some(_), _) => Kind::Character,
        (None, Some(_)) => Kind::Platform,
        (None, None) => Kind::Plain,
    };
    let handle = Handles { body: Handle::of_node(&body), node: AuthorityHandle::of_node(node) };
    Some(Body { handle, key, kind, least_volume: bodies::least_volume::<D>(&body) })
}

impl<D: Physics> Scene<D> for Game<D> {
    type Handle = Handles<D>;

    #[inline]
    fn local(&self, handle: &Handles<D>) -> Option<D::Affine> {
        handle.body.local()
    }

    #[inline]
    fn is_top_level(&self, handle: &Handles<D>) -> bool {
        handle.body.is_top_level()
    }

    #[inline]
    fn authority(&self, handle: &Handles<D>) -> Option<Peer> {
        handle.node.get()
    }

    fn exists(&self, node: Key) -> bool {
        id_of(node).lookup_validity()
    }

    fn parent(&self, node: Key) -> Option<Key> {
        node::parent(id_of(node)).map(key_of)
    }

    fn carrier(&self, node: Key) -> Option<Key> {
        self.parent(node)
            .filter(|_| Handle::<D>::new(id_of(node)).is_some_and(|it| !it.is_top_level()))
    }

    fn global(&self, node: Key) -> Option<D::Affine> {
        let global = || Handle::<D>::new(id_of(node))?.global();
        node::is_in_tree(id_of(node)).then(|| global().unwrap_or(D::Affine::IDENTITY))
    }

    fn is_physics_body(&self, node: Key) -> bool {
        find_key::<D::Body>(node).is_some()
    }

    fn api(&self, node: Key) -> Option<Key> {
        Some(key_of(find_key::<Node>(node)?.get_multiplayer()?.instance_id()))
    }

    fn root(&self, api: Key) -> Option<Key> {
        let top = scene_tree()?.get_root()?.upcast::<Node>();
        let api = Gd::<SceneMultiplayer>::try_from_instance_id(id_of(api)).ok();
        let root = api.and_then(|api| top.get_node_or_null(&api.get_root_path()));
        Some(key_of(root.unwrap_or(top).instance_id()))
    }

    fn node_at(&self, from: Key, path: &str) -> Option<Key> {
        Some(key_of(find_in_tree::<Node>(id_of(from))?.get_node_or_null(path)?.instance_id()))
    }

    fn path_to(&self, from: Key, node: Key) -> Option<String> {
        let (from, node) = (find_in_tree::<Node>(id_of(from))?, find_in_tree::<Node>(id_of(node))?);
        Some(from.get_path_to(&node).to_string())
    }

    #[inline]
    fn prefetch(&self, start: *const u8, bytes: usize) {
        raw::prefetch(start, bytes);
    }
}
