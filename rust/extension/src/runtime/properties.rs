//! What SmoothProperties nodes do at each moment: their properties hold the blend while a frame is
//! drawn, and at all other times the game's own value.
//!
//! Any read or write may run a user's script, which may call back in or free nodes. So a group's
//! bindings are taken out of it while they are worked on, and calls only leave a note in the group.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{Camera3D, Engine};
use godot::global::type_string;
use godot::prelude::*;
use smooth_core::value::Blendable;
use smooth_core::world::Frame;

use super::property_link::Link;
use crate::engine::value::{to_blendable, to_variant};
use crate::engine::{find, find_in_tree, report};
use crate::sinks::renderer;
use crate::sources::lens;
use crate::sources::property::Property;

thread_local! {
    /// The groups in the tree, and those that have left it since the last tick began.
    static GROUPS: RefCell<Vec<Rc<Group>>> = const { RefCell::new(Vec::new()) };
    /// Those in the tree, by their node.
    static INSIDE: RefCell<BTreeMap<InstanceId, Rc<Group>>> = RefCell::default();
    /// The cameras whose lens is listed in some group.
    static LENSES: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
    /// Whether the properties hold their blends.
    static ARE_SHOWN: Cell<bool> = const { Cell::new(false) };
}

/// One SmoothProperties node.
pub struct Group {
    node: InstanceId,
    /// The very array that scripts see, and may change in place.
    pub paths: RefCell<Array<NodePath>>,
    pub is_paused: Cell<bool>,
    is_inside: Cell<bool>,
    is_listed: Cell<bool>,
    /// These two are set from any thread.
    is_enabled: AtomicBool,
    wants_cut: AtomicBool,
    bindings: Cell<Option<Box<Bindings>>>,
}

#[derive(Default)]
struct Bindings {
    /// What `list` was made from.
    paths: Array<NodePath>,
    list: Vec<Binding>,
}

struct Binding {
    path: NodePath,
    link: Option<Link>,
    /// Whether a problem with the path would be news.
    may_warn: bool,
}

/// The first thing in a tick.
pub fn begin_tick() {
    ARE_SHOWN.set(false);
    GROUPS.with_borrow_mut(|groups| {
        groups.retain(|group| {
            group.is_listed.set(group.is_inside.get());
            group.is_inside.get()
        });
    });
    for_each_group(|group, bindings| {
        bindings.restore(|_| true);
        group.wants_cut.store(false, Relaxed);
        group.follow_paths(bindings);
        // Linked now, a new property has this tick's move blended. Its problems can wait.
        for binding in &mut bindings.list {
            if binding.link.is_none() {
                _ = binding.link(group);
            }
        }
    });
}

/// The last thing in a tick. Returns whether any property is on its way.
pub fn sample() -> bool {
    let (mut warnings, mut is_moving) = (Vec::new(), false);
    for_each_group(|group, bindings| {
        group.follow_paths(bindings);
        for binding in &mut bindings.list {
            if let Err(problem) = binding.sample(group)
                && std::mem::take(&mut binding.may_warn)
            {
                warnings.push((group.node, problem));
            }
        }
        is_moving |= bindings.links().any(|link| link.is_moving());
    });
    for (node, problem) in warnings {
        if let Some(node) = find::<Node>(node) {
            report::warning(report::describe(&node), "properties", problem);
        }
    }
    is_moving
}

/// The first thing in a frame. Returns whether there will be anything to [`show`].
pub fn advance(frame: &Frame) -> bool {
    hide();
    let mut needs_drawing = false;
    for_each_group(|group, bindings| {
        if group.wants_cut.load(Relaxed) {
            bindings.cut();
        }
        for link in bindings.links() {
            link.advance(group.is_paused.get(), frame.fraction as f32);
            needs_drawing |= link.needs_drawing();
        }
    });
    needs_drawing
}

/// Writes the blends, unless they are there already. Call it when the frame's scripts have run.
pub fn show() {
    if ARE_SHOWN.replace(true) {
        return;
    }
    LENSES.with_borrow_mut(Vec::clear);
    for_each_group(|_, bindings| {
        // One property may move another, as a Control's position does its size.
        for step in [Link::observe, Link::show, Link::read_back] {
            bindings.links().filter(|link| link.needs_drawing()).for_each(step);
        }
        let cameras = bindings.links().filter_map(|link| link.lens());
        LENSES.with_borrow_mut(|lenses| lenses.extend(cameras));
    });
}

/// Just before drawing. With the project's interpolation on, the engine has blended each camera's
/// projection once more, from our blends.
pub fn render() {
    for camera in LENSES.take().into_iter().filter_map(find_in_tree::<Camera3D>) {
        if camera.is_physics_interpolated_and_enabled()
            && let Some(lens) = lens::read(camera.instance_id())
        {
            renderer::show_projection(&camera, lens);
        }
    }
}

/// Writes the game's values back, once the frame is drawn.
pub fn hide() {
    if ARE_SHOWN.replace(false) {
        for_each_group(|_, bindings| bindings.restore(Link::is_showing));
    }
}

pub fn is_in_use() -> bool {
    INSIDE.with_borrow(|groups| !groups.is_empty())
}

/// A cut, if this node has a group. May run a user's script.
pub fn snap(node: InstanceId) {
    if let Some(group) = INSIDE.with_borrow(|groups| groups.get(&node).cloned()) {
        group.ask_for_cut();
        group.obey();
    }
}

pub fn shut_down() {
    GROUPS.take();
    INSIDE.take();
}

fn for_each_group(mut work: impl FnMut(&Group, &mut Bindings)) {
    let mut index = 0;
    while let Some(group) = GROUPS.with_borrow(|groups| groups.get(index).cloned()) {
        index += 1;
        group.with_bindings(|bindings| work(&group, bindings));
    }
}

impl Group {
    pub fn new(node: InstanceId) -> Rc<Self> {
        Rc::new(Self {
            node,
            paths: RefCell::default(),
            is_enabled: true.into(),
            is_paused: Cell::new(false),
            is_inside: Cell::new(false),
            is_listed: Cell::new(false),
            wants_cut: false.into(),
            bindings: Cell::new(Some(Box::default())),
        })
    }

    pub fn enter(self: &Rc<Self>) {
        self.is_inside.set(true);
        INSIDE.with_borrow_mut(|groups| groups.insert(self.node, self.clone()));
        if !self.is_listed.replace(true) {
            GROUPS.with_borrow_mut(|groups| groups.push(self.clone()));
        }
    }

    /// Hands the simulation's values back. May run a user's script.
    pub fn exit(&self) {
        self.is_inside.set(false);
        INSIDE.with_borrow_mut(|groups| groups.remove(&self.node));
        self.with_bindings(|_| {});
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled.load(Relaxed)
    }

    pub fn set_enabled(&self, enabled: bool) {
        self.is_enabled.store(enabled, Relaxed);
    }

    /// In a tick, the cut covers the moves that are still to come.
    pub fn ask_for_cut(&self) {
        self.wants_cut.store(true, Relaxed);
    }

    /// Has what was asked for show at once. May run a user's script.
    pub fn obey(&self) {
        self.with_bindings(|bindings| {
            if self.wants_cut.load(Relaxed) {
                bindings.cut();
            }
        });
    }

    /// The value that a listed property is drawn with, or the problem and its cure. In a tick it is
    /// the last frame's. May run a user's script.
    pub fn drawn_value(&self, path: &NodePath) -> Result<Variant, String> {
        if !self.paths.borrow().contains(path) {
            return Err(format!(
                "\"{path}\" is not on the list. Add it to properties, or write it as it stands there."
            ));
        }
        let mut blend = None;
        self.with_bindings(|bindings| {
            let binding = bindings.list.iter_mut().find(|binding| binding.path == *path);
            if let Some(link) = binding.and_then(|binding| binding.link.as_mut()) {
                if !Engine::singleton().is_in_physics_frame() {
                    link.observe();
                }
                blend = link.blend();
            }
        });
        // A path that leads nowhere has had its warning.
        let own = || self.find(path).ok()?.read();
        Ok(blend.as_ref().map(to_variant).or_else(own).unwrap_or_default())
    }

    /// Runs `work` if the group is at work, and otherwise lets go of its properties. Does nothing
    /// when called from within itself.
    fn with_bindings(&self, work: impl FnOnce(&mut Bindings)) {
        let Some(mut bindings) = self.bindings.take() else { return };
        let is_at_work = || self.is_inside.get() && self.is_enabled();
        if is_at_work() {
            work(&mut bindings);
        }
        if !is_at_work() {
            bindings.restore(Link::is_showing);
            bindings.list.iter_mut().filter_map(|it| it.link.take()).for_each(Link::release);
        }
        self.bindings.set(Some(bindings));
    }

    /// Call it while the properties hold the simulation.
    fn follow_paths(&self, bindings: &mut Bindings) {
        if *self.paths.borrow() != bindings.paths {
            bindings.paths = self.paths.borrow().duplicate_shallow();
            let mut old = std::mem::take(&mut bindings.list);
            old.reverse();
            let keep_or_make = |path: NodePath| match old.iter().rposition(|old| old.path == path) {
                Some(index) => old.remove(index),
                None => Binding { path, link: None, may_warn: true },
            };
            bindings.list = bindings.paths.iter_shared().map(keep_or_make).collect();
            old.into_iter().filter_map(|binding| binding.link).for_each(Link::release);
        }
    }

    fn find(&self, path: &NodePath) -> Result<Property, String> {
        let parent = find::<Node>(self.node).and_then(|node| node.get_parent());
        look_up(&parent.ok_or_else(String::new)?, path)
    }
}

/// The property at `path`, or the problem and its cure. May run a user's script.
pub fn look_up(parent: &Gd<Node>, path: &NodePath) -> Result<Property, String> {
    Property::find(parent, path).map_err(|problem| {
        format!(
            "\"{path}\" {problem}. Write the path from this node's parent, as in \".:fov\" or \
             \"Rope:points\"."
        )
    })
}

/// The property's value; `None` while it is null, which may yet change. May run a user's script.
pub fn value_of(property: &Property, path: &NodePath) -> Result<Option<Blendable>, String> {
    let Some(value) = property.read().filter(|value| !value.is_nil()) else { return Ok(None) };
    to_blendable(&value).map(Some).ok_or_else(|| {
        format!(
            "\"{path}\" is of type {}, which cannot be blended. Take it off the list, or make it a \
             float, a vector, a colour, a transform or a packed array.",
            type_string(value.get_type().ord().into())
        )
    })
}

impl Bindings {
    fn links(&mut self) -> impl Iterator<Item = &mut Link> {
        self.list.iter_mut().filter_map(|binding| binding.link.as_mut())
    }

    /// All are read before any is written, since one property may move another.
    fn restore(&mut self, is_due: fn(&Link) -> bool) {
        self.links().filter(|link| is_due(link)).for_each(Link::observe);
        self.links().for_each(Link::restore);
    }

    fn cut(&mut self) {
        self.restore(Link::is_showing);
        self.links().for_each(Link::cut);
    }
}

impl Binding {
    fn sample(&mut self, group: &Group) -> Result<(), String> {
        if let Some(link) = &mut self.link
            && link.sample(group.is_paused.get())
        {
            // A node that is still moved has hardly been replaced by another of its name.
            let property = link.property();
            let is_current = !property.is_indirect()
                && (link.is_moving() || find_in_tree::<Node>(property.node()).is_some());
            if is_current || group.find(&self.path).is_ok_and(|now| now.is_same(property)) {
                return Ok(());
            }
        }
        self.link(group)
    }

    fn link(&mut self, group: &Group) -> Result<(), String> {
        self.link = None;
        let property = group.find(&self.path)?;
        if let Some(value) = value_of(&property, &self.path)? {
            self.link = Some(Link::new(property, value));
            // It is no mistake if the node is freed later on.
            self.may_warn = false;
        }
        Ok(())
    }
}
