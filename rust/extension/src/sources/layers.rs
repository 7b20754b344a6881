//! What a viewport draws, as layers that scroll at their own speeds.
//!
//! An image can be shifted for only one speed. So a layer that is wholly behind the world, or in front
//! of it, is drawn apart. That is not possible beneath something that blends with what is behind it.

use glam::Affine2;
use godot::classes::canvas_item_material::BlendMode;
use godot::classes::environment::BgMode;
use godot::classes::{CanvasItem, CanvasItemMaterial, CanvasLayer, ShaderMaterial, Viewport};
use godot::prelude::*;

use crate::engine::raw::node::{self, Class};
use crate::engine::{Twin, build, find, find_in_tree};

/// The most layers that can be told from the rest of their canvas. The engine has so many visibility
/// layers beyond those that the editor shows.
pub const MOST_BRANCHES: usize = 12;

const MOST_Z_INDEX: i32 = 4096;

#[derive(Clone, Copy)]
pub struct Layer {
    pub canvas: Rid,
    /// Of that canvas, in the viewport's units.
    pub transform: Affine2,
    /// The CanvasLayer that has the canvas, unless it is the world's.
    pub holder: Option<InstanceId>,
    /// The node that the layer is made of, unless that is the whole canvas.
    pub branch: Option<InstanceId>,
    can_be_apart: bool,
    /// The engine's layer, its tie-break, and the side of the world or the place among siblings.
    pub order: [i32; 3],
}

/// The layers that are drawn apart, from back to front.
#[derive(Default)]
pub struct Apart {
    pub behind: Vec<Layer>,
    pub in_front: Vec<Layer>,
}

/// The nodes of a viewport that decide what can be drawn apart. Each is looked at as it enters.
#[derive(Default)]
pub struct Members {
    /// Those that are layers, or hold some.
    pub layers: Vec<InstanceId>,
    /// Those that read what is behind them, or do more than cover it.
    pub blenders: Vec<InstanceId>,
    /// Those with a z-index of their own.
    ranked: Vec<InstanceId>,
}

impl Members {
    pub fn note(&mut self, id: InstanceId) {
        let is_ranked = find::<CanvasItem>(id).is_some_and(|it| it.get_z_index() != 0);
        let Self { layers, blenders, ranked } = self;
        for (list, belongs) in
            [(layers, is_layer(id)), (blenders, needs_backdrop(id)), (ranked, is_ranked)]
        {
            list.extend((belongs && !list.contains(&id)).then_some(id));
        }
    }

    /// Forgets those that have left the viewport.
    pub fn keep_within(&mut self, viewport: InstanceId) {
        for list in [&mut self.layers, &mut self.blenders, &mut self.ranked] {
            list.retain(|id| node::is_in_tree(*id) && node::viewport(*id) == Some(viewport));
        }
    }
}

fn is_layer(id: InstanceId) -> bool {
    static CLASSES: [Class; 2] = [Class::new("CanvasLayer"), Class::new("Parallax2D")];
    CLASSES.iter().any(|class| class.has(id))
}

fn needs_backdrop(id: InstanceId) -> bool {
    const SIGNS: [&str; 5] =
        ["hint_screen_texture", "blend_add", "blend_sub", "blend_mul", "blend_disabled"];
    let Some(material) = find::<CanvasItem>(id).and_then(|item| item.get_material()) else {
        return false;
    };
    match material.try_cast::<CanvasItemMaterial>().map_err(Gd::try_cast::<ShaderMaterial>) {
        Ok(plain) => ![BlendMode::MIX, BlendMode::PREMULT_ALPHA].contains(&plain.get_blend_mode()),
        Err(other) => {
            let code =
                other.ok().and_then(|it| it.get_shader()).map(|it| it.get_code().to_string());
            code.is_some_and(|code| SIGNS.iter().any(|sign| code.contains(sign)))
        }
    }
}

/// With `is_3d` the image is a Camera3D's, and every canvas is in front of it.
pub fn apart(viewport: &Gd<Viewport>, is_3d: bool, members: &Members) -> Apart {
    let Some(canvas) = viewport.find_world_2d().map(|world| world.get_canvas()) else {
        return Apart::default();
    };
    let transform = viewport.get_canvas_transform().to_core();
    let world = Layer {
        canvas,
        transform,
        holder: None,
        branch: None,
        can_be_apart: is_3d,
        order: [0, -1, 0],
    };
    let mut layers = vec![world];
    let mut nodes: Vec<_> =
        members.layers.iter().filter_map(|id| find_in_tree::<Node>(*id)).collect();
    nodes.sort_by(|a, b| a.is_greater_than(b).cmp(&b.is_greater_than(a)));
    let is_in_world = |id: &InstanceId| !lineage(*id).any(is_layer) && is_of_world(*id);
    let ranked = members.ranked.iter().copied().filter(is_in_world).filter_map(find_in_tree);
    let ranked: Vec<_> = ranked.map(|item| (z_index(&item), item)).collect();
    for node in nodes {
        match node.try_cast::<CanvasLayer>().map_err(Gd::try_cast) {
            Ok(layer) => layers.extend(of_canvas_layer(&layer)),
            Err(item) => layers.extend(
                item.ok().filter(|_| !is_3d).and_then(|it| of_parallax(&it, world, &ranked)),
            ),
        }
    }
    layers.sort_by_key(|layer| layer.order);
    let branches = layers.iter_mut().filter(|layer| layer.branch.is_some());
    branches.skip(MOST_BRANCHES).for_each(|layer| layer.can_be_apart = false);

    let is_shown = |id: &&InstanceId| {
        find_in_tree::<CanvasItem>(**id).is_some_and(|it| it.is_visible_in_tree())
    };
    let blended = members.blenders.iter().filter(is_shown).filter_map(|&id| index_of(&layers, id));
    let processed =
        post_processed(viewport).and_then(|most| layers.iter().rposition(|it| it.order[0] <= most));
    let highest = blended.chain(processed).max();
    let first =
        layers.iter().position(|it| !it.can_be_apart).filter(|_| highest.is_none() && !is_3d);
    let last = layers.iter().rposition(|it| !it.can_be_apart).max(highest);
    let in_front = layers.split_off(last.map_or(0, |last| last + 1));
    layers.truncate(first.unwrap_or(0));
    Apart { behind: layers, in_front }
}

fn of_canvas_layer(node: &Gd<CanvasLayer>) -> Vec<Layer> {
    let is_elsewhere = node
        .get_custom_viewport()
        .is_some_and(|it| Some(it) != node.get_viewport().map(Gd::upcast));
    if !node.is_visible() || is_elsewhere {
        return Vec::new();
    }
    let whole = Layer {
        canvas: node.get_canvas(),
        transform: node.get_transform().to_core(),
        holder: Some(node.instance_id()),
        branch: None,
        can_be_apart: !node.is_following_viewport(),
        order: [node.get_layer(), node.get_index(), 0],
    };
    if !(whole.can_be_apart && node.is_class("ParallaxBackground")) {
        return vec![whole];
    }
    let items = node
        .get_children()
        .iter_shared()
        .filter_map(|it| it.try_cast::<CanvasItem>().ok())
        .collect::<Vec<_>>();
    let branch = |item: &Gd<CanvasItem>| {
        let order = [whole.order[0], whole.order[1], item.get_z_index()];
        Layer { branch: Some(item.instance_id()), order, ..whole }
    };
    items.iter().filter(|item| item.is_visible()).map(branch).collect()
}

/// `ranked` are the world's items that have a z-index of their own, each with the one that it comes to.
fn of_parallax(
    item: &Gd<CanvasItem>,
    world: Layer,
    ranked: &[(i32, Gd<CanvasItem>)],
) -> Option<Layer> {
    if !item.is_visible_in_tree() || item.get_canvas() != world.canvas {
        return None;
    }
    let (id, z) = (item.instance_id(), z_index(item));
    let has_sibling = |is_later: bool| {
        lineage(id).take_while(|id| Some(*id) != node::viewport(*id)).any(|id| {
            let Some((parent, own)) = node::parent(id).zip(find::<Node>(id)) else { return false };
            let index = own.get_index_ex().include_internal(true).done() as usize;
            let others = if is_later { index + 1..node::child_count(parent) } else { 0..index };
            others.filter_map(|index| node::child(parent, index)).any(is_of_world)
        })
    };
    // Whether anything of the world is drawn before the item, and after it.
    let [covers, is_covered] = [false, true].map(|is_later| {
        let is_beyond = |other: i32| if is_later { other > z } else { other < z };
        let ties = |other: &Gd<CanvasItem>| other.is_greater_than(item) == is_later;
        ranked.iter().any(|(other, node)| is_beyond(*other) || (*other == z && ties(node)))
            || is_beyond(0)
            || (z == 0 && has_sibling(is_later))
    });
    // An ancestor is drawn in the layer's image too.
    let mut ancestors = lineage(id).skip(1).map_while(find::<CanvasItem>);
    let can_be_apart = !(covers && is_covered) && ancestors.all(|it| it.get_class() == "Node2D");
    let side = if can_be_apart && covers { 1 } else { -i32::from(can_be_apart) };
    let order = [0, -1, side * (2 * MOST_Z_INDEX + 1) + side.abs() * z];
    Some(Layer { branch: Some(id), can_be_apart, order, ..world })
}

/// The z-index that an item comes to.
fn z_index(item: &Gd<CanvasItem>) -> i32 {
    let parent =
        item.get_parent().filter(|_| item.is_z_relative()).and_then(|it| it.try_cast().ok());
    item.get_z_index() + parent.as_ref().map_or(0, z_index)
}

/// The node and its ancestors.
fn lineage(id: InstanceId) -> impl Iterator<Item = InstanceId> {
    std::iter::successors(Some(id), |id| node::parent(*id))
}

/// Whether a node may draw something that scrolls with the world.
fn is_of_world(id: InstanceId) -> bool {
    static ITEM: Class = Class::new("CanvasItem");
    static UNSEEN: [Class; 3] =
        [Class::new("Camera2D"), Class::new("CanvasModulate"), Class::new("Marker2D")];
    let is_seen = ITEM.has(id)
        && !UNSEEN.iter().any(|it| it.has(id))
        && !find::<Node>(id)
            .is_some_and(|it| ["Node2D", "Smooth2D"].iter().any(|&name| it.get_class() == name));
    let children = || (0..node::child_count(id)).filter_map(|index| node::child(id, index));
    !is_layer(id) && (is_seen || children().any(is_of_world))
}

/// The layer that a node is drawn in.
fn index_of(layers: &[Layer], id: InstanceId) -> Option<usize> {
    let own =
        lineage(id).find_map(|id| layers.iter().position(|it| it.branch.or(it.holder) == Some(id)));
    own.or_else(|| layers.iter().position(|it| it.branch.or(it.holder).is_none()))
}

/// The highest layer that an environment's effects apply to.
fn post_processed(viewport: &Gd<Viewport>) -> Option<i32> {
    let environment = build::has_3d().then(|| viewport.find_world_3d())??.get_environment()?;
    (environment.get_background() == BgMode::CANVAS).then(|| environment.get_canvas_max_layer())
}
