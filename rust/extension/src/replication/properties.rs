//! The properties that travel with a body's pose.
//!
//! Getters and setters are scripts, so values are read before the protocol is locked and written
//! after. Only bytes that [`variant::check`] has passed are sent or decoded.

use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::sync::{Arc, Mutex};

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use smooth_core::net::values::Shown;
use smooth_core::net::variant;
use smooth_core::replication::Reading;
use smooth_core::value::{Blendable, Form};
use smooth_core::world::Key;

use super::protocol::{self, Replicated};
use super::warnings;
use crate::engine::value::{to_blendable, to_variant};
use crate::engine::{find, lock};
use crate::sinks::property::write_variant;
use crate::sources::property::Property;
use crate::sources::scene::id_of;

thread_local! {
    /// In each dimension, the lists of the nodes in the tree that have one.
    static WATCHED: [RefCell<HashMap<Key, Properties>>; 2] = Default::default();
}

/// A node's `properties`. Any thread may use them.
#[derive(Clone, Default)]
pub struct Properties(Arc<Mutex<Option<Box<List>>>>);

#[derive(Default)]
struct List {
    /// The user's array, which a script may change in place.
    paths: Array<NodePath>,
    /// The list as the protocol knows it.
    known: Array<NodePath>,
    /// Out on loan while scripts run.
    accessors: Vec<Accessor>,
}

/// A tick's values, each with whether there is a way to it from the last.
pub struct Values(Vec<Option<(PackedByteArray, bool)>>);

struct Accessor {
    path: NodePath,
    property: Option<Property>,
    /// The last value that was read, if it can be blended.
    last: Option<Blendable>,
    warned: bool,
    /// The engine has failed to serialise it, and prints an error at each try.
    hopeless: bool,
}

impl Values {
    pub(super) fn iter(&self) -> impl Iterator<Item = Reading<'_>> {
        self.0.iter().map(|value| value.as_ref().map(|(bytes, blends)| (bytes.as_slice(), *blends)))
    }
}

impl Properties {
    /// The list itself, so that a script can change it in place.
    pub(super) fn paths(&self) -> Array<NodePath> {
        lock(&self.0).get_or_insert_default().paths.clone()
    }

    pub(super) fn set_paths(&self, paths: Array<NodePath>) {
        lock(&self.0).get_or_insert_default().paths = paths;
    }

    /// Has ticks look at the list, if there is one. For the main thread only.
    pub(super) fn watch<D: Replicated>(&self, node: Key) {
        if lock(&self.0).is_some() {
            watched::<D, _>(|watched| watched.insert(node, self.clone()));
        }
    }

    /// Tells the protocol of a change of the list.
    pub(super) fn refresh<D: Replicated>(&self, node: Key) {
        if let Some(list) = lock(&self.0).as_mut().filter(|list| list.paths != list.known) {
            list.known = list.paths.duplicate_shallow();
            let paths: Vec<_> = list.known.iter_shared().map(|path| path.to_string()).collect();
            protocol::lock().member::<D>(node).set_properties(&paths);
        }
    }

    /// May run a script.
    pub(super) fn read(&self, node: Key, body: Key) -> Values {
        let read = |accessor: &mut Accessor| accessor.read(id_of(node), id_of(body));
        Values(
            self.with_accessors(|accessors| accessors.iter_mut().map(read).collect())
                .unwrap_or_default(),
        )
    }

    /// May run a script.
    pub(super) fn write(&self, node: Key, body: Key, values: Vec<(usize, Shown)>) {
        self.with_accessors(|accessors| {
            for (index, shown) in values {
                if let Some(property) =
                    accessors.get_mut(index).and_then(|it| it.find(id_of(node), id_of(body)))
                {
                    let value = value_of(&shown, is_angle(property));
                    write_variant(property, &value);
                }
            }
        });
    }

    fn with_accessors<R>(&self, work: impl FnOnce(&mut [Accessor]) -> R) -> Option<R> {
        let (mut accessors, paths) = lock(&self.0)
            .as_mut()
            .map(|list| (std::mem::take(&mut list.accessors), list.known.clone()))?;
        if !accessors.iter().map(|accessor| accessor.path.clone()).eq(paths.iter_shared()) {
            let new = |path| Accessor {
                path,
                property: None,
                last: None,
                warned: false,
                hopeless: false,
            };
            accessors = paths.iter_shared().map(new).collect();
        }
        let result = work(&mut accessors);
        let _displaced =
            lock(&self.0).as_mut().map(|list| std::mem::replace(&mut list.accessors, accessors));
        Some(result)
    }
}

pub(super) fn of<D: Replicated>(node: Key) -> Option<Properties> {
    watched::<D, _>(|watched| watched.get(&node).cloned())
}

pub(super) fn unwatch<D: Replicated>(node: Key) {
    watched::<D, _>(|watched| watched.remove(&node));
}

pub(super) fn refresh_all<D: Replicated>() {
    watched::<D, _>(|watched| watched.iter().for_each(|(node, list)| list.refresh::<D>(*node)));
}

pub(super) fn clear() {
    WATCHED.with(|both| both.each_ref().map(RefCell::take));
}

fn watched<D: Replicated, R>(work: impl FnOnce(&mut HashMap<Key, Properties>) -> R) -> R {
    WATCHED.with(|both| work(&mut both[usize::from(D::IS_3D)].borrow_mut()))
}

impl Accessor {
    fn find(&mut self, node: InstanceId, body: InstanceId) -> Option<&mut Property> {
        // A node may have swapped the resource that holds it.
        self.property.take_if(|known| known.is_indirect() || !known.node().lookup_validity());
        if self.property.is_none() {
            match Property::find(&find(body)?, &self.path) {
                Ok(property) => self.property = Some(property),
                Err(problem) => self.warn(
                    node,
                    &format!("{problem}. Write it from the body, as in \"Head:rotation\""),
                ),
            }
        }
        self.property.as_mut()
    }

    /// The value's bytes, and whether there is a way to it from the last.
    fn read(&mut self, node: InstanceId, body: InstanceId) -> Option<(PackedByteArray, bool)> {
        if self.hopeless {
            return None;
        }
        let value = self.find(node, body)?.read()?;
        let bytes = var_to_bytes(&value);
        self.hopeless = bytes.is_empty();
        if let Err(why) = variant::check(bytes.as_slice()) {
            self.warn(node, &format!("is not sent: {why}"));
            return None;
        }
        let last = std::mem::replace(&mut self.last, to_blendable(&value));
        Some((bytes, last.zip(self.last.as_ref()).is_some_and(|(last, now)| last.matches(now))))
    }

    fn warn(&mut self, node: InstanceId, problem_and_cure: &str) {
        if !std::mem::replace(&mut self.warned, true) {
            warnings::warn_later(
                node,
                "properties",
                format!("\"{}\" {problem_and_cure}.", self.path),
            );
        }
    }
}

fn value_of(shown: &Shown, is_angle: bool) -> Variant {
    let decode = |bytes: &[u8]| bytes_to_var(&PackedByteArray::from(bytes));
    let (from, to, share) = match shown {
        Shown::Exactly(bytes) => return decode(bytes),
        Shown::Between(from, to, share) => (decode(from), decode(to), *share),
    };
    match (to_blendable(&from), to_blendable(&to)) {
        (Some(start), Some(end)) if start.matches(&end) => {
            let end = if is_angle { unwrapped(&start, end) } else { end };
            // A blend stops at its end, but goes back beyond its start.
            to_variant(&if share > 1.0 {
                end.blend(&start, 1.0 - share)
            } else {
                start.blend(&end, share)
            })
        }
        _ => from,
    }
}

/// Whether the property is in radians that wrap round.
fn is_angle(property: &Property) -> bool {
    ["rotation", "global_rotation"].iter().any(|&name| property.name == name)
}

/// Angles, with as many whole turns added as bring them nearest to `near`.
fn unwrapped(near: &Blendable, angles: Blendable) -> Blendable {
    let nearest = |near: f64, angle: f64| angle + TAU * ((near - angle) / TAU).round();
    match (near, angles) {
        (Blendable::Float(near), Blendable::Float(angle)) => {
            Blendable::Float(nearest(*near, angle))
        }
        (Blendable::Fixed(_, near), Blendable::Fixed(Form::Vector3, angles)) => {
            let each = |axis: usize| nearest(near[axis].into(), angles[axis].into()) as f32;
            Blendable::Fixed(Form::Vector3, std::array::from_fn(each))
        }
        (_, other) => other,
    }
}
