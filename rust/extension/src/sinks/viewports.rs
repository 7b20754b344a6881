//! A viewport's `canvas_transform`, which is the drawn one in frames and the engine's in ticks.
//!
//! A Camera2D sets it anew whenever it processes or is changed, and then calls `_camera_moved` on a
//! group, for the sake of parallax layers. A listener in that group can put ours back before any
//! script has looked.

use std::collections::BTreeMap;

use godot::classes::Viewport;
use godot::prelude::*;

use crate::engine::find_in_tree;

/// The viewports whose `canvas_transform` we set.
#[derive(Default)]
pub struct CanvasTransforms(BTreeMap<InstanceId, Replaced>);

struct Replaced {
    engines: Transform2D,
    ours: Transform2D,
    group: StringName,
}

/// The group that a viewport's camera tells of its moves.
pub fn camera_group(viewport: &Gd<Viewport>) -> StringName {
    StringName::from(&format!("__cameras_{}", viewport.get_viewport_rid().to_u64()))
}

impl CanvasTransforms {
    /// Gives these viewports their transforms, and all others the engine's again. Runs no script.
    pub fn show(&mut self, drawn: Vec<(Gd<Viewport>, Transform2D)>, listener: &mut Gd<Node>) {
        let mut before = Self(std::mem::take(&mut self.0));
        for (mut viewport, ours) in drawn {
            let (id, now) = (viewport.instance_id(), viewport.get_canvas_transform());
            let replaced = match before.0.remove(&id) {
                Some(last) if last.ours == now => Replaced { ours, ..last },
                Some(last) => Replaced { engines: now, ours, ..last },
                None => Replaced { engines: now, ours, group: camera_group(&viewport) },
            };
            if now != ours {
                viewport.set_canvas_transform(ours);
            }
            listener.add_to_group(&replaced.group);
            self.0.insert(id, replaced);
        }
        before.restore();
        before.0.values().for_each(|gone| listener.remove_from_group(&gone.group));
    }

    /// A camera has just given its viewport this transform, which may well be the same as ours.
    pub fn hear(&mut self, transform: Transform2D) {
        self.holding(|_| transform).for_each(|(_, replaced)| replaced.engines = transform);
    }

    /// What a script has put there in the meantime stays.
    pub fn restore(&mut self) {
        for (mut viewport, replaced) in self.holding(|replaced| replaced.ours) {
            if std::mem::replace(&mut replaced.ours, replaced.engines) != replaced.engines {
                viewport.set_canvas_transform(replaced.engines);
            }
        }
    }

    fn holding(
        &mut self,
        transform: impl Fn(&Replaced) -> Transform2D,
    ) -> impl Iterator<Item = (Gd<Viewport>, &mut Replaced)> {
        let found = self.0.iter_mut().filter_map(|(id, it)| Some((find_in_tree(*id)?, it)));
        found.filter(move |(viewport, replaced): &(Gd<Viewport>, _)| {
            viewport.get_canvas_transform() == transform(replaced)
        })
    }
}
