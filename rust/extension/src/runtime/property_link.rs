//! One property that a SmoothProperties node blends. Any call here may run a user's script.

use godot::classes::CanvasItem;
use godot::prelude::*;
use smooth_core::value::{Blendable, PropertyHistory};

use super::readers::lenses;
use crate::engine::raw::node;
use crate::engine::value::to_blendable;
use crate::engine::{find, find_in_tree};
use crate::sinks::property::write;
use crate::sources::lens;
use crate::sources::period::Period;
use crate::sources::property::Property;

/// A property that exists, and holds something that can be blended.
pub struct Link {
    property: Property,
    history: PropertyHistory,
    period: Option<Period>,
    /// The camera whose lens this property is part of.
    lens: Option<InstanceId>,
    /// The node whose `_draw()` may well read the property.
    painter: Option<InstanceId>,
    /// Whether the last frame was drawn with a blend.
    was_blended: bool,
}

impl Link {
    pub fn new(property: Property, value: Blendable) -> Self {
        let holder = property.holder.object_id();
        let is_lens = lens::PROPERTIES.contains(&property.name.to_string().as_str());
        let is_painter = |id: &_| node::has_script(*id) && find::<CanvasItem>(*id).is_some();
        Self {
            history: PropertyHistory::new(value),
            period: Period::of(&property),
            lens: holder.filter(|id| is_lens && lens::read(*id).is_some()),
            painter: Some(property.node()).filter(is_painter),
            was_blended: false,
            property,
        }
    }

    pub fn property(&self) -> &Property {
        &self.property
    }

    pub fn lens(&self) -> Option<InstanceId> {
        self.lens
    }

    pub fn is_moving(&self) -> bool {
        self.history.is_moving()
    }

    /// Whether the frame would be wrong without [`Self::show`].
    pub fn needs_drawing(&self) -> bool {
        self.history.is_moving() || self.was_blended
    }

    pub fn is_showing(&self) -> bool {
        self.history.is_showing()
    }

    /// The last thing in a tick. Returns false if the property no longer holds what can be blended.
    pub fn sample(&mut self, is_paused: bool) -> bool {
        let Some(value) = self.read() else { return false };
        self.history.end_tick(value, is_paused);
        let period = self.period.filter(|_| self.history.is_moving());
        if let Some(length) = period.and_then(|it| it.length(&self.property)) {
            self.history.wrap(length);
        }
        true
    }

    /// The first thing in a frame.
    pub fn advance(&mut self, is_paused: bool, fraction: f32) {
        if self.history.is_moving() {
            self.history.advance(is_paused, fraction);
        }
    }

    /// Takes in what the game has written outside a tick.
    #[inline(always)]
    pub fn observe(&mut self) {
        match self.read() {
            Some(found) => self.history.observe(found),
            // Whatever the game has put there is not ours to overwrite.
            None => {
                self.history.restore();
                self.history.cut();
            }
        }
    }

    pub fn blend(&self) -> Option<Blendable> {
        self.history.is_moving().then(|| self.history.blend())
    }

    /// Writes the blend. Call [`Self::observe`] before it, and [`Self::read_back`] after it.
    #[inline]
    pub fn show(&mut self) {
        let blend = self.blend();
        self.was_blended = blend.is_some();
        blend.inspect(|blend| write(&mut self.property, blend));
        self.redraw();
    }

    #[inline]
    pub fn read_back(&mut self) {
        if let Some(found) = self.was_blended.then(|| self.read()).flatten() {
            self.history.show(found);
        }
    }

    /// Writes the game's value. Call [`Self::observe`] before it.
    #[inline]
    pub fn restore(&mut self) {
        if let Some(value) = self.history.restore() {
            write(&mut self.property, value);
        }
    }

    pub fn cut(&mut self) {
        self.history.cut();
        self.lens.into_iter().for_each(lenses::cut);
    }

    /// It is no longer blended, and what was painted from its blend is out of date.
    pub fn release(self) {
        if self.was_blended {
            self.redraw();
        }
    }

    fn redraw(&self) {
        self.painter
            .and_then(find_in_tree::<CanvasItem>)
            .into_iter()
            .for_each(|mut it| it.queue_redraw());
    }

    #[inline(always)]
    fn read(&self) -> Option<Blendable> {
        to_blendable(&self.property.read()?)
    }
}
