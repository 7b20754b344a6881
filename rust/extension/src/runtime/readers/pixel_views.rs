//! What SmoothPixelView nodes do, once the renderer has the frame's pictures and views.

use std::cell::RefCell;

use glam::{Affine3A, Vec2};
use godot::classes::camera_3d::{KeepAspect, ProjectionType};
use godot::classes::{Camera3D, SubViewport, SubViewportContainer, Viewport};
use godot::prelude::*;
use smooth_core::math::pose::orthonormalized;
use smooth_core::stages::Texels;
use smooth_core::{Dim2, Dim3};

use super::lenses;
use crate::engine::raw::node;
use crate::engine::{Twin, build, find, find_in_tree};
use crate::runtime::roster::Roster;
use crate::runtime::world::drawn_transform;
use crate::sinks::enlargement::{BORDER, Enlargement, Shot};
use crate::sinks::renderer;
use crate::sources::{layers, lens, screens};

thread_local! {
    static VIEWS: Roster<View> = Roster::default();
    /// The nodes that have entered the tree since the last frame, while there is a view.
    static ENTERED: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
struct View {
    enlargement: Option<Enlargement>,
    members: layers::Members,
    camera: Option<Widened>,
}

/// A Camera3D that the renderer has another transform and size for.
struct Widened(InstanceId);

pub fn add(view: InstanceId) {
    VIEWS.with(|views| views.add(view));
}

pub fn note(id: InstanceId) {
    if !VIEWS.with(Roster::is_empty) {
        ENTERED.with_borrow_mut(|entered| entered.push(id));
    }
}

pub fn forget(id: InstanceId) {
    drop(VIEWS.with(|views| views.remove(id)));
}

/// The SubViewport that a view enlarges, if it has just one.
pub fn viewport_of(view: &Gd<SubViewportContainer>) -> Option<Gd<SubViewport>> {
    let children = view.get_children();
    let mut viewports = children.iter_shared().filter_map(|child| child.try_cast().ok());
    viewports.next().filter(|_| viewports.next().is_none())
}

/// Whether a view enlarges this viewport.
pub fn shows(viewport: &Gd<Viewport>) -> bool {
    node::parent(viewport.instance_id())
        .is_some_and(|parent| VIEWS.with(|it| it.with(parent, |_| ())).is_some())
}

/// Sorts the nodes that have entered. Their materials have been set by now.
pub fn begin_frame() {
    for id in ENTERED.take() {
        let Some(view) = node::viewport(id).and_then(node::parent) else { continue };
        VIEWS.with(|views| views.with(view, |view| view.members.note(id)));
    }
}

/// May run a user's script.
pub fn render() {
    begin_frame();
    for id in VIEWS.with(Roster::ids) {
        let Some(mut view) = VIEWS.with(|views| views.replace(id, View::default())) else {
            continue;
        };
        if view.render(id).is_none() {
            (view.enlargement, view.camera) = (None, None);
        }
        drop(VIEWS.with(|views| views.replace(id, view)));
    }
}

impl View {
    fn render(&mut self, id: InstanceId) -> Option<()> {
        let container =
            find_in_tree::<SubViewportContainer>(id).filter(|it| it.is_visible_in_tree())?;
        let viewport = viewport_of(&container)?;
        self.members.keep_within(viewport.instance_id());

        let (enlargement, size) = match container.is_stretch_enabled() {
            true => (container.get_stretch_shrink() as f32, container.get_size()),
            false => (1.0, viewport.get_size().to_vector2()),
        };
        let to_window = screens::stretch(&container.get_viewport()?)
            * container.get_global_transform_with_canvas().to_core().matrix2;
        let texels = Texels::new(
            Vec2::new(to_window.x_axis.length(), to_window.y_axis.length()) * enlargement,
        );
        let camera = (build::has_3d() && !viewport.is_3d_disabled())
            .then(|| viewport.get_camera_3d())
            .flatten();
        self.camera.take_if(|old| camera.as_ref().is_none_or(|it| it.instance_id() != old.0));
        let shift = camera.map(|camera| {
            self.camera.get_or_insert_with(|| Widened(camera.instance_id()));
            widen(&camera, viewport.get_size().to_vector2().to_core(), texels)
        });
        let apart = layers::apart(&viewport.clone().upcast(), shift.is_some(), &self.members);
        if viewport.is_snap_2d_transforms_to_pixel_enabled() {
            let branches = apart.behind.iter().chain(&apart.in_front).filter_map(|it| it.branch);
            branches.filter_map(find).for_each(|parallax| scroll_exactly(parallax, &viewport));
        }

        // A script may have heard of that scroll.
        let (container, viewport) = (find_in_tree(id)?, find_in_tree(viewport.instance_id())?);
        let shot = Shot {
            container: &container,
            viewport: &viewport,
            size: size.to_core(),
            enlargement,
            texels,
            shift,
            apart,
        };
        self.enlargement.take_if(|old| !old.is_of(&viewport));
        self.enlargement
            .get_or_insert_with(|| Enlargement::new(&viewport))
            .show(&shot, drawn_transform::<Dim2>);
        Some(())
    }
}

/// Has the renderer see the border too, from a place on the grid. Returns the shift of the image. A
/// camera that is not orthogonal has no grid.
fn widen(camera: &Gd<Camera3D>, size: Vec2, texels: Texels) -> Vec2 {
    let id = camera.instance_id();
    let Some([right, up, fov, extent, rest @ ..]) = lenses::drawn(id).or_else(|| lens::read(id))
    else {
        return Vec2::ZERO;
    };
    let kept = if camera.get_keep_aspect_mode() == KeepAspect::WIDTH { size.x } else { size.y };
    let wider = (kept + 2.0 * BORDER) / kept;
    let fov = 2.0 * ((fov / 2.0).to_radians().tan() * wider).atan().to_degrees();
    renderer::show_projection(
        camera,
        [right, up, fov, extent * wider, rest[0], rest[1], rest[2], rest[3]],
    );
    if camera.get_projection() != ProjectionType::ORTHOGONAL {
        return Vec2::ZERO;
    }
    let offset = Affine3A::from_translation(glam::Vec3::new(right, up, 0.0));
    let picture =
        drawn_transform::<Dim3>(id).map(|picture| orthonormalized::<Dim3>(&picture) * offset);
    let eye = picture.unwrap_or_else(|| camera.get_camera_transform().to_core());
    let (onto_grid, shift) = texels.split_view(&eye, extent / kept);
    renderer::show_camera(camera, &eye, onto_grid.into());
    shift
}

/// In a viewport that snaps, a Parallax2D rounds the camera's place down, and so would not keep pace.
fn scroll_exactly(mut branch: Gd<Node>, viewport: &Gd<SubViewport>) {
    // The bindings leave the class out, as it was experimental in Godot 4.3.
    let follows = branch.is_class("Parallax2D") && !branch.get("ignore_camera_scroll").booleanize();
    if follows && viewport.is_instance_valid() {
        let middle = viewport.get_visible_rect().size / 2.0;
        let corner = viewport.get_canvas_transform().affine_inverse() * middle - middle;
        branch.set("screen_offset", &corner.to_variant());
    }
}

impl Drop for Widened {
    fn drop(&mut self) {
        if let Some((camera, own)) = find_in_tree::<Camera3D>(self.0).zip(lens::read(self.0)) {
            renderer::show_camera(&camera, &camera.get_camera_transform().to_core(), [0.0; 2]);
            renderer::show_projection(&camera, own);
        }
    }
}
