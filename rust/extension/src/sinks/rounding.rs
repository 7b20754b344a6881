//! Canvas items in viewports that snap transforms to pixels.
//!
//! There the renderer rounds each item's place within its parent's, and the errors add up. So a
//! picture that is to be exact is made local to its parent *as rounded*. Nothing here runs a script.

use std::collections::HashMap;

use glam::Affine2;
use godot::classes::{CanvasItem, Viewport};
use godot::prelude::*;
use smooth_core::world::Drawn;
use smooth_core::{Affine, Dim2};

use crate::engine::raw::Batch;
use crate::engine::{Packed, Twin, find, find_in_tree};
use crate::sources::scene::id_of;
use crate::sources::visual::Visual;

fn parent_item(item: &Gd<CanvasItem>) -> Option<Gd<CanvasItem>> {
    if item.is_set_as_top_level() { None } else { item.get_parent()?.try_cast().ok() }
}

#[derive(Default)]
pub struct Rounded {
    /// Whether each viewport that has been asked about snaps, as of this frame.
    viewports: HashMap<InstanceId, bool>,
    /// The last answer. The next item is most often in the same viewport.
    latest: Option<(InstanceId, bool)>,
    /// What was given in place of each node's own transform.
    locals: HashMap<InstanceId, Affine2>,
    pictures: Vec<(InstanceId, Affine2)>,
    rendered: HashMap<InstanceId, Affine2>,
}

impl Rounded {
    /// The engine gives no notice of a change. Returns whether there has been one.
    pub fn check_viewports(&mut self) -> bool {
        let mut has_changed = false;
        self.latest = None;
        self.viewports.retain(|id, snaps| {
            let now = snaps_now(*id);
            has_changed |= now.is_some_and(|now| std::mem::replace(snaps, now) != now);
            now.is_some()
        });
        has_changed
    }

    #[inline(always)]
    pub fn snaps(&mut self, viewport: InstanceId) -> bool {
        match self.latest {
            Some((id, snaps)) if id == viewport => snaps,
            _ => self.look_up(viewport),
        }
    }

    #[cold]
    fn look_up(&mut self, id: InstanceId) -> bool {
        let snaps = *self.viewports.entry(id).or_insert_with(|| snaps_now(id) == Some(true));
        self.latest.insert((id, snaps)).1
    }

    pub fn add(&mut self, drawn: &Drawn<Dim2, Visual>) {
        let (id, Some(local)) = (id_of(drawn.key), drawn.local) else { return };
        self.locals.insert(id, local);
        self.pictures.extend(drawn.is_absolute.then_some((id, *drawn.picture)));
    }

    /// Ends the frame. Returns the nodes that the renderer will still move off their pictures.
    pub fn correct(&mut self, batch: &mut Batch<Dim2>) -> Vec<InstanceId> {
        let pictures: HashMap<_, _> = self.pictures.iter().copied().collect();
        let mut moved = Vec::new();
        for (id, picture) in std::mem::take(&mut self.pictures) {
            let Some(item) = find_in_tree::<CanvasItem>(id) else { continue };
            let above = parent_item(&item).map(|parent| self.rendered(&parent, &pictures));
            if let Some(local) = picture.relative_to(&above.unwrap_or_default()) {
                batch.set(item.get_canvas_item(), Packed::pack(&local));
                moved.extend(
                    (!local.translation.abs_diff_eq(local.translation.round(), 0.05)).then_some(id),
                );
            }
        }
        (self.locals, self.rendered) = Default::default();
        moved
    }

    /// The global transform that the renderer will use for `item`.
    fn rendered(
        &mut self,
        item: &Gd<CanvasItem>,
        pictures: &HashMap<InstanceId, Affine2>,
    ) -> Affine2 {
        let id = item.instance_id();
        if let Some(known) = self.rendered.get(&id) {
            return *known;
        }
        let above =
            parent_item(item).map(|parent| self.rendered(&parent, pictures)).unwrap_or_default();
        let exact = pictures.get(&id).and_then(|picture| picture.relative_to(&above));
        let mut local = exact
            .or(self.locals.get(&id).copied())
            .unwrap_or_else(|| item.get_transform().to_core());
        local.translation = (local.translation + 0.5).floor();
        *self.rendered.entry(id).or_insert(above * local)
    }
}

fn snaps_now(viewport: InstanceId) -> Option<bool> {
    Some(find::<Viewport>(viewport)?.is_snap_2d_transforms_to_pixel_enabled())
}
