//! Has the renderer treat a Smooth2D's children as if they were its parent's. Runs no script.

use godot::classes::{CanvasItem, RenderingServer};
use godot::prelude::*;

use crate::engine::raw::node;
use crate::engine::{find, find_in_tree};

/// What a Smooth2D stands in the way of.
#[derive(Clone, Default, PartialEq)]
pub struct Passing {
    /// Whether the parent sorts its children by y.
    sorting: bool,
    /// Whether a child uses its parent's material.
    material: bool,
    /// The children that are to be drawn behind their parent.
    behind: Vec<InstanceId>,
}

impl Passing {
    pub fn of(smooth: InstanceId) -> Self {
        let is_carried = node::is_top_level_2d(smooth) == Some(false);
        let sorting = node::parent(smooth).filter(|_| is_carried).and_then(node::sorts_by_y);
        let Some(sorting) = sorting else { return Self::default() };
        let children = || (0..node::child_count(smooth)).filter_map(|it| node::child(smooth, it));
        let is_behind = |id: &InstanceId| {
            node::is_behind_parent(*id) && node::is_top_level_2d(*id) == Some(false)
        };
        Self {
            sorting,
            material: children().any(node::uses_parent_material),
            behind: children().filter(is_behind).collect(),
        }
    }
}

/// What the renderer has been told. Dropping it takes that back.
pub struct Passage {
    smooth: InstanceId,
    passing: Passing,
    /// A twin of the node's canvas item, behind its parent, for the children that belong there.
    twin: Option<Rid>,
}

impl Passage {
    /// `None` if nothing has to pass.
    pub fn new(smooth: InstanceId, passing: Passing) -> Option<Self> {
        let node = find_in_tree::<CanvasItem>(smooth).filter(|_| passing != Passing::default())?;
        let mut server = RenderingServer::singleton();
        let twin = (!passing.behind.is_empty()).then(|| server.canvas_item_create());
        if let Some((twin, parent)) = twin.zip(node::parent(smooth).and_then(node::canvas_item)) {
            server.canvas_item_set_parent(twin, parent);
            server.canvas_item_set_draw_behind_parent(twin, true);
            server.canvas_item_set_interpolated(twin, false);
        }
        let passage = Self { smooth, passing, twin };
        passage.tell(&node, &passage.passing, twin);
        Some(passage)
    }

    pub fn passing(&self) -> &Passing {
        &self.passing
    }

    pub fn has_twin(&self) -> bool {
        self.twin.is_some()
    }

    /// Keeps the twin like the node, which is drawn at `local`.
    pub fn place_twin(&self, local: Transform2D) {
        let Some((twin, node)) = self.twin.zip(find_in_tree::<CanvasItem>(self.smooth)) else {
            return;
        };
        let mut server = RenderingServer::singleton();
        server.canvas_item_set_transform(twin, local);
        server.canvas_item_set_modulate(twin, node.get_modulate());
        server.canvas_item_set_z_index(twin, node.get_z_index());
        server.canvas_item_set_z_as_relative_to_parent(twin, node.is_z_relative());
        server.canvas_item_set_visibility_layer(twin, node.get_visibility_layer());
        server.canvas_item_set_draw_index(twin, node.get_index_ex().include_internal(true).done());
    }

    fn tell(&self, node: &Gd<CanvasItem>, passing: &Passing, twin: Option<Rid>) {
        let (mut server, own) = (RenderingServer::singleton(), node.get_canvas_item());
        let material = passing.material && node.get_material().is_none();
        for item in twin.into_iter().chain([own]) {
            let sorts = passing.sorting || node.is_y_sort_enabled();
            server.canvas_item_set_sort_children_by_y(item, sorts);
            server.canvas_item_set_use_parent_material(
                item,
                material || node.get_use_parent_material(),
            );
        }
        let is_child = |id: &&InstanceId| {
            node::is_in_tree(**id)
                && node::parent(**id) == Some(self.smooth)
                && node::is_top_level_2d(**id) == Some(false)
        };
        for child in self.passing.behind.iter().filter(is_child) {
            node::canvas_item(*child)
                .inspect(|item| server.canvas_item_set_parent(*item, twin.unwrap_or(own)));
        }
    }
}

impl Drop for Passage {
    fn drop(&mut self) {
        if let Some(node) = find(self.smooth) {
            self.tell(&node, &Passing::default(), None);
        }
        self.twin.inspect(|twin| RenderingServer::singleton().free_rid(*twin));
    }
}
